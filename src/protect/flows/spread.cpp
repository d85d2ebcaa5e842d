#include "ashtrace/protect/flows/spread.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace ashtrace {
namespace {

double square(double value) { return value * value; }

Belief combine(Belief prior, Belief seen) {
  const double kept = prior.variance / (prior.variance + seen.variance);
  return {prior.mean + kept * (seen.mean - prior.mean), kept * seen.variance};
}

/// A lognormal is taken as Gaussian slices, this many deviations apart.
constexpr int kSlices = 9;
constexpr double kSliceWidth = 0.75;

const std::array<double, kSlices> kSliceWeights = [] {
  std::array<double, kSlices> weights{};
  for (int slice = 0; slice < kSlices; ++slice) {
    weights[slice] = kSliceWidth *
                     std::exp(-square((slice - (kSlices - 1) / 2.0) * kSliceWidth) / 2) /
                     std::sqrt(2 * std::numbers::pi);
  }
  return weights;
}();

}  // namespace

void SpreadFit::add(double expected, double squared_residual, double noise_variance) {
  const int octave = std::ilogb(std::max(expected, 1.0 / 64)) + 6;
  Bin& bin = bins_[std::min<std::size_t>(octave, bins_.size() - 1)];
  bin.values += 1;
  bin.expected += expected;
  bin.expected_squares += square(expected);
  bin.squared_residuals += squared_residual;
  bin.noise_variances += noise_variance;
}

SpreadFit SpreadFit::sum(std::span<const SpreadFit> parts) {
  SpreadFit all;
  for (const SpreadFit& part : parts) {
    for (std::size_t i = 0; i < all.bins_.size(); ++i) {
      all.bins_[i].values += part.bins_[i].values;
      all.bins_[i].expected += part.bins_[i].expected;
      all.bins_[i].expected_squares += part.bins_[i].expected_squares;
      all.bins_[i].squared_residuals += part.bins_[i].squared_residuals;
      all.bins_[i].noise_variances += part.bins_[i].noise_variances;
    }
  }
  return all;
}

Spread SpreadFit::best(Spread usual, double least_per_count) const {
  const auto cost_of = [&](Spread spread) {
    double cost = square(std::log(spread.per_count / usual.per_count)) +
                  square(std::log(spread.per_square / usual.per_square));
    for (const Bin& bin : bins_) {
      if (bin.values > 0) {
        const double variances = bin.noise_variances + spread.per_count * bin.expected +
                                 spread.per_square * bin.expected_squares;
        cost += bin.values * (std::log(variances) + bin.squared_residuals / variances);
      }
    }
    return cost;
  };
  Spread best = usual;
  double least = std::numeric_limits<double>::infinity();
  for (int by_count = 0; by_count < 20; ++by_count) {
    for (int by_square = 0; by_square < 28; ++by_square) {
      const Spread spread{least_per_count * std::pow(1.5, by_count),
                          0.0005 * std::pow(1.45, by_square)};
      if (const double cost = cost_of(spread); cost < least) {
        least = cost;
        best = spread;
      }
    }
  }
  return best;
}

Belief believe(Belief prior, Belief seen) {
  if (prior.mean <= 0) {
    return {};
  }
  // Under much noise, the shape of the prior hardly matters.
  if (prior.variance < 0.02 * seen.variance && square(seen.mean - prior.mean) < 6 * seen.variance) {
    const Belief linear = combine(prior, seen);
    return {std::max(linear.mean, prior.mean / 2), linear.variance};
  }
  double weights = 0;
  double means = 0;
  double squares = 0;
  const auto add = [&](double weight, Belief part) {
    weights += weight;
    means += weight * std::max(part.mean, 0.0);
    squares += weight * (square(std::max(part.mean, 0.0)) + part.variance);
  };

  const double width = kSliceWidth * std::sqrt(std::log1p(prior.variance / square(prior.mean)));
  const double ratio = std::exp(width);
  double middle = 1;
  double mean_of_slices = 0;
  for (const double weight : kSliceWeights) {
    mean_of_slices += weight * middle;
    middle *= ratio;
  }
  middle = prior.mean / mean_of_slices;
  for (const double weight : kSliceWeights) {
    const Belief slice{middle, square(middle * std::min(width / 2, 0.6))};
    const double variance = slice.variance + seen.variance;
    add(weight * std::exp(-square(seen.mean - middle) / (2 * variance)) /
            std::sqrt(2 * std::numbers::pi * variance),
        combine(slice, seen));
    middle *= ratio;
  }
  // A power law's tail, which is flat on the scale of the noise where it counts.
  constexpr double kOutliers = 0.01;
  const double scale = prior.mean + 1;
  const double clear_of_noise = seen.mean > 2 * std::sqrt(seen.variance) ? 1 : 1e-9;
  add(clear_of_noise * kOutliers * scale / square(scale + std::abs(seen.mean)), seen);

  const double mean = means / weights;
  return {mean, std::max(squares / weights - square(mean), 0.0)};
}

Belief believe_signed(Belief prior, Belief seen) {
  constexpr double kClearOfNoise = 16;
  const double unexplained = square(seen.mean - prior.mean) - kClearOfNoise * seen.variance;
  if (unexplained > kClearOfNoise * prior.variance) {
    prior.variance = unexplained + kClearOfNoise * seen.variance;
  }
  return combine(prior, seen);
}

}  // namespace ashtrace
