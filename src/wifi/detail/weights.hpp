#pragma once

#include <vector>

#include "ashtrace/wifi/detail/methods.hpp"
#include "ashtrace/wifi/detail/shapes.hpp"

namespace ashtrace::wifi {

/// When passengers set out, and by which routes.
struct Demand {
  /// For each sensor and bin, the journeys that begin there, a second.
  std::vector<std::vector<float>> starts;
  /// For each hour of the day, each route's share of the journeys that begin at its first sensor.
  std::vector<std::vector<double>> mix;
};

/// The intensity of every possible fragment, as tables. A fragment's is the product of its first
/// stop's rate, its two edges and its hops.
struct Weights {
  void update(const Graph& graph, const Profile& profile, const Demand& demand);

  float rate(std::uint32_t stop, const Node& node) const { return rates[node.bin * stops + stop]; }
  float opening(std::uint32_t stop, const Node& node) const {
    return openings[node.since_change * stops + stop];
  }
  float closing(std::uint32_t stop, const Node& node) const {
    return closings[node.until_change * stops + stop];
  }

  std::size_t stops = 0;
  /// The chance that a stop gives no sighting with the device's ID.
  double unseen = 0;
  /// For each bin and stop: devices seen there with their own ID, a second. Past a route's first
  /// stop, those who left the last one under an earlier key count for more, as they open fragments.
  std::vector<float> rates;
  /// For each bin and sensor: sightings that belong to no fragment, a second.
  std::vector<float> strays;
  /// By the time since, or until, a change of key, and by stop: the chance that nothing before, or
  /// after, is seen with this ID.
  std::vector<float> openings;
  std::vector<float> closings;
  /// Each hop's chance of each lag, as odds against a sighting that only happens to share the ID.
  std::vector<float> hops;
  /// For each hop and lag, the chance that it takes no longer and the address lasts.
  std::vector<float> unbroken;
  /// For each sensor, the longest lag from it, and to it, that is worth trying.
  std::vector<std::uint32_t> reach_from;
  std::vector<std::uint32_t> reach_to;

 private:
  void update_hops(const Graph& graph, const Profile& profile);
  void update_edges(const Graph& graph);
  void update_rates(const Graph& graph, const Profile& profile, const Demand& demand);
};

}  // namespace ashtrace::wifi
