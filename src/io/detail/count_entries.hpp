#pragma once

#include <string>
#include <vector>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/detail/counts_layout.hpp"
#include "ashtrace/io/detail/time_reader.hpp"

namespace ashtrace::detail {

/// Monday 2000-01-03, for a table of a typical day.
inline constexpr Seconds kPlaceholderDay = 946'857'600;

struct CountEntry {
  Moment time;
  PublishedCell cell;
};

/// The cells of a table of counts of any shape, in the order of the file.
struct CountEntries {
  std::vector<CountEntry> entries;
  Places places;
  Clock clock;
  /// Whether the clock is a zone that was named, so that the offsets as written don't count.
  bool has_zone = false;
  /// Whether the values are written with a percent sign.
  bool are_percentages = false;
  std::vector<std::string> notes;
};

CountEntries read_count_entries(const CountsSource& source);
CountEntries read_count_entries(const CountsSource& source, const Table& table,
                                const CountsLayout& layout);

/// Locates the places and arranges the entries by slot. Only the notes are left in `table`.
PublishedCounts settle_entries(CountEntries& table, const CountsSource& source);

}  // namespace ashtrace::detail
