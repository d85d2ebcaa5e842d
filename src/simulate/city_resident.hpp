#pragma once

#include <array>
#include <span>
#include <vector>

#include "ashtrace/base/random.hpp"
#include "ashtrace/model/records.hpp"
#include "ashtrace/simulate/city_map.hpp"

namespace ashtrace {

/// One simulated person: their habits, and the days that follow from them.
class Resident {
 public:
  /// Times are in hours since the city's start.
  struct Journey {
    double departure;
    double arrival;
    PlaceId from;
    PlaceId to;
  };

  Resident(const CityMap& map, std::uint64_t seed);

  /// Fills `rows` with where the network sees them every `step`, from the city's start.
  void live(Seconds step, std::span<Record> rows);

  /// Where they go in the first `days`, in order. Call either this or live, once.
  const std::vector<Journey>& travel(int days);

 private:
  enum class Kind { kCommuter, kStudent, kShiftWorker, kRoamer, kAtHome };

  void plan_day(int day);
  bool works_on(int weekday);
  void plan_work(double midnight);
  void plan_errands(double departure, double mean_stay_h);
  PlaceId pick_errand();
  double travel_h(PlaceId from, PlaceId to) const;

  /// Leaves at `departure`, or on arriving from the last journey if that is later.
  void go(PlaceId to, double departure);
  PlaceId here() const { return journeys_.empty() ? home_ : journeys_.back().to; }
  double arrival() const { return journeys_.empty() ? 0 : journeys_.back().arrival; }

  const CityMap& map_;
  SeededRandom random_;
  Kind kind_;
  PlaceId home_;
  PlaceId work_;
  /// The first is visited most.
  std::array<PlaceId, 4> favourites_{};
  double start_h_;
  double shift_h_;
  double speed_m_per_h_;
  /// Multiplies the chance of each outing.
  double restlessness_;
  /// The chance in each slot of being seen at a neighbouring tower.
  double jitter_;
  int first_day_off_;
  std::vector<Journey> journeys_;
};

}  // namespace ashtrace
