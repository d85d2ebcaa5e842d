#include "ashtrace/commands/aggregate.hpp"

#include <memory>

#include "ashtrace/cli/flow_arguments.hpp"

namespace ashtrace::cli {

Command aggregate_command(Cluster* cluster) {
  const auto options = std::make_shared<AggregateOptions>();
  const Arguments own = {
      {"-o,--output", &options->output, "FILE", "Where to write the table: CSV or Parquet", true},
      slot_argument(options->slot),
      gaps_argument(options->gaps),
  };
  return {"aggregate", "Count the people in each place and slot, or the flows between places",
          "ashtrace aggregate traces.csv --slot 30min -o counts.csv",
          own + hiding_arguments(options->hide_below, options->round_to) +
              flow_arguments(options->flows) + trace_arguments(options->traces),
          [options, cluster] {
            return cluster != nullptr ? run_aggregate(*options, *cluster) : run_aggregate(*options);
          }};
}

}  // namespace ashtrace::cli
