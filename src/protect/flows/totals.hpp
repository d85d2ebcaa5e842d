#pragma once

#include <vector>

#include "ashtrace/model/places.hpp"
#include "ashtrace/protect/flows/spread.hpp"
#include "ashtrace/protect/table/matrix.hpp"

namespace ashtrace {

/// Each pair's flow over a whole period, as it was measured.
struct NoisyTotals {
  /// With a row for each origin.
  Matrix seen;
  double noise_variance = 0;
  /// If not, nobody goes from a place to itself.
  bool has_loops = false;
  /// A flow's variance by chance is at least this times its mean, as people repeat their moves.
  double repeats = 1;
};

/// Denoises the mean of a pair's two directions by a gravity model, and their difference by which
/// places send more than they get. The result goes origin by origin.
std::vector<Belief> estimate_totals(const NoisyTotals& totals, const Places& places);

}  // namespace ashtrace
