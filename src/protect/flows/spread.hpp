#pragma once

#include <array>
#include <span>

namespace ashtrace {

/// What is believed of one value.
struct Belief {
  double mean = 0;
  double variance = 0;
};

/// How far true counts lie from what a model expects: by chance, which is more than a Poisson's as
/// people repeat their moves, and by the model's own error.
struct Spread {
  double per_count = 2;
  double per_square = 0.1;

  double at(double expected) const { return expected * (per_count + expected * per_square); }
};

/// Learns a Spread from residuals that also hold noise.
class SpreadFit {
 public:
  void add(double expected, double squared_residual, double noise_variance);
  static SpreadFit sum(std::span<const SpreadFit> parts);

  /// The likeliest, which is near `usual` where the noise hides it.
  Spread best(Spread usual, double least_per_count) const;

 private:
  /// Sums over the values of about one size.
  struct Bin {
    double values = 0;
    double expected = 0;
    double expected_squares = 0;
    double squared_residuals = 0;
    double noise_variances = 0;
  };

  std::array<Bin, 32> bins_;
};

/// The posterior of a count that is seen through Gaussian noise. Its prior is lognormal, but for a
/// small chance of being anything at all, as where a railway joins two far places.
Belief believe(Belief prior, Belief seen);

/// The same for a value of either sign, with a normal prior that gives way to a clear outlier.
Belief believe_signed(Belief prior, Belief seen);

}  // namespace ashtrace
