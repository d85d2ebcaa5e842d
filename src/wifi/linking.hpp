#pragma once

#include <vector>

#include "ashtrace/wifi/sightings.hpp"

namespace ashtrace {

/// What an observer knows of a station, beside the times and spreads of its layout.
struct StationKnowledge {
  /// For each route, devices a second.
  std::vector<double> rates;
  /// Whether travel times are lognormal, and not normal.
  bool skewed = false;
  /// The chances that a sensor misses a device, and that a device changes its address on a leg.
  double missed = 0;
  double changes = 0;
};

/// For each sighting, taken as the start of a route, the likeliest to be that journey's last; or
/// itself, if none fits. Every sensor on the way counts, and where a key or an address changes,
/// times alone do. `ids` are in order of time, and have up to 16 bits.
std::vector<std::uint32_t> guess_exits(const Sightings& ids, const IdScheme& scheme,
                                       const Layout& layout, const StationKnowledge& knowledge);

}  // namespace ashtrace
