#include "ashtrace/commands/simulate_city.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/trip_writer.hpp"
#include "ashtrace/io/writers.hpp"
#include "ashtrace/report/json.hpp"
#include "ashtrace/simulate/city_trips.hpp"

namespace ashtrace {
namespace {

Json crowds_json(const City& city) {
  Json crowds = Json::array();
  for (const Crowd& crowd : city.crowds) {
    const Position& position = city.records.places.positions[crowd.place];
    crowds.push_back({{"lat", position.north},
                      {"lon", position.east},
                      {"start", format_local_time(crowd.start)},
                      {"end", format_local_time(crowd.end)},
                      {"people", crowd.people}});
  }
  return crowds;
}

/// `rows` are called `one` and `many`.
Outcome describe(const SimulateCityOptions& options, std::size_t rows, std::string_view one,
                 std::string_view many, const Json& crowds) {
  return {.summary = formatted("Wrote {} to {}: {} among {} for {}.\n", counted(rows, one, many),
                               options.output, counted(options.city.people, "person", "people"),
                               counted(options.city.places, "tower", "towers"),
                               counted(options.city.days, "day", "days")),
          .json = to_text({{"people", options.city.people},
                           {"places", options.city.places},
                           {"days", options.city.days},
                           {"rows", rows},
                           {"start", format_local_time(kCityStart)},
                           {"crowds", crowds}})};
}

Outcome run_simulate_trips(const SimulateCityOptions& options) {
  Trips trips = simulate_trips(options.city,
                               options.scatter ? parse_metres("--scatter", *options.scatter) : 0);
  if (options.no_ids) {
    trips.has_riders = false;
    trips.riders.clear();
  }
  write_trips(options.output, trips);
  return describe(options, trips.rows.size(), "trip", "trips", Json::array());
}

}  // namespace

Outcome run_simulate_city(const SimulateCityOptions& options) {
  check_output(options.output, {});
  if (options.trips) {
    return run_simulate_trips(options);
  }
  if (options.scatter || options.no_ids) {
    throw UsageError("--scatter and --no-ids go with --trips");
  }
  const City city = simulate_city(options.city);
  write_records(options.output, city.records);

  return describe(options, city.records.rows.items.size(), "row", "rows", crowds_json(city));
}

}  // namespace ashtrace
