#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "ashtrace/geo/grid.hpp"

namespace ashtrace::detail {

/// The narrowest square that an end is widened to.
inline constexpr double kFinestSquareM = 250;

/// A place that is written, with the scale by which to measure from it.
struct Spot {
  Position position;
  Position metres_per_unit;

  Spot(Position at, Frame frame);

  /// Squared, and true nearby.
  double distance_m2(Position to) const {
    const double north = (to.north - position.north) * metres_per_unit.north;
    const double east = (to.east - position.east) * metres_per_unit.east;
    return north * north + east * east;
  }
};

/// The finest places that may be written.
struct FinestCells {
  Places places;
  /// For each of the trips' places; kUnseen where it has no cell.
  std::vector<PlaceId> cell_of;
  /// The narrowest square to widen to.
  double square_m;
  /// For each cell, in whole metres on a flat map. Empty if they have no positions.
  std::vector<std::array<std::int32_t, 2>> flat;
  /// Beside `flat`.
  std::vector<Spot> spots;

  /// With no grid, each place that can be written is a cell.
  FinestCells(const Places& of_trips, const std::optional<Grid>& grid);

  bool are_located() const { return places.frame != Frame::kNone; }
};

/// Numbers the places that one thread writes: the cells first, and then the centres of squares.
class Spots {
 public:
  explicit Spots(const FinestCells& cells) : cells_(cells) {}

  /// The side of the narrowest square that is at least this wide.
  double side_m(double least_m) const;

  PlaceId square_at(Position position, double side_m);

  const Spot& operator[](PlaceId spot) const {
    const std::size_t count = cells_.spots.size();
    // With no branch, which would often be mispredicted.
    const std::array lists{cells_.spots.data(), squares_.data()};
    const std::size_t is_square = spot >= count ? 1 : 0;
    return lists[is_square][spot - is_square * count];
  }

  const std::vector<Spot>& squares() const { return squares_; }

 private:
  const FinestCells& cells_;
  std::vector<Spot> squares_;
  boost::unordered_flat_map<std::pair<double, Grid::Cell>, PlaceId> spot_of_square_;
};

}  // namespace ashtrace::detail
