#pragma once

#include "ashtrace/cli/input_arguments.hpp"
#include "ashtrace/commands/flow_options.hpp"

namespace ashtrace::cli {

/// --min-stay and --max-gap.
inline Arguments stay_arguments(StayOptions& stays) {
  return {{"--min-stay", &stays.min_stay, "LENGTH",
           "For flows from traces, a shorter visit is only passing through (default: 20min)"},
          {"--max-gap", &stays.max_gap, "LENGTH",
           "For flows from traces, stays further apart than this make no move (default: 1d)"}};
}

/// --flows too.
inline Arguments flow_arguments(FlowOptions& flows) {
  return Arguments{{"--flows", &flows.is_wanted, "",
                    "Count the moves from each place to each other, from trips or traces"}} +
         stay_arguments(flows.stays);
}

}  // namespace ashtrace::cli
