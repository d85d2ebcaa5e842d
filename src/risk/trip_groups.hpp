#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "ashtrace/geo/grid.hpp"
#include "ashtrace/model/timeline.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace {

/// How finely trips are told apart. The default is as they were read.
struct TripResolution {
  /// Empty for times to the second.
  std::optional<SlotLength> slot;
  /// Places with no position stay as they are.
  Grid grid;
};

/// A group is the trips that agree in the time and place of both ends, where lacking one is a value
/// like any other. Its size is the number of people whom it may stand for: one for each distinct
/// rider, and one for each trip that has no rider's ID.
struct GroupSizes {
  std::uint64_t trips = 0;
  std::uint64_t groups = 0;
  /// For each size that a group has, the trips in such groups.
  std::map<std::uint64_t, std::uint64_t> trips_by_size;

  /// 0 if there is no trip.
  std::uint64_t smallest() const;
  /// The trips in groups of fewer than `k`.
  std::uint64_t trips_under(std::uint64_t k) const;
};

/// Exact, on all threads, in time and memory linear in the trips.
GroupSizes group_sizes(const Trips& trips, const TripResolution& resolution = {});

}  // namespace ashtrace
