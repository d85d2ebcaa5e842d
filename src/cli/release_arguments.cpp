#include "ashtrace/cli/release_arguments.hpp"

namespace ashtrace::cli {

Arguments release_arguments(ReleaseOptions& options, const std::string& table) {
  return {
      {"-o,--output", &options.output, "FILE", "Where to write the " + table + ": CSV or Parquet",
       true},
      {"--epsilon", &options.budget.epsilon, "NUMBER", "The budget ε for a person, such as 1",
       true},
      {"--delta", &options.budget.delta, "NUMBER",
       "The budget δ, well under 1 / people, such as 1e-6", true},
      {"--from", &options.domain.from, "TIME", "The first moment of the release", true},
      {"--to", &options.domain.to, "TIME", "The first moment after the release", true},
      {"--area", &options.domain.area, "AREA",
       "WEST,SOUTH,EAST,NORTH or a GeoJSON file, for the grid to cover instead of --places"},
      slot_argument(options.domain.slot),
      {"--manifest", &options.manifest, "FILE",
       "Where to write the manifest (default: OUTPUT.manifest.json)"},
      {"--measurements", &options.measurements, "FILE",
       "Also write the raw noisy sums, at no further cost"},
      ledger_argument(options.ledger),
      {"--source", &options.source, "NAME", "The source of data that the release is charged to"},
  };
}

}  // namespace ashtrace::cli
