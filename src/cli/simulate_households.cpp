#include "ashtrace/commands/simulate_households.hpp"

#include <memory>

#include "ashtrace/cli/command.hpp"

namespace ashtrace::cli {

Command simulate_households_command() {
  const auto options = std::make_shared<SimulateHouseholdsOptions>();
  HouseholdsOptions& survey = options->survey;
  return {.name = "simulate households",
          .description = "A survey of households' spending, with a row for each",
          .example = "ashtrace simulate households --households 2000 -o households.csv",
          .arguments =
              {
                  {"-o,--output", &options->output, "FILE",
                   "Where to write 14 quasi-identifiers and 11 amounts", true},
                  {"--households", &survey.households, "N", "How many households"},
                  {"--seed", &survey.seed, "N", "Another seed gives other households"},
              },
          .run = [options] { return run_simulate_households(*options); }};
}

}  // namespace ashtrace::cli
