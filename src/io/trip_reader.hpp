#pragma once

#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace {

/// Whether each row is a trip, with a start and an end. The options and the first header decide,
/// and no row does.
bool holds_trips(const TraceSource& source);

struct TripReading {
  /// In the order of the files' rows.
  Trips trips;
  ReadSummary summary;
  /// Trips with an end that holds a value which is of no use here, but may tell the row from
  /// others: one coordinate alone, a position off the globe, or a time out of range.
  std::uint64_t partly_read = 0;
};

/// Streams the files on all threads. Places follow the options as they do for traces; with
/// `at_own_resolution`, two ends share a place only if they agree in both name and coordinates. An
/// end that loses its place, as one outside a declared domain does, is at kUnseen, and a trip is
/// left out if neither end is a point. Throws InputError as read_traces does, and if the source
/// doesn't hold trips.
TripReading read_trips(const TraceSource& source);

/// Reads traces as read_traces does, but leaves the rows in order, each as a trip with no end.
TripReading read_traces_in_order(const TraceSource& source);

/// As read_trips, at the trips' own resolution, for a grid to be laid on: one position may be
/// several places, in no order, which saves sorting them where each end has its own.
TripReading read_trip_positions(TraceSource source);

}  // namespace ashtrace
