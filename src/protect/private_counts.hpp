#pragma once

#include <vector>

#include "ashtrace/model/counts.hpp"
#include "ashtrace/model/published_counts.hpp"
#include "ashtrace/protect/table/estimate.hpp"

namespace ashtrace {

/// The instants [from, to) that a release covers.
struct Period {
  Seconds from = 0;
  Seconds to = 0;
};

/// Every slot that overlaps the period. Throws UsageError if there is none, or if with this many
/// places the table would have more than kMostPrivateCells.
Timeline slots_of(const Period& period, const Clock& clock, SlotLength length, std::size_t places);

/// The blocks of slots by which a table may be measured, from the clock and the calendar alone.
Levels calendar_levels(const Timeline& timeline);

/// The same few for each place, nearest first; no lists if there are too few, or some lack a
/// position.
Neighbours nearest_places(const Places& places);

/// Counts for every place and slot, with a row of the table for each place.
struct PrivateCounts {
  Places places;
  Timeline timeline;
  Levels levels;
  MeasuredTable measured;
  /// Place by place.
  std::vector<EstimatedCell> cells;

  const EstimatedCell& at(PlaceId place, SlotId slot) const {
    return cells[place * timeline.size() + slot];
  }

  /// The cells that aren't zero.
  PublishedCounts published() const;
};

/// Spends the meter's whole budget. The guarantee holds only if the traces' places and `timeline`
/// were fixed without looking at the data. Throws UsageError for more than kMostPrivateCells.
PrivateCounts private_counts(const Traces& traces, const Timeline& timeline, Gaps gaps,
                             Meter& meter);

}  // namespace ashtrace
