#pragma once

#include "ashtrace/io/detail/scanned_rows.hpp"

// A trip is scanned into two rows, its start and then its end. One with no time has kNoTime, one
// with no place the code of its fault, and both have kNoCode for their person if there is no rider.
namespace ashtrace::detail {

/// Once the places are settled: counts in the summary the trips that have lost one end or both, and
/// gives each end that is not to be used a code that stands for kUnseen.
void settle_trips(const TracePlan& plan, ScannedRows& scanned);

/// The records of trips that have no riders, with each trip as a person. They are numbered in the
/// order of their records, which the order of the rows doesn't change.
Records to_trip_records(TraceRows& rows);

}  // namespace ashtrace::detail
