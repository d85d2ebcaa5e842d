#pragma once

#include <map>
#include <string>
#include <vector>

#include "ashtrace/io/detail/time_rules.hpp"
#include "ashtrace/io/detail/trace_plan.hpp"

// Reading has two halves. Scanning takes each row by itself, so parts of a table can be scanned
// apart; settling decides whatever takes all the rows to decide.
namespace ashtrace::detail {

/// What some rows show of how the whole table is to be understood.
struct RowEvidence {
  std::uint64_t rows_read = 0;
  std::uint64_t shown_twice = 0;
  std::map<std::string, std::uint64_t> left_out;
  /// Rows left out that would be on the globe with their coordinates swapped.
  std::uint64_t swapped = 0;
  /// These four are as in PlaceCoder.
  bool has_swapped = false;
  bool has_usable = false;
  bool fit_degrees = true;
  bool have_fractions = false;
  TimeEvidence times;

  void add(const RowEvidence& other);
};

struct ScannedRows {
  /// With no places yet; and with no clock or summary, until they are settled.
  TraceRows rows;
  RowEvidence evidence;
  /// As they were read, until they are settled. It has a coder for each of the rows' shares.
  MergedPlaces places;
  /// For each place as it was read.
  std::vector<std::uint64_t> rows_at;

  TraceRows at_places() &&;
};

/// Call it within with_date_order.
ScannedRows scan_rows(const Table& table, const TracePlan& plan, const TimeRules& rules);

/// Gives the rows their clock and summary, and moves the places to those that the options ask for.
/// Throws InputError if the table is ambiguous, or has no usable row.
void settle_rows(const Table& table, const TracePlan& plan, const TimeRules& rules,
                 ScannedRows& scanned);

/// How many of these IDs, which are in order, differ from another only by spaces around them.
std::size_t count_padded(const std::vector<std::string>& ids);

/// Notes the signs that the wrong column or grid was taken, which would make the data look safer
/// than it is.
void add_doubts(std::size_t people, std::size_t padded_people, const Places& places,
                ReadSummary& summary);

}  // namespace ashtrace::detail
