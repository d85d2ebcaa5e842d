#include "ashtrace/commands/simulate_city.hpp"

#include <memory>

#include "ashtrace/cli/command.hpp"

namespace ashtrace::cli {

Command simulate_city_command() {
  const auto options = std::make_shared<SimulateCityOptions>();
  CityOptions& city = options->city;
  return {
      .name = "simulate city",
      .description = "Traces of a city's people, as a phone network would see them",
      .example = "ashtrace simulate city --people 10000 --places 2000 --days 7 -o city.csv.gz",
      .arguments =
          {
              {"-o,--output", &options->output, "FILE", "Where to write user,time,lat,lon", true},
              {"--people", &city.people, "N", "How many people"},
              {"--places", &city.places, "N", "How many towers"},
              {"--days", &city.days, "N", "How many days, from a Monday"},
              {"--slot", &city.slot, "LENGTH", "The time between a person's rows"},
              {"--missed", &city.missed, "SHARE",
               "The share of rows, or of trips' ends, that are missing, such as 0.3"},
              {"--crowds", &city.crowds, "N", "One-off crowds of 100 to 1,000 people for 3 hours"},
              {"--trips", &options->trips, "", "Write people's trips in place of their traces"},
              {"--scatter", &options->scatter, "DISTANCE",
               "Put the ends of trips this far from the towers on average, as GPS would"},
              {"--no-ids", &options->no_ids, "", "Write trips with no column of riders"},
              {"--seed", &city.seed, "N", "Another seed gives another city"},
          },
      .run = [options] { return run_simulate_city(*options); }};
}

}  // namespace ashtrace::cli
