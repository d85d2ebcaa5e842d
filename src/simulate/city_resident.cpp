#include "ashtrace/simulate/city_resident.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/simulate/city.hpp"

namespace ashtrace {
namespace {

using Use = CityMap::Use;

constexpr int kSaturday = 5;

/// A bell curve cut off at three deviations, and cheaper than the true one.
double around(double mean, double deviation, SeededRandom& random) {
  double sum = random.uniform();
  sum += random.uniform();
  sum += random.uniform();
  return mean + deviation * (2 * sum - 3);
}

}  // namespace

Resident::Resident(const CityMap& map, std::uint64_t seed) : map_(map), random_(seed) {
  const double draw = random_.uniform();
  kind_ = draw < 0.44   ? Kind::kCommuter
          : draw < 0.58 ? Kind::kStudent
          : draw < 0.70 ? Kind::kShiftWorker
          : draw < 0.73 ? Kind::kRoamer
                        : Kind::kAtHome;
  home_ = map.pick(Use::kHome, random_);
  work_ = map.pick_near(Use::kWork, home_, kind_ == Kind::kStudent ? 1500 : 5000, random_);
  for (PlaceId& favourite : favourites_) {
    favourite = map.pick_near(Use::kLeisure, home_, random_.chance(0.6) ? 1200 : 4000, random_);
  }
  constexpr std::array kShiftStarts{6.0, 6.0, 10.0, 14.0, 14.0, 22.0};
  start_h_ = kind_ == Kind::kShiftWorker ? kShiftStarts[random_.below(kShiftStarts.size())]
                                         : around(8.6, 1.1, random_);
  shift_h_ = around(kind_ == Kind::kStudent ? 6.8 : 8.4, 0.6, random_);
  speed_m_per_h_ = random_.uniform(12000, 30000);
  restlessness_ = random_.uniform(0.4, 1.4);
  jitter_ = 0.012 * random_.exponential();
  first_day_off_ = kind_ == Kind::kShiftWorker ? static_cast<int>(random_.below(7)) : kSaturday;
}

double Resident::travel_h(PlaceId from, PlaceId to) const {
  return 0.1 + map_.distance_m(from, to) / speed_m_per_h_;
}

void Resident::go(PlaceId to, double departure) {
  const PlaceId from = here();
  if (to != from) {
    departure = std::max(departure, arrival());
    journeys_.push_back(
        {departure, departure + travel_h(from, to) * random_.uniform(0.85, 1.3), from, to});
  }
}

PlaceId Resident::pick_errand() {
  if (random_.chance(0.3)) {
    return map_.pick_near(Use::kLeisure, here(), 3500, random_);
  }
  return favourites_[static_cast<std::size_t>(std::pow(random_.uniform(), 2) * favourites_.size())];
}

void Resident::plan_errands(double departure, double mean_stay_h) {
  constexpr int kMostStops = 3;
  for (int stop = 0; stop == 0 || (stop < kMostStops && random_.chance(0.25)); ++stop) {
    go(pick_errand(), departure);
    departure = std::max(departure, arrival()) + mean_stay_h * random_.uniform(0.25, 1.75);
  }
  go(home_, departure);
}

bool Resident::works_on(int weekday) {
  const bool is_day_off = (weekday - first_day_off_ + 7) % 7 < 2;
  return kind_ != Kind::kAtHome && random_.chance(is_day_off ? 0.06 : 0.88);
}

void Resident::plan_work(double midnight) {
  const double start = midnight + around(start_h_, 0.3, random_);
  const double end = start + around(shift_h_, 0.6, random_);
  const PlaceId site = random_.chance(0.05) ? map_.pick(Use::kWork, random_) : work_;
  go(site, start - travel_h(here(), site));
  if (kind_ == Kind::kRoamer) {
    double departure = start + 0.5;
    while (departure < end - 1) {
      go(map_.pick_near(Use::kWork, here(), 4000, random_), departure);
      departure = std::max(departure, arrival()) + random_.uniform(0.2, 1.5);
    }
  } else if (random_.chance(0.2 * restlessness_)) {
    const double lunch = start + around(3.8, 0.4, random_);
    const PlaceId cafe = map_.neighbour(site, random_.below(5));
    go(cafe, lunch);
    go(site, lunch + random_.uniform(0.6, 1.1));
  }
  if (end < midnight + 21 && random_.chance(0.33 * restlessness_)) {
    plan_errands(end, 1.1);
  } else {
    go(home_, end);
  }
}

void Resident::plan_day(int day) {
  const double midnight = 24.0 * day;
  const int weekday = day % 7;
  const auto outing = [&](double chance, double departure_h, double spread_h, double stay_h) {
    const double departure = midnight + around(departure_h, spread_h, random_);
    if (random_.chance(chance * restlessness_) && departure > arrival()) {
      plan_errands(departure, stay_h);
    }
  };
  if (works_on(weekday)) {
    plan_work(midnight);
  } else {
    outing(0.5, weekday >= kSaturday ? 11 : 10, 1.2, 1.5);
    outing(0.5, 15, 1.5, 1.7);
  }
  const bool is_night_out = weekday == kSaturday - 1 || weekday == kSaturday;
  outing(is_night_out ? 0.3 : 0.12, 19.7, 0.9, is_night_out ? 2.6 : 1.6);
  if (random_.chance(0.02)) {
    // A night at someone else's.
    const double departure = midnight + around(21, 1, random_);
    go(map_.pick_near(Use::kHome, home_, 5000, random_), departure);
    go(home_, midnight + 24 + around(7.5, 1, random_));
  }
}

const std::vector<Resident::Journey>& Resident::travel(int days) {
  for (int day = 0; day < days; ++day) {
    plan_day(day);
  }
  return journeys_;
}

void Resident::live(Seconds step, std::span<Record> rows) {
  auto next = travel(static_cast<int>((step * std::ssize(rows) + kDay - 1) / kDay)).begin();
  PlaceId stay = home_;
  bool is_astray = false;
  for (std::size_t slot = 0; slot < rows.size(); ++slot) {
    const Seconds elapsed = step * static_cast<Seconds>(slot);
    const double now = static_cast<double>(elapsed) / kHour;
    for (; next != journeys_.end() && next->arrival <= now; ++next) {
      stay = next->to;
    }
    is_astray = random_.chance(is_astray ? 0.4 : jitter_);
    PlaceId place = is_astray ? map_.neighbour(stay, random_.chance(0.75) ? 0 : 1) : stay;
    if (next != journeys_.end() && next->departure < now) {
      place = map_.on_the_way(next->from, next->to,
                              (now - next->departure) / (next->arrival - next->departure));
    }
    rows[slot] = {static_cast<std::uint32_t>(kCityStart + elapsed), place};
  }
}

}  // namespace ashtrace
