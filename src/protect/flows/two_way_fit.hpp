#pragma once

#include <algorithm>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/protect/flows/spread.hpp"
#include "ashtrace/protect/table/matrix.hpp"

namespace ashtrace {

/// Calls `visit(origin)` for each place, on all threads.
template <typename Visit>
void for_each_origin(std::size_t places, const Visit& visit) {
  parallel_ranges(places, [&](std::size_t begin, std::size_t end) {
    for (std::size_t from = begin; from < end; ++from) {
      visit(from);
    }
  });
}

/// The slope and the curvature of a log-likelihood along one parameter.
struct Pull {
  double slope = 0;
  double curvature = 0;

  void add(Pull other, double factor = 1) {
    slope += other.slope * factor;
    curvature += other.curvature * factor * factor;
  }

  /// Newton's step, for a parameter that is now `offset` from the mean of its prior.
  double step(double offset, double prior_variance) const {
    return std::clamp((slope - offset / prior_variance) / (curvature + 1 / prior_variance), -1.0,
                      1.0);
  }
};

/// The flow between each two places, as the mean of its two directions, and a model of it. Both
/// matrices are symmetric.
struct TwoWayFit {
  Matrix seen;
  /// Off the diagonal. On it there is twice as much.
  double noise_variance = 0;
  /// If not, the diagonal is known to be zero.
  bool has_loops = false;
  double least_per_count = 0;

  Matrix expected;
  Spread spread;
  /// For each place, the variance of the logarithm of its flows' expectations, from its own terms.
  std::vector<double> doubts;

  std::size_t places() const { return seen.rows; }

  double noise_at(std::size_t from, std::size_t to) const {
    return from == to ? 2 * noise_variance : noise_variance;
  }

  /// An outlier counts for no more than a few deviations, so that it bends the fit little.
  double residual_at(std::size_t from, std::size_t to) const {
    const double most = 6 * std::sqrt(noise_at(from, to) + spread.at(expected[from][to]));
    return std::clamp(seen[from][to] - expected[from][to], -most, most);
  }

  /// Along the logarithm of the flow's expectation, by quasi-likelihood.
  Pull pull_at(std::size_t from, std::size_t to) const {
    const double mean = expected[from][to];
    const double weight = mean / (noise_at(from, to) + spread.at(mean));
    return {weight * residual_at(from, to), weight * mean};
  }

  void refit_spread() {
    std::vector<SpreadFit> by_origin(places());
    for_each_origin(places(), [&](std::size_t from) {
      for (std::size_t to = 0; to < from + (has_loops ? 1 : 0); ++to) {
        const double residual = residual_at(from, to);
        by_origin[from].add(expected[from][to], residual * residual, noise_at(from, to));
      }
    });
    spread = SpreadFit::sum(by_origin).best({}, least_per_count);
  }
};

}  // namespace ashtrace
