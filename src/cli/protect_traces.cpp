#include "ashtrace/commands/protect_traces.hpp"

#include <memory>

#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {

Command protect_traces_command() {
  const auto options = std::make_shared<ProtectTracesOptions>();
  return {
      "protect traces", "Traces under pseudonyms, with defences that carry no guarantee",
      "ashtrace protect traces traces.csv --rotate 1d --noise 500m --hide-below 5 -o release.csv",
      trace_arguments(options->source) +
          Arguments{
              {"-o,--output", &options->output, "FILE", "Where to write the release", true},
              slot_argument(options->slot),
              {"--noise", &options->noise, "500m", "Planar Laplace noise of this mean distance"},
              {"--response", &options->response, "EPSILON",
               "Randomised response over the places, with this epsilon for each point"},
              {"--swap", &options->swap, "CHANCE",
               "People who meet swap the rest of their traces, with this chance"},
              {"--merge", &options->merge, "K", "Give groups of K or more people one trace"},
              {"--hide-below", &options->hide_below, "N",
               "Drop the points that fewer than N people share"},
              {"--rotate", &options->rotate, "1d", "Change each pseudonym this often"},
              {"--key", &options->key, "FILE",
               "Keep the pseudonyms' key here, so that later releases have the same ones"}},
      [options] { return run_protect_traces(*options); }};
}

}  // namespace ashtrace::cli
