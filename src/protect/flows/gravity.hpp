#pragma once

#include "ashtrace/model/places.hpp"
#include "ashtrace/protect/flows/two_way_fit.hpp"

namespace ashtrace {

/// Fills in the model: the product of the two places' sizes and a decay with distance, of any shape
/// and steeper from some places than others. With no positions, there are sizes alone.
void fit_gravity(TwoWayFit& fit, const Places& places);

}  // namespace ashtrace
