#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>
#include <vector>

#include "ashtrace/base/large_memory.hpp"
#include "ashtrace/io/detail/text_codes.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace::detail {

struct CodedRow {
  std::uint32_t person;
  std::uint32_t time;
  std::uint32_t place;
};

/// The rows that one thread read, in its own codes. The piles that are in use have like chunks.
struct RowShare {
  Pile<CodedRow> rows;
  /// The rows again, each block's with its RowBlock::order.
  std::vector<std::pair<std::uint64_t, std::span<const CodedRow>>> blocks;
  Pile<double> amounts;
  Pile<std::uint32_t> known;
  /// In percent.
  Pile<std::uint8_t> confidences;

  /// What the codes stand for. A row whose place is kUnseen is left out.
  Codes person_of;
  Codes place_of;
  Codes known_of;

  /// As in TripReading.
  std::uint64_t trips_partly_read = 0;
};

/// The usable rows of some traces, in no order.
struct TraceRows {
  std::vector<RowShare> shares;
  /// Some may have no rows.
  std::vector<std::string> people;
  std::vector<std::string> known_values;
  Places places;
  Clock clock;
  /// For tracks: each instant, with the offset that it was written with.
  boost::unordered_flat_map<std::uint32_t, std::int32_t> times;
  ReadSummary summary;
};

/// Tracks may have several offsets with no zone, and a column of confidences. Traces may be read
/// from a table of trips; kTrips needs one, and keeps what there is of an end that isn't a point.
enum class RowUse { kTraces, kTracks, kTrips };

TraceRows read_rows(const TraceSource& given, RowUse use, bool merges_positions = true);

/// Sorts the rows by person, and releases them.
Records to_records(TraceRows& rows);

}  // namespace ashtrace::detail
