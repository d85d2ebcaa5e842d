#pragma once

#include <algorithm>
#include <vector>

#include "ashtrace/wifi/detail/log.hpp"

namespace ashtrace::wifi {

/// Chance pairs come in clumps, as two journeys with one ID make several.
inline constexpr double kClumping = 1.5;

/// Histograms of the lags from sightings at one sensor to those at another, under one key.
struct Lags {
  struct Counts {
    /// Pairs with the same ID, less those that chance explains: all pairs over the number of IDs.
    std::vector<double> excess;
    std::vector<double> by_chance;
  };

  SensorId from;
  SensorId to;
  std::size_t bins;
  Counts all;
  /// By the first sighting's hour of the day, or one for all hours.
  std::vector<Counts> by_hour;

  Counts& in_hour(std::size_t hour) { return by_hour[std::min(hour, by_hour.size() - 1)]; }
};

/// Fills in the counts of each of `pairs`, in bins of `step` seconds.
void count_lags(const Log& log, std::size_t step, bool by_hour, std::vector<Lags>& pairs);

/// The flow between each pair of sensors, up to `options.longest`.
std::vector<PairFlow> find_pair_flows(const Log& log, const std::vector<std::string>& sensors,
                                      const StationFlowOptions& options);

inline Interval normal_interval(double estimate, double deviation, double most = HUGE_VAL) {
  const auto held = [&](double value) { return std::fmin(std::fmax(value, 0), most); };
  return {held(estimate), held(estimate - 1.96 * deviation), held(estimate + 1.96 * deviation)};
}

}  // namespace ashtrace::wifi
