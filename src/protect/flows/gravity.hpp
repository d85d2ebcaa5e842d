#pragma once

#include "ashtrace/model/places.hpp"
#include "ashtrace/protect/flows/spread.hpp"
#include "ashtrace/protect/table/matrix.hpp"

namespace ashtrace {

/// A model of the flow between two places, as the mean of its two directions.
struct Gravity {
  /// Symmetric, with a row and a column for each place.
  Matrix expected;
  Spread spread;
  /// For each place, the variance of the logarithm of its fitted size.
  std::vector<double> doubts;
};

/// Fits the product of the two places' sizes and a decay with distance, of any shape and steeper
/// from some places than others, and then lets each flow lean towards those of its neighbours. With
/// no positions, there are sizes alone. `seen` is symmetric, with noise of `noise_variance` off the
/// diagonal and twice that on it. Without `has_loops`, the diagonal is known to be zero.
Gravity fit_gravity(const Matrix& seen, double noise_variance, const Places& places,
                    bool has_loops);

}  // namespace ashtrace
