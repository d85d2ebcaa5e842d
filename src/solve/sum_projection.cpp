#include "ashtrace/solve/sum_projection.hpp"

#include <algorithm>
#include <cmath>

namespace ashtrace {

double shortfall(const KnownSums& sums, std::size_t sum, std::span<const double> values) {
  double total = 0;
  for (const std::uint32_t term : sums.terms[sum]) {
    total += values[term];
  }
  const auto [low, high] = sums.ranges[sum];
  return std::clamp(total, static_cast<double>(low), static_cast<double>(high)) - total;
}

bool project_onto_sums(const KnownSums& sums, std::span<const Range> bounds,
                       std::span<double> values, int most_sweeps) {
  constexpr double kMet = 1e-9;
  // At first, unknowns with little room take a smaller share, which keeps them off their bounds.
  constexpr int kGentleSweeps = 100;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    double worst = 0;
    const double near = sweep < kGentleSweeps ? 1 : kMet;
    for (std::size_t sum = 0; sum < sums.ranges.size(); ++sum) {
      const double need = shortfall(sums, sum, values);
      worst = std::max(worst, std::abs(need));
      const auto room = [&](std::uint32_t term) {
        return need > 0 ? static_cast<double>(bounds[term].high) - values[term]
                        : values[term] - static_cast<double>(bounds[term].low);
      };
      double weights = kMet * kMet;
      for (const std::uint32_t term : sums.terms[sum]) {
        weights += std::min(room(term), near);
      }
      const double share = std::abs(need) / weights;
      for (const std::uint32_t term : sums.terms[sum]) {
        const double own = room(term);
        values[term] += std::copysign(std::min(own, share * std::min(own, near)), need);
      }
    }
    if (worst < kMet) {
      return true;
    }
  }
  return false;
}

}  // namespace ashtrace
