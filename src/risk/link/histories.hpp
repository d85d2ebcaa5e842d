#pragma once

#include <cstdint>
#include <vector>

#include "ashtrace/risk/link/sites.hpp"

namespace ashtrace::linking {

/// A person at a site. A row that gives a set of places has a stop for each.
struct Stop {
  /// On the wall, rounded down to the step that both data sets keep.
  std::uint32_t time;
  SiteId site;
  /// How much likelier the person's previous stop made this one than it is for just anyone.
  float expected = 1;
  /// The size of the set.
  std::uint16_t among = 1;
  /// 0 for none, else a class that grows with the amount's logarithm.
  std::uint8_t amount = 0;
  /// 0 for none, else a hash of the exact amount.
  std::uint8_t amount_tag = 0;
};

inline constexpr int kAmountClasses = 24;

/// For each person, distinct stops in order of time and site. A person may have none.
using Histories = Groups<Stop>;

/// How finely the times of the two data sets can be compared.
struct Timing {
  /// The coarser of the steps of which all of one data set's times are multiples.
  Seconds step = 1;
  /// The length of the times of day that habits are kept by.
  Seconds slot = kHour;

  /// Weekends have times of day of their own, which follow those of working days.
  std::size_t slots() const { return 2 * slots_a_day(); }
  std::uint32_t slot_of(std::uint32_t time) const {
    const bool is_weekend = (time / kDay + 3) % 7 >= 5;
    return time_of_day(time) + (is_weekend ? slots_a_day() : 0);
  }

  std::uint32_t slots_a_day() const {
    return static_cast<std::uint32_t>(kDay + slot - 1) / static_cast<std::uint32_t>(slot);
  }
  std::uint32_t time_of_day(std::uint32_t time) const {
    return time % static_cast<std::uint32_t>(kDay) / static_cast<std::uint32_t>(slot);
  }
};

struct BothHistories {
  Histories released;
  Histories reference;
  Timing timing;
};

/// People are taken in the given orders.
BothHistories to_histories(const Records& released, std::span<const PersonId> released_order,
                           const Records& reference, std::span<const PersonId> reference_order,
                           const SiteMap& map);

/// From the first stop to the last, inclusive.
struct Span {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;

  Seconds length() const { return Seconds{last} - first; }
};

Span span_of(std::span<const Stop> stops);

/// All but the earliest and the latest hundredth of the stops, so that a stray time counts little.
Span usual_span(const Histories& histories);

/// A guest and a host who are taken for one person.
struct Pair {
  PersonId guest;
  PersonId host;
};

/// A data set cut in two by time: a linking problem whose answer is known.
struct Rehearsal {
  /// Everyone's stops outside their held-out time.
  Histories hosts;
  /// The held-out stops of some of the people who have stops on both sides.
  Histories guests;
  std::vector<PersonId> host_of_guest;
};

/// Holds out the later half of the time or, if it is under half, one window of `window` seconds
/// for each person. `window` may be 0.
Rehearsal hold_out(const Histories& histories, Seconds window, std::size_t most_guests);

/// The median of `times`, which it reorders, moved to the nearest midnight if that leaves a quarter
/// of them on each side. Some times are before it unless all are equal.
Seconds middle_cut(std::vector<std::uint32_t>& times, Seconds offset = 0);

}  // namespace ashtrace::linking
