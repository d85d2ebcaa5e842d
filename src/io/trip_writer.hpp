#pragma once

#include <string>

#include "ashtrace/model/trips.hpp"
#include "ashtrace/protect/trip_defence.hpp"

// Each writes `start_time,start_lat,start_lon,end_time,end_lat,end_lon` through write_table, with
// `x,y` for metres, or `start_place` and `end_place` where there are no coordinates. What an end
// lacks is blank. For the owner only.
namespace ashtrace {

/// After `user`, if the trips have riders.
void write_trips(const std::string& path, const Trips& trips);

/// A row for each trip of each group.
void write_trips(const std::string& path, const TripRelease& release);

}  // namespace ashtrace
