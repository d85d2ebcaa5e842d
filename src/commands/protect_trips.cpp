#include "ashtrace/commands/protect_trips.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/trip_reader.hpp"
#include "ashtrace/io/trip_writer.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/wording.hpp"

namespace ashtrace {
namespace {

constexpr std::string_view kWarning =
    "This is not differential privacy. Someone who knows a trip's start may still learn roughly "
    "where it ended, if its group is the only one that fits; and two releases of the same trips "
    "may together say more than either. `protect flows` makes a release that has a guarantee.";

TripDefence to_defence(const ProtectTripsOptions& options) {
  TripDefence defence{.k = options.k,
                      .slots = {SlotLength::parse(options.slot)},
                      .max_shift_m = parse_metres("--max-shift", options.max_shift)};
  for (const std::string& slot : options.wider_slots) {
    defence.slots.push_back(SlotLength::parse(slot));
  }
  if (options.source.grid) {
    defence.grid = read_grid(*options.source.grid);
  }
  defence.check();
  return defence;
}

/// Says where k riders may be one person all the same.
void add_doubts_of_riders(TripReading& reading) {
  const Trips& trips = reading.trips;
  if (const std::size_t blank = std::ranges::count(trips.riders, kNoRider); blank > 0) {
    reading.summary.notes.push_back(
        formatted("{} a blank ID; each counts as a rider, though one person may have made several.",
                  counted(blank, "trip has", "trips have")));
  }
  if (trips.rows.size() >= 20 && trips.people.size() >= trips.rows.size()) {
    reading.summary.notes.push_back(
        formatted("Every trip has another ID in column '{}'; if it only numbers the trips, name "
                  "the column of "
                  "riders with --user.",
                  reading.summary.columns.at("user")));
  }
}

std::string_view remedies(const Trips& trips) {
  return trips.places.frame == Frame::kNone
             ? "locate the places with --places, so that rare trips can be widened, or give "
               "--wider-slots 3h,1d"
             : "give --wider-slots 3h,1d, a longer --slot or a larger --max-shift";
}

std::string cost_text(const Trips& trips, const TripDefence& defence, const TripCost& cost) {
  const auto share = [&](std::uint64_t count) {
    return percent(static_cast<double>(count) / static_cast<double>(trips.rows.size()));
  };
  std::string text = formatted("Cost: {} hidden ({})", counted(cost.hidden, "trip is", "trips are"),
                               share(cost.hidden));
  if (const auto& shifts = cost.shifts) {
    text += formatted(
        ", and {} widened. Half of the ends are within {} of where they were, nine in ten within "
        "{}, and all within {}",
        share(cost.widened), distance_text(shifts->median), distance_text(shifts->percentile_90),
        distance_text(shifts->largest));
  }
  text += ".\nTimes are the starts of slots of " + defence.slots.front().name();
  for (std::size_t i = 1; i < defence.slots.size(); ++i) {
    text += formatted("; of {} for {} of trips", defence.slots[i].name(),
                      share(cost.released_by_slot[i]));
  }
  text += ".\n";
  if (10 * cost.hidden > trips.rows.size()) {
    text += formatted("To hide fewer, {}.\n", remedies(trips));
  }
  return text;
}

Json cost_json(const TripDefence& defence, const TripCost& cost) {
  Json slots = Json::array();
  for (std::size_t i = 0; i < defence.slots.size(); ++i) {
    slots.push_back({{"slot", defence.slots[i].name()}, {"trips", cost.released_by_slot[i]}});
  }
  const auto shift = [&](double ShiftsM::* figure) {
    return cost.shifts ? Json(*cost.shifts.*figure) : Json();
  };
  return {{"widened", cost.widened},
          {"median_error_m", shift(&ShiftsM::median)},
          {"mean_error_m", shift(&ShiftsM::mean)},
          {"p90_error_m", shift(&ShiftsM::percentile_90)},
          {"max_error_m", shift(&ShiftsM::largest)},
          {"slots", slots}};
}

}  // namespace

Outcome run_protect_trips(const ProtectTripsOptions& options) {
  const TripDefence defence = to_defence(options);
  check_output(options.output, options.source.inputs());
  // The cost is measured from the true positions, so the grid is laid afterwards.
  TripReading reading = read_trip_positions(options.source);
  add_doubts_of_riders(reading);
  const Trips& trips = reading.trips;
  const ReadSummary& summary = reading.summary;
  const auto [grid, release, cost] = defend_trips(trips, defence);
  if (release.groups.empty()) {
    throw InputError(formatted("no {} {} are alike enough, so nothing was written; {}", defence.k,
                               trips.has_riders ? "riders' trips" : "trips", remedies(trips)));
  }
  write_trips(options.output, release);

  const std::uint64_t written = trips.rows.size() - cost.hidden;
  Json json{{"k", defence.k},
            {"unit", trips.has_riders ? "rider" : "trip"},
            {"rows_read", summary.rows_read},
            {"rows_used", summary.rows_used},
            {"left_out", summary.left_out},
            {"trips", written},
            {"hidden", cost.hidden},
            {"groups", release.groups.size()},
            {"grid", grid ? Json(grid->name()) : Json()}};
  json.update(cost_json(defence, cost));
  json.update({{"notes", summary.notes},
               {"guarantee", false},
               {"warning", kWarning},
               {"output", options.output}});
  return {formatted("Read {}.\n{}", counted(summary.rows_used, "trip", "trips"),
                    caveats_text(summary)) +
              formatted("Wrote {} to {}, in {} of at least {} {}, with no ID, no other column and "
                        "nothing of the input's order.\n",
                        counted(written, "trip", "trips"), options.output,
                        counted(release.groups.size(), "group", "groups"), defence.k,
                        trips.has_riders ? "riders" : "trips") +
              cost_text(trips, defence, cost) + std::string(kWarning) + '\n',
          to_text(json)};
}

}  // namespace ashtrace
