#include "ashtrace/cli/subtract.hpp"

#include <memory>

namespace ashtrace::cli {

Arguments relating_arguments(RelatedTables& tables) {
  return {
      {"--subgroup", &tables.subgroups, "FILE",
       "A table that counts only some of the people, with no column that says so"},
      {"--nesting", &tables.nestings, "FILE",
       "Which zones hold which places, a column for each level: place,district,region"},
      {"--slots", &tables.slots, "LENGTHS",
       "The slot of each table in turn, such as 1h,1d,none (default: from the times)"},
      {"--round-to", &tables.round_to, "N",
       "Counts were rounded to multiples of N (default: from the counts)"},
      hidden_below_argument(tables.reading),
      {"--count", &tables.reading.count, "COLUMN", "The column of counts"},
  };
}

Command subtract_command() {
  const auto options = std::make_shared<SubtractOptions>();
  CountsSource& reading = options->tables.reading;
  const Arguments own = {
      {"TABLES", &options->tables.paths, "FILE", "Counts or flows, all from one source", true},
      {"--k", &options->subtraction.k, "N",
       "A group of fewer is small (default: the bound under which cells are hidden, or 5)"},
      {"--width", &options->subtraction.width, "N",
       "A count is given away if at most N values are left for it"},
      {"-o,--output", &options->output, "FILE", "List every finding in this table"},
  };
  Arguments of_table = counts_arguments(reading);
  std::erase_if(of_table, [](const Argument& argument) {
    return argument.name != "--zone" && argument.name != "--time-format" &&
           argument.name != "--encoding" && argument.name != "--time" && argument.name != "--place";
  });
  return {"subtract", "Find the hidden cells and small groups that tables give away together",
          "ashtrace subtract places.csv districts.csv --nesting zones.csv",
          own + relating_arguments(options->tables) + of_table,
          [options] { return run_subtract(*options); }};
}

}  // namespace ashtrace::cli
