#pragma once

#include <vector>

#include "ashtrace/wifi/detail/bursts.hpp"
#include "ashtrace/wifi/detail/journeys.hpp"

namespace ashtrace::wifi {

/// The profile after an iteration.
struct Draw {
  Profile profile;
  /// By hour of the day and route.
  std::vector<std::vector<double>> passengers;
  std::vector<std::vector<double>> seconds;
};

/// One run of the sampler.
class Chain {
 public:
  Chain(const Graph& graph, Profile start, bool learns_missed, std::uint64_t seed);

  Draw step();

 private:
  void draw_starts(SensorId sensor, std::vector<double>& by_hour);
  void draw_mix(SensorId sensor);
  void draw_travel(const Shapes::Hop& hop);
  std::vector<std::vector<double>> draw_hourly_seconds();

  const Graph& graph_;
  bool learns_missed_;
  SeededRandom random_;
  /// For each sensor, the routes that begin at it.
  std::vector<std::vector<std::size_t>> routes_from_;
  Profile profile_;
  /// The last draws of the journeys by first sensor and hour, and of the whole day's mix.
  std::vector<double> hour_totals_;
  std::vector<double> usual_mix_;
  std::vector<Bursts> bursts_;
  Demand demand_;
  Weights weights_;
  Journeys journeys_;
  Tally tally_;
  std::size_t iterations_ = 0;
};

}  // namespace ashtrace::wifi
