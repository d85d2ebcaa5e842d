#pragma once

#include "ashtrace/base/interval.hpp"
#include "ashtrace/simulate/station.hpp"

namespace ashtrace {

/// Of the journeys seen at both ends of a route, the share whose last sighting an observer picks
/// out, given the first. They know the routes, their shares and their times. The station is
/// simulated from `traffic`, with no repeats.
Interval entries_linked(const Station& station, const StationOptions& traffic, const Layout& layout,
                        const IdScheme& scheme);

/// The share of commuters whose ID on the last day is singled out by an observer who saw, on the
/// days before, where and within half a minute when they passed the sensors.
Interval commuters_isolated(const Station& station, const Sightings& ids);

}  // namespace ashtrace
