#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <vector>

#include "ashtrace/base/random.hpp"

namespace ashtrace {

/// Draws indices in proportion to their weights, of which one at least must be positive.
class WeightedChoice {
 public:
  explicit WeightedChoice(std::vector<double> weights) : totals_(std::move(weights)) {
    std::partial_sum(totals_.begin(), totals_.end(), totals_.begin());
  }
  WeightedChoice(std::initializer_list<double> weights)
      : WeightedChoice(std::vector<double>(weights)) {}

  std::uint32_t draw(SeededRandom& random) const {
    const double point = random.uniform() * totals_.back();
    return static_cast<std::uint32_t>(std::upper_bound(totals_.begin(), totals_.end() - 1, point) -
                                      totals_.begin());
  }

 private:
  std::vector<double> totals_;
};

}  // namespace ashtrace
