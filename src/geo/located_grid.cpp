#include "ashtrace/geo/located_grid.hpp"

#include <algorithm>

namespace ashtrace {

PlaceMap lay_grid_where_located(const Grid& grid, const Places& places) {
  grid.check_fits(places.frame);
  if (places.are_all_located()) {
    return lay_grid(grid, places);
  }
  Places located{places.frame};
  std::ranges::copy_if(places.positions, std::back_inserter(located.positions),
                       &Position::is_located);
  PlaceMap map = lay_grid(grid, located);
  std::vector<PlaceId> place_of(places.size(), kUnseen);
  for (std::size_t place = 0, next = 0; place < places.positions.size(); ++place) {
    if (places.positions[place].is_located()) {
      place_of[place] = map.place_of[next++];
    }
  }
  map.place_of = std::move(place_of);
  return map;
}

}  // namespace ashtrace
