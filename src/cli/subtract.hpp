#pragma once

#include "ashtrace/cli/input_arguments.hpp"
#include "ashtrace/commands/subtract.hpp"

namespace ashtrace::cli {

/// --subgroup, --nesting, --slots, --round-to, --hidden-below and --count.
Arguments relating_arguments(RelatedTables& tables);

}  // namespace ashtrace::cli
