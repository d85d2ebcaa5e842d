#pragma once

#include "ashtrace/cli/input_arguments.hpp"
#include "ashtrace/commands/private_release.hpp"

namespace ashtrace::cli {

/// The output, budget, domain, manifest and ledger of a private release of `table`: "counts".
Arguments release_arguments(ReleaseOptions& options, const std::string& table);

}  // namespace ashtrace::cli
