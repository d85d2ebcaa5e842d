#include "ashtrace/commands/protect_flows.hpp"

#include <memory>

#include "ashtrace/cli/flow_arguments.hpp"
#include "ashtrace/cli/release_arguments.hpp"

namespace ashtrace::cli {

Command protect_flows_command() {
  const auto options = std::make_shared<ProtectFlowsOptions>();
  return {"protect flows", "Publish an origin-destination table with differential privacy",
          "ashtrace protect flows trips.csv --places stations.csv --from 2024-04-01 --to "
          "2024-04-08 --slot 1d --epsilon 1 --delta 1e-6 -o flows.csv",
          release_arguments(*options, "flows") + stay_arguments(options->stays) +
              trace_arguments(options->traces, "TRACES", "Files or folders of traces or trips"),
          [options] { return run_protect_flows(*options); }};
}

}  // namespace ashtrace::cli
