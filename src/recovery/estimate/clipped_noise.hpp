#pragma once

#include <optional>

#include "ashtrace/model/published_counts.hpp"

namespace ashtrace::estimate {

/// Noise whose negative results were published as zero.
struct ClippedNoise {
  double deviation = 0;
  /// How far under zero a cell that shows zero was, on average.
  double shortfall = 0;
};

/// Knows such noise by the empty places: people leave those empty for long, whereas noise soon
/// brings a count, which is gone again as soon, and moves the totals accordingly. Where few are
/// empty, it is known by the others, unless the table `is_rounded`, which would look the same.
std::optional<ClippedNoise> find_clipped_noise(const PublishedCounts& table, bool is_rounded);

/// The table with each zero at its expected value before clipping, so that sums are unbiased. For
/// Laplace noise, that value doesn't depend on the true count.
PublishedCounts unclipped(const PublishedCounts& table, const ClippedNoise& noise);

}  // namespace ashtrace::estimate
