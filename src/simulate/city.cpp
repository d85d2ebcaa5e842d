#include "ashtrace/simulate/city.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/geo/zones.hpp"
#include "ashtrace/model/timeline.hpp"
#include "ashtrace/simulate/city_map.hpp"
#include "ashtrace/simulate/city_resident.hpp"
#include "ashtrace/simulate/city_trips.hpp"

namespace ashtrace {
namespace {

constexpr std::uint64_t kMostRows = 1'000'000'000;
constexpr Seconds kCrowdLength = 3 * kHour;

enum Stream : std::uint64_t { kMap, kResidents, kCrowds, kGaps, kScatter };

/// Returns the slot's length.
Seconds check_options(const CityOptions& options) {
  check_range("--people", static_cast<double>(options.people), 1, 1e7);
  check_range("--places", static_cast<double>(options.places), 1, 1e6);
  check_range("--days", options.days, 1, 3660);
  check_range("--missed", options.missed, 0, 0.999);
  check_range("--crowds", options.crowds, 0, 1000);
  const Seconds step = SlotLength::parse(options.slot).seconds();
  if (kDay % step != 0) {
    throw UsageError(formatted("--slot must divide a day, as 30min does; got {}", options.slot));
  }
  if (options.crowds > 0 && kCrowdLength % step != 0) {
    throw UsageError(formatted("--crowds needs a --slot that divides 3h; got {}", options.slot));
  }
  const std::uint64_t rows = options.people * options.days * (kDay / step);
  if (rows > kMostRows) {
    throw UsageError(
        formatted("this city has {} rows, and the limit is {}; lower --people or --days",
                  with_commas(rows), with_commas(kMostRows)));
  }
  return step;
}

/// Of one width, so that their order as text is their order as numbers.
std::vector<std::string> name_people(std::size_t count) {
  const std::size_t width = std::to_string(count - 1).size();
  std::vector<std::string> names(count);
  for (std::size_t person = 0; person < count; ++person) {
    const std::string digits = std::to_string(person);
    names[person] = 'u' + std::string(width - digits.size(), '0') + digits;
  }
  return names;
}

std::vector<Crowd> gather_crowds(const CityOptions& options, const CityMap& map, Seconds step,
                                 Groups<Record>& rows) {
  SeededRandom random(mix(options.seed, kCrowds));
  std::vector<Crowd> crowds;
  for (int i = 0; i < options.crowds; ++i) {
    const auto day = static_cast<Seconds>(random.below(options.days));
    const auto hour = static_cast<Seconds>(9 + random.below(12));
    const Seconds start = kCityStart + floor_to(day * kDay + hour * kHour, step);
    const auto place = static_cast<PlaceId>(random.below(map.places().size()));
    const std::size_t wanted = std::min(100 + random.below(901), (options.people + 4) / 5);
    crowds.push_back({place, start, start + kCrowdLength, wanted});
  }
  std::ranges::stable_sort(crowds, {}, &Crowd::start);

  std::vector<Seconds> busy_until(crowds.empty() ? 0 : options.people);
  for (Crowd& crowd : crowds) {
    std::size_t joined = 0;
    for (std::size_t tries = 0; joined < crowd.people && tries < 20 * crowd.people; ++tries) {
      const std::size_t person = random.below(options.people);
      if (busy_until[person] <= crowd.start) {
        busy_until[person] = crowd.end;
        ++joined;
        for (Record& row :
             rows[person].subspan((crowd.start - kCityStart) / step, kCrowdLength / step)) {
          row.place = crowd.place;
        }
      }
    }
    crowd.people = joined;
  }
  return crowds;
}

/// Each person has their own share of gaps, and stays seen or unseen for some slots together.
void drop_rows(const CityOptions& options, Groups<Record>& rows) {
  const double spread = 0.8 * std::min(options.missed, 1 - options.missed);
  std::vector<std::size_t> starts{0};
  std::size_t kept = 0;
  for (std::size_t person = 0; person < rows.size(); ++person) {
    SeededRandom random(mix(mix(options.seed, kGaps), person));
    const double share = random.uniform(options.missed - spread, options.missed + spread);
    const Record only_row = rows[person][random.below(rows[person].size())];
    bool is_unseen = random.chance(share);
    for (const Record row : rows[person]) {
      if (!is_unseen) {
        rows.items[kept++] = row;
      }
      is_unseen = random.chance(0.5) ? is_unseen : random.chance(share);
    }
    if (kept == starts.back()) {
      rows.items[kept++] = only_row;
    }
    starts.push_back(kept);
  }
  rows.starts = std::move(starts);
  rows.items.resize(kept);
}

/// Gives each end a place of its own, to six decimals.
void scatter_ends(Trips& trips, double scatter_m, std::uint64_t seed) {
  std::vector<Position> positions(2 * trips.rows.size());
  const Position scale = metres_per_unit(trips.places.positions.front().north, Frame::kDegrees);
  const double deviation_m = scatter_m / std::sqrt(std::numbers::pi / 2);
  parallel_ranges(positions.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      SeededRandom random(mix(seed, i));
      const auto moved = [&](double degrees, double metres_per_degree) {
        return std::round((degrees + random.normal() * deviation_m / metres_per_degree) * 1e6) /
               1e6;
      };
      PlaceId& place = (i % 2 == 0 ? trips.rows[i / 2].start : trips.rows[i / 2].end).place;
      if (place != kUnseen) {
        const Position tower = trips.places.positions[std::exchange(place, i)];
        positions[i] = {moved(tower.north, scale.north), moved(tower.east, scale.east)};
      }
    }
  });
  trips.places.positions = std::move(positions);
}

}  // namespace

