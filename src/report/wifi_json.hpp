#pragma once

#include "ashtrace/report/json.hpp"
#include "ashtrace/wifi/flows.hpp"

namespace ashtrace {

/// `routes`, `hours`, `confused`, `pairs`, `sightings`, `rotate`, `missed`, `repeats`,
/// `convergence` and `notes`. The layout has no routes if there was none.
Json to_json(const StationFlows& flows, const Layout& layout);

}  // namespace ashtrace
