#pragma once

#include <string>

#include "ashtrace/commands/private_release.hpp"

namespace ashtrace {

class Cluster;

struct ProtectCountsOptions : ReleaseOptions {
  std::string gaps = "keep";
};

/// Charges the ledger, and then writes differentially private counts and their manifest. Nothing
/// that it writes or returns depends on the data but through the budget.
Outcome run_protect_counts(const ProtectCountsOptions& options);

/// The same for the table that a cluster holds.
Outcome run_protect_counts(const ProtectCountsOptions& options, Cluster& cluster);

}  // namespace ashtrace
