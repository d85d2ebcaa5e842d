#include "ashtrace/commands/protect_trips.hpp"

#include <algorithm>
#include <memory>

#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {

Command protect_trips_command() {
  const auto options = std::make_shared<ProtectTripsOptions>();
  Arguments reading = trace_arguments(options->source, "TRIPS");
  std::ranges::find(reading, "--grid", &Argument::name)->help =
      "The finest cells: 500m, h3:8, exact or ZONES.geojson (default: 250m; named places stay)";
  return {
      "protect trips", "Trips in groups of at least k that look alike, with no IDs",
      "ashtrace protect trips trips.csv --k 5 -o release.csv",
      reading +
          Arguments{{"-o,--output", &options->output, "FILE", "Where to write the release", true},
                    {"--k", &options->k, "N", "The fewest riders, or trips with no ID, in a group"},
                    slot_argument(options->slot),
                    {"--max-shift", &options->max_shift, "DISTANCE",
                     "Hide a trip if an end would have to be put farther than this from its cell"},
                    {"--wider-slots", &options->wider_slots, "LENGTHS",
                     "Longer slots, such as 3h,1d, to try in turn on trips that would be hidden"}},
      [options] { return run_protect_trips(*options); }};
}

}  // namespace ashtrace::cli
