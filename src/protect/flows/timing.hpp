#pragma once

#include <vector>

#include "ashtrace/protect/flows/spread.hpp"
#include "ashtrace/protect/table/estimate.hpp"

namespace ashtrace {

/// Pair by pair, in the columns' own order.
struct EstimatedFlows {
  std::vector<EstimatedCell> cells;
  /// Beside `cells`. Their counts are medians, whose sum falls short; these are for adding up.
  std::vector<float> means;
};

/// Shares each pair's total among the slots: by when people leave its origin and set out for its
/// destination, and then, level by level, by as much of its own sums as the noise leaves. `ends`
/// has a row of departures for each place and then one of arrivals; with one slot it is empty.
EstimatedFlows estimate_timing(const std::vector<Belief>& totals, const NoisyTable& pairs,
                               const std::vector<EstimatedCell>& ends, std::size_t places);

}  // namespace ashtrace
