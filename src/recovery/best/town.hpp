#pragma once

#include <cstdint>
#include <vector>

#include "ashtrace/model/counts.hpp"
#include "ashtrace/recovery/days.hpp"
#include "ashtrace/solve/shortest_transport.hpp"

namespace ashtrace::best {

/// Numbers that one vector instruction works on.
using FourFloats = float __attribute__((vector_size(16)));

/// How many ranges of travel the model tells apart.
inline constexpr std::size_t kRanges = 4;
using ByRange = FourFloats;

/// What the counts alone say of the places and the hours. Places are numbered anew, near ones
/// together, and those that hold nobody are left out.
struct Town {
  Town(const Counts& given, const Days& given_days);

  std::size_t slots() const { return cells.size(); }

  std::size_t residents(PlaceId place) const;

  /// For each range, the chance that a trip to somewhere new goes from one place to the other.
  ByRange trip_chances(PlaceId from, PlaceId to) const {
    return pulls(spots[from], spots[to]) * spots[from].inverse_total;
  }

  struct Spot {
    float x;
    float y;
    /// How much the place draws people.
    float appeal;
    /// One over the square of the distance to the nearest other places.
    float closeness;
    ByRange inverse_total{};
  };

  const Days& days;
  Seconds slot_length;
  std::size_t people;
  std::vector<PlaceId> original_place;
  std::vector<Site> sites;
  std::vector<Spot> spots;
  Groups<PlaceCount> cells;
  /// One for each track, in place order.
  std::vector<PlaceId> homes;
  /// For each slot, which half hour of the day it starts in, or which slot if those are longer.
  std::vector<std::uint8_t> phase;
  /// For each slot, which eighth of the day it starts in.
  std::vector<std::uint8_t> watch;

 private:
  /// Falls with the fourth power of distance beyond each range. The first range is that of a phone
  /// that flips between neighbouring towers, which no appeal draws.
  ByRange pulls(const Spot& from, const Spot& to) const {
    const float square = (from.x - to.x) * (from.x - to.x) + (from.y - to.y) * (from.y - to.y);
    ByRange closeness = closeness_;
    closeness[0] = from.closeness;
    const ByRange fall = 1 + square * closeness;
    return ByRange{1, to.appeal, to.appeal, to.appeal} / (fall * fall);
  }

  void measure_appeal();
  void measure_ranges();

  ByRange closeness_{};
};

}  // namespace ashtrace::best
