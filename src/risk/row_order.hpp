#pragma once

#include <cstdint>

#include "ashtrace/model/trips.hpp"

namespace ashtrace {

/// What the order of a release's rows may give back of what was taken out of them.
enum class OrderLeak {
  /// They are sorted by their values, or seem shuffled, or hide nothing that an order could show.
  kNoSign,
  /// Their times are coarse, and they run by time with no rule for those of one slot. The true
  /// times and a shuffle within each slot look the same.
  kTimes,
  /// They have no IDs, and far too many start where the one before ended.
  kRiders,
  /// They are a table's, and are ranked by counts that it hides.
  kCounts,
};

/// `trips` are in the order of the file, and the rows of traces are trips with no end. `groups` is
/// the number of distinct trips, which matters only if they have no riders.
OrderLeak find_order_leak(const Trips& trips, std::uint64_t groups);

}  // namespace ashtrace
