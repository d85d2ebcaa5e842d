#include "ashtrace/protect/trips/spots.hpp"

#include <algorithm>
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
}

Spot::Spot(Position at, Frame frame)
    : position(at), metres_per_unit(ashtrace::metres_per_unit(at.north, frame)) {}

PlaceId Spots::among(std::span<const PlaceId> cells, double blur) {
  const Places& places = cells_.places;
  const auto count = static_cast<double>(cells.size());
  Position mean{0, 0};
  for (const PlaceId cell : cells) {
    mean = {mean.north + places.positions[cell].north, mean.east + places.positions[cell].east};
  }
  const Spot centre({mean.north / count, mean.east / count}, places.frame);
  double farthest_m2 = 0;
  for (const PlaceId cell : cells) {
    farthest_m2 = std::max(farthest_m2, centre.distance_m2(places.positions[cell]));
  }
  double side_m = cells_.square_m;
  while (side_m * side_m < blur * blur * farthest_m2 && 2 * side_m <= kWidestSquareM) {
    side_m *= 2;
  }
  const Grid grid = Grid::square(std::min(side_m, kWidestSquareM));
  const Grid::Cell square = grid.cell_at(centre.position, places.frame);
  const auto [entry, is_new] =
      spot_of_square_.try_emplace({side_m, square}, places.size() + squares_.size());
  if (is_new) {
    squares_.emplace_back(grid.centre(square, places.frame), places.frame);
  }
  return entry->second;
}

}  // namespace ashtrace::detail
