#pragma once

#include "ashtrace/commands/private_release.hpp"
#include "ashtrace/io/moves_reader.hpp"

namespace ashtrace {

struct ProtectFlowsOptions : ReleaseOptions {
  StayOptions stays;
};

/// Charges the ledger, and then writes differentially private flows and their manifest. Nothing
/// that it writes or returns depends on the data but through the budget.
Outcome run_protect_flows(const ProtectFlowsOptions& options);

}  // namespace ashtrace
