#include "ashtrace/commands/risk.hpp"

#include <memory>

#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {

Command risk_command() {
  const auto options = std::make_shared<RiskCommandOptions>();
  RiskOptions& risk = options->risk;
  const Arguments own = {
      {"-o,--output", &options->output, "FILE", "Where to write the risks: CSV or Parquet", true},
      {"--attack", &options->attack, "NAME",
       "location, location-sequence, location-time, unique-location, location-frequency, "
       "location-probability, location-proportion or home-work"},
      {"--points", &risk.points, "K", "How many items the adversary knows"},
      {"--tolerance", &risk.tolerance, "SHARE",
       "How far off a known frequency, probability or proportion may be, from 0 (default) to 1"},
      {"--slot", &options->slot, "LENGTH", "The slots of location-time, such as 1h, 1d or 1mo"},
      {"--targets", &options->targets, "IDS|FILE", "Assess only these people, against everybody"},
      {"--give-away", &risk.finds_give_aways, "",
       "Also write the smallest set of items that gives each person away"},
      {"--work-limit", &risk.work_limit, "N", "The most combinations to try for one person"},
  };
  return {"risk", "Find each person's worst-case risk of being re-identified",
          "ashtrace risk traces.csv --attack location-time --points 2 -o risk.csv",
          own + trace_arguments(options->traces), [options] { return run_risk(*options); }};
}

}  // namespace ashtrace::cli
