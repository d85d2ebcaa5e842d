#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ashtrace {

using SensorId = std::uint16_t;

struct Route {
  std::string name;
  std::vector<SensorId> sensors;
  /// A rough guess for each leg.
  std::vector<double> seconds;

  // Only a simulation reads the rest.

  /// In proportion to the other routes'.
  double share = 1;
  /// The standard deviation of each leg; a fifth of its time if empty.
  std::vector<double> spread;
  /// The share of the route's passengers who carry no device.
  std::optional<double> no_device;

  std::size_t legs() const { return seconds.size(); }
  double relative_spread(std::size_t leg) const {
    return spread.empty() ? 0.2 : spread[leg] / seconds[leg];
  }
};

/// A station's sensors, and the routes that pass them.
struct Layout {
  static constexpr std::size_t kMostRoutes = 200;
  static constexpr std::size_t kLongestRoute = 10;
  static constexpr double kLongestLegS = 3600;

  std::vector<std::string> sensors;
  std::vector<Route> routes;

  /// The number of the sensor, which is added if it is new.
  SensorId sensor_named(const std::string& name);

  /// Throws InputError.
  void check() const;

  /// Whether a missed sighting can leave a trail that is no route. If not, no data can tell how
  /// many are missed.
  bool reveals_misses() const;
};

/// The scenario of Murdoch (2019): two platforms, with a fast and a slow way between them.
Layout euston_layout();

}  // namespace ashtrace
