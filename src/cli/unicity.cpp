#include "ashtrace/commands/unicity.hpp"

#include <memory>

#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {

Command unicity_command(Cluster* cluster) {
  const auto options = std::make_shared<UnicityCommandOptions>();
  UnicityOptions& unicity = options->unicity;
  const Arguments own = {
      {"--points", &unicity.points, "N,...", "How many points the adversary knows"},
      {"--slot", &options->slot, "LENGTH",
       "The length of a time slot, such as 30min, 1h or 1d; none if times are not known"},
      {"--within", &options->within, "300m,20min",
       "Know places and times this closely, instead of by cell and slot; either part may be alone"},
      {"--known", &options->traces.known, "COLUMNS", "Other columns that the adversary knows"},
      {"--amount-resolution", &unicity.knowledge.amount_resolution, "SHARE",
       "How roughly --amount is known: 0.5 is to within half, and 0 is exactly"},
      {"--subsets", &options->subsets, "person|uniform",
       "Pick a person and then their points, or count each distinct set of points once"},
      {"--method", &options->method, "auto|exact|sample", "auto enumerates where that is cheap"},
      {"--samples", &unicity.samples, "N", "How many sets of points to draw"},
      {"--sweep", &options->sweep, "", "Also measure five cell sizes by five slot lengths"},
      {"--sweep-grids", &options->sweep_grids, "GRIDS",
       "Sweep these grids; 'places' stands for the data's own"},
      {"--sweep-slots", &options->sweep_slots, "LENGTHS", "Sweep these slot lengths"},
      {"--curve", &options->curve, "", "Also measure smaller numbers of people"},
      {"--population", &options->population, "N",
       "Bound unicity among N people, of whom these are a random sample"},
      {"--seed", &unicity.seed, "N", "The seed of the sample"},
  };
  return {"unicity", "Measure the share of people whom a few known points single out",
          "ashtrace unicity traces.csv --points 1,2,3,4", own + trace_arguments(options->traces),
          [options, cluster] {
            return cluster != nullptr ? run_unicity(*options, *cluster) : run_unicity(*options);
          }};
}

}  // namespace ashtrace::cli
