#include "ashtrace/protect/flows/totals.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/protect/flows/gravity.hpp"

namespace ashtrace {
namespace {

template <typename Visit>
void for_each_origin(std::size_t places, const Visit& visit) {
  parallel_ranges(places, [&](std::size_t begin, std::size_t end) {
    for (std::size_t from = begin; from < end; ++from) {
      visit(from);
    }
  });
}

std::vector<Belief> estimate_two_way(const Matrix& seen, double noise_variance,
                                     const Places& places, bool has_loops) {
  const std::size_t count = seen.rows;
  Matrix two_way(count, count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      two_way[from][to] = (seen[from][to] + seen[to][from]) / 2;
    }
  });
  const Gravity gravity = fit_gravity(two_way, noise_variance / 2, places, has_loops);
  std::vector<Belief> beliefs(count * count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      const double expected = gravity.expected[from][to];
      const double doubt = gravity.doubts[from] + gravity.doubts[to];
      beliefs[from * count + to] =
          believe({expected, gravity.spread.at(expected) + doubt * expected * expected},
                  {two_way[from][to], from == to ? noise_variance : noise_variance / 2});
    }
  });
  return beliefs;
}

/// How much of a pair's flow goes one way beyond half, from how far each place is a source: next
/// to none over whole days of people who come home, and nearly all in a morning.
class Imbalance {
 public:
  Imbalance(const Matrix& seen, double noise_variance, const std::vector<Belief>& two_way)
      : seen_(seen), noise_variance_(noise_variance / 2), two_way_(two_way), outflows_(seen.rows) {
    for (int round = 0; round < 10; ++round) {
      refit();
    }
  }

  Belief at(std::size_t from, std::size_t to) const {
    const double size = size_at(from, to);
    const Belief excess = believe_signed({size * lean_at(from, to), spread_.at(size)},
                                         {excess_at(from, to), noise_variance_});
    return {std::clamp(excess.mean, -size, size), excess.variance};
  }

 private:
  static constexpr Spread kUsual{0.3, 0.01};

  double size_at(std::size_t from, std::size_t to) const {
    return two_way_[from * seen_.rows + to].mean;
  }
  double excess_at(std::size_t from, std::size_t to) const {
    return (seen_[from][to] - seen_[to][from]) / 2;
  }
  double lean_at(std::size_t from, std::size_t to) const {
    return std::tanh(outflows_[from] - outflows_[to]);
  }

  void refit() {
    std::vector<double> next(seen_.rows);
    std::vector<double> doubts(seen_.rows);
    std::vector<SpreadFit> residuals(seen_.rows);
    for_each_origin(seen_.rows, [&](std::size_t from) {
      double slope = -outflows_[from] / outflow_variance_;
      double curvature = 1 / outflow_variance_;
      for (std::size_t to = 0; to < seen_.rows; ++to) {
        if (to != from) {
          const double size = size_at(from, to);
          const double lean = lean_at(from, to);
          const double residual = excess_at(from, to) - size * lean;
          const double gain = size * (1 - lean * lean);
          const double variance = noise_variance_ + spread_.at(size);
          slope += gain * residual / variance;
          curvature += gain * gain / variance;
          residuals[from].add(size, residual * residual, noise_variance_);
        }
      }
      next[from] = outflows_[from] + 0.7 * std::clamp(slope / curvature, -1.0, 1.0);
      doubts[from] = 1 / curvature;
    });
    outflows_ = std::move(next);
    SpreadFit all;
    outflow_variance_ = 0;
    for (std::size_t place = 0; place < seen_.rows; ++place) {
      all.add(residuals[place]);
      outflow_variance_ += (outflows_[place] * outflows_[place] + doubts[place]) / seen_.rows;
    }
    spread_ = all.best(kUsual, 0.01);
  }

  const Matrix& seen_;
  double noise_variance_;
  const std::vector<Belief>& two_way_;
  std::vector<double> outflows_;
  double outflow_variance_ = 0.02;
  Spread spread_ = kUsual;
};

}  // namespace

std::vector<Belief> estimate_totals(const Matrix& seen, double noise_variance, const Places& places,
                                    bool has_loops) {
  const std::vector<Belief> two_way = estimate_two_way(seen, noise_variance, places, has_loops);
  const Imbalance imbalance(seen, noise_variance, two_way);
  std::vector<Belief> totals = two_way;
  for_each_origin(seen.rows, [&](std::size_t from) {
    for (std::size_t to = 0; to < seen.rows; ++to) {
      if (to != from) {
        const Belief excess = imbalance.at(from, to);
        totals[from * seen.rows + to].mean += excess.mean;
        totals[from * seen.rows + to].variance += excess.variance;
      }
    }
  });
  return totals;
}

}  // namespace ashtrace
