#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ashtrace/geo/grid.hpp"
#include "ashtrace/model/timeline.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace {

struct TripDefence {
  /// The fewest people in a group: distinct riders, where a trip with no ID counts as one.
  int k = 5;
  /// The finest cells. By default named places stay, and coordinates go to 250 m squares.
  std::optional<Grid> grid;
  /// Each is tried on the trips that the ones before it left over.
  std::vector<SlotLength> slots{SlotLength()};
  /// How far an end may be put from the centre of its cell.
  double max_shift_m = 5000;

  /// Throws UsageError.
  void check() const;
};

/// Trips that are written alike.
struct TripGroup {
  /// Its times are indices into the release's `times`.
  Trip trip;
  std::uint64_t size;
};

struct TripRelease {
  /// Bare positions, or names if the trips' places have no positions.
  Places places;
  Clock clock;
  /// The starts of slots, in order.
  std::vector<Slot> times;
  /// Distinct and in order, so that nothing of the input's order is left.
  std::vector<TripGroup> groups;
};

/// From where an end was to where it is written, to within 1%.
struct ShiftsM {
  double median;
  double mean;
  double percentile_90;
  double largest;
};

struct TripCost {
  std::uint64_t hidden = 0;
  /// Released trips with an end that is not at its own cell.
  std::uint64_t widened = 0;
  /// For each of the defence's slots.
  std::vector<std::uint64_t> released_by_slot;
  /// Over both ends of the released trips; empty if they have no positions.
  std::optional<ShiftsM> shifts;
};

struct DefendedTrips {
  /// The grid that was laid; empty where named places stayed as they are.
  std::optional<Grid> grid;
  TripRelease release;
  TripCost cost;
};

/// k-anonymity by microaggregation (Domingo-Ferrer and Mateo-Sanz, 2002), on groups cut as in
/// Mondrian (LeFevre et al., 2006). Nothing finer than the grid and the slots shapes the release,
/// and neither do the threads or the order of the trips.
DefendedTrips defend_trips(const Trips& trips, const TripDefence& defence);

}  // namespace ashtrace
