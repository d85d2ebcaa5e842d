#include "ashtrace/commands/check.hpp"

#include <memory>

#include "ashtrace/cli/subtract.hpp"

namespace ashtrace::cli {

Command check_command() {
  const auto options = std::make_shared<CheckOptions>();
  const Arguments own = {
      {"RELEASE", &options->release, "FILE", "The traces, trips, counts or flows that ship", true},
      {"--policy", &options->policy, "FILE", "The limits that it must meet, in TOML", true},
      {"--truth", &options->truth.paths, "FILE",
       "The data that it was made from, for linking, recovery and membership"},
      {"-o,--output", &options->output, "FILE", "The one-page annex, in HTML"},
      {"--kind", &options->kind, "traces|trips|counts|flows",
       "What the release holds (default: from its header)"},
      {"--with", &options->related.paths, "FILE",
       "Other published tables of the same source, to subtract from each other"},
      {"--manifest", &options->manifest, "FILE",
       "The manifest of a private release (default: RELEASE.manifest.json)"},
      ledger_argument(options->ledger),
      {"--source", &options->source, "NAME", "The ledger's name for the data, for total_epsilon"},
      gaps_argument(options->gaps),
      {"--seed", &options->seed, "N", "The seed of the attacks' samples"},
  };
  Arguments reading = reading_arguments(options->truth);
  // It would pass for a column that was assessed.
  std::erase_if(reading, [](const Argument& argument) { return argument.name == "--amount"; });
  std::ranges::find(reading, "--grid", &Argument::name)->help =
      "The grid or ZONES.geojson that a table was made with, to put --truth on";
  return {"check", "Pass or fail the file that ships, and write a page to sign",
          "ashtrace check trips.csv --policy policy.toml",
          own + relating_arguments(options->related) + reading,
          [options] { return run_check(*options); }};
}

}  // namespace ashtrace::cli
