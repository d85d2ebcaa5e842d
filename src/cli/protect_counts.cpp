#include "ashtrace/commands/protect_counts.hpp"

#include <memory>

#include "ashtrace/cli/release_arguments.hpp"

namespace ashtrace::cli {

Command protect_counts_command(Cluster* cluster) {
  const auto options = std::make_shared<ProtectCountsOptions>();
  return {
      "protect counts", "Publish counts with differential privacy for each person",
      "ashtrace protect counts traces.csv --places towers.csv --from 2024-04-01 --to 2024-04-08 "
      "--epsilon 1 --delta 1e-6 -o counts.csv",
      release_arguments(*options, "counts") + Arguments{gaps_argument(options->gaps)} +
          trace_arguments(options->traces),
      [options, cluster] {
        return cluster != nullptr ? run_protect_counts(*options, *cluster)
                                  : run_protect_counts(*options);
      }};
}

}  // namespace ashtrace::cli
