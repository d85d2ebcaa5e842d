#pragma once

#include "ashtrace/model/trips.hpp"
#include "ashtrace/simulate/city.hpp"

namespace ashtrace {

/// The journeys of the people whom simulate_city makes with the same options, person by person,
/// with times to the second. `missed` is the share that have no end. The ends are at the towers or,
/// with `scatter_m`, that far from them on average. Throws UsageError.
Trips simulate_trips(const CityOptions& options, double scatter_m);

}  // namespace ashtrace