Trips simulate_trips(const CityOptions& options, double scatter_m) {
  CityOptions checked = options;
  // About as many trips as a person makes at most, for the limit on rows.
  checked.slot = "6h";
  if (options.crowds > 0) {
    throw UsageError("--crowds can't go with --trips");
  }
  check_options(checked);
  check_range("--scatter, in metres,", scatter_m, 0, 1e5);
  const CityMap map(options.places, mix(options.seed, kMap));
  Groups<Trip> by_person = parallel_groups<Trip>(options.people, [&](std::size_t person,
                                                                     std::vector<Trip>& trips) {
    Resident resident(map, mix(mix(options.seed, kResidents), person));
    SeededRandom random(mix(mix(options.seed, kGaps), person));
    const auto at = [](double hours, PlaceId place) {
      return Record{static_cast<std::uint32_t>(kCityStart + std::llround(hours * kHour)), place};
    };
    for (const auto& [departure, arrival, from, to] : resident.travel(options.days)) {
      if (departure < 24 * options.days) {
        trips.push_back({at(departure, from), random.chance(options.missed)
                                                  ? Record{kNoTime, kUnseen}
                                                  : at(arrival, to)});
      }
    }
  });
  Trips trips{.places = map.places(),
              .rows = std::move(by_person.items),
              .has_riders = true,
              .people = name_people(options.people)};
  for (PersonId person = 0; person < options.people; ++person) {
    trips.riders.resize(by_person.starts[person + 1], person);
  }
  if (scatter_m > 0) {
    scatter_ends(trips, scatter_m, mix(options.seed, kScatter));
  }
  return trips;
}

City simulate_city(const CityOptions& options) {
  const Seconds step = check_options(options);
  const CityMap map(options.places, mix(options.seed, kMap));
  City city{.records = {.people = name_people(options.people), .places = map.places()}};

  Groups<Record>& rows = city.records.rows;
  const std::size_t slots = options.days * (kDay / step);
  rows.items.resize(options.people * slots);
  for (std::size_t person = 1; person <= options.people; ++person) {
    rows.starts.push_back(person * slots);
  }
  Progress progress("Simulating", options.people);
  parallel_ranges(options.people, [&](std::size_t begin, std::size_t end) {
    for (std::size_t person = begin; person < end; ++person) {
      Resident(map, mix(mix(options.seed, kResidents), person)).live(step, rows[person]);
    }
    progress.advance(end - begin);
  });

  city.crowds = gather_crowds(options, map, step, rows);
  if (options.missed > 0) {
    drop_rows(options, rows);
  }
  return city;
}

}  // namespace ashtrace
