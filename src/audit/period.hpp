#pragma once

#include <cstdint>
#include <optional>

#include "ashtrace/model/traces.hpp"

namespace ashtrace {

/// The days, [from, to), that a costly attack is kept to.
struct DayRun {
  Seconds from;
  Seconds to;
  std::size_t days;
};

/// The busiest run of days, at least `fewest_days`, in which tracks x slots stays under about
/// `most_points`; nothing if that is all of them. Days are given up and never people, as accuracy
/// can rise with the number of people, so that a sample would understate it.
std::optional<DayRun> affordable_period(const Traces& traces, std::uint64_t tracks,
                                        std::uint64_t most_points, std::size_t fewest_days);

/// The rows in the period, without those who have none. Places keep their numbers. Amounts and
/// known columns are dropped.
Records select_period(const Records& records, const std::optional<DayRun>& period);

}  // namespace ashtrace
