#pragma once

#include "ashtrace/protect/flows/two_way_fit.hpp"
#include "ashtrace/protect/table/patterns.hpp"

// What sizes and distances leave unexplained in a table of flows.
namespace ashtrace {

/// Adds each hidden trait of places that stands clear of the noise, and by which like attracts like
/// or the opposite: which side of a river, homes or offices, or position where that is unknown.
void add_affinities(TwoWayFit& fit);

/// Moves each flow's expectation towards how the flows near it fare.
void lean_on_neighbours(TwoWayFit& fit, const Neighbours& neighbours);

}  // namespace ashtrace
