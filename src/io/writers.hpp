#pragma once

#include <string>

#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/model/counts.hpp"
#include "ashtrace/model/flows.hpp"
#include "ashtrace/model/published_flows.hpp"
#include "ashtrace/model/records.hpp"
#include "ashtrace/model/tracks.hpp"

namespace ashtrace {

// Each writes through write_table, with `x,y` for metres, and no coordinates if there are none.

/// `time,place,lat,lon,count`.
void write_counts(const std::string& path, const Counts& counts);

/// The same, with "<10" for a hidden cell and a blank for an unknown one.
void write_counts(const std::string& path, const PublishedCounts& counts);

/// `origin` and `destination`, each with a value for each place.
std::vector<Column> pair_columns(const Places& places);

/// `time,origin,destination,count`, with the places' names.
void write_flows(const std::string& path, const Flows& flows);
void write_flows(const std::string& path, const PublishedFlows& flows);

/// `user,time,place,lat,lon` and, if there is one, `confidence` from 0 to 1. Users are track
/// numbers from 0, and an unseen slot has no row. For the owner only.
void write_tracks(const std::string& path, const Tracks& tracks);

/// `user,time`, then `place` if places have names, their coordinates, and `amount` if there are
/// amounts. For the owner only.
void write_records(const std::string& path, const Records& records);

}  // namespace ashtrace
