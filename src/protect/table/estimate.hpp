#pragma once

#include <cstdint>
#include <vector>

#include "ashtrace/protect/table/measure.hpp"
#include "ashtrace/protect/table/patterns.hpp"

namespace ashtrace {

struct EstimatedCell {
  /// The likeliest middle value, which is 0 where the measurements say nothing.
  std::uint32_t count = 0;
  /// About 95% of the true counts are within this of their estimates.
  std::uint32_t margin = 0;
};

/// A count can't be negative, so a very uncertain one is more often under its mean than over it,
/// and the median errs least. This follows the median of a gamma distribution for such counts, and
/// leaves the others at their mean, so that totals hold.
EstimatedCell summarise(double mean, double variance);

/// Denoises a table: the patterns that its rows share, the spikes that stand clear of the noise,
/// and as much of the rest as the noise leaves. It never sees people's data, so it costs no budget.
/// Returns the cells row by row, in the columns' own order.
std::vector<EstimatedCell> estimate_table(const MeasuredTable& measured, const Levels& levels,
                                          const Neighbours& neighbours);

}  // namespace ashtrace
