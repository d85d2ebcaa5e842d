#pragma once

#include <vector>

#include "ashtrace/cli/command.hpp"
#include "ashtrace/cluster/cluster.hpp"

namespace ashtrace::cli {

/// The commands that can run on a cluster's table, with their usual arguments. TRACES must stand
/// for an empty table with its columns.
std::vector<Command> cluster_commands(Cluster& cluster);

}  // namespace ashtrace::cli
