#include "ashtrace/protect/trips/spots.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "ashtrace/geo/distance.hpp"
#include "ashtrace/geo/located_grid.hpp"
#include "ashtrace/geo/zones.hpp"

namespace ashtrace::detail {
namespace {

constexpr double kWidestSquareM = 1e6;

}  // namespace

FinestCells::FinestCells(const Places& of_trips, const std::optional<Grid>& grid)
    : square_m(std::max(kFinestSquareM, grid && grid->zones() == nullptr ? grid->width_m() : 0)) {
  if (of_trips.frame == Frame::kNone && (!grid || grid->is_exact())) {
    places = of_trips;
    cell_of.resize(places.size());
    std::iota(cell_of.begin(), cell_of.end(), 0);
    return;
  }
  PlaceMap map = lay_grid_where_located(grid.value_or(Grid()), of_trips);
  places = std::move(map.places);
  cell_of = std::move(map.place_of);
  for (const PlanePoint point : flatten(places)) {
    flat.push_back({static_cast<std::int32_t>(point.x), static_cast<std::int32_t>(point.y)});
  }
  for (const Position position : places.positions) {
    spots.emplace_back(position, places.frame);
  }
}

Spot::Spot(Position at, Frame frame)
    : position(at), metres_per_unit(ashtrace::metres_per_unit(at.north, frame)) {}

double Spots::side_m(double least_m) const {
  const auto squares = static_cast<std::uint32_t>(std::ceil(least_m / cells_.square_m));
  return std::min(cells_.square_m * std::bit_ceil(squares), kWidestSquareM);
}

PlaceId Spots::square_at(Position position, double side_m) {
  const Places& places = cells_.places;
  const Grid grid = Grid::square(side_m);
  const Grid::Cell square = grid.cell_at(position, places.frame);
  const auto [entry, is_new] =
      spot_of_square_.try_emplace({side_m, square}, places.size() + squares_.size());
  if (is_new) {
    squares_.emplace_back(grid.centre(square, places.frame), places.frame);
  }
  return entry->second;
}

}  // namespace ashtrace::detail
