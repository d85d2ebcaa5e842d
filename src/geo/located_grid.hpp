#pragma once

#include "ashtrace/geo/grid.hpp"

namespace ashtrace {

/// As lay_grid, but a place with no position goes to kUnseen, as one in no zone does.
PlaceMap lay_grid_where_located(const Grid& grid, const Places& places);

}  // namespace ashtrace
