#include "ashtrace/protect/flows/totals.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/protect/flows/gravity.hpp"
#include "ashtrace/protect/flows/leanings.hpp"
#include "ashtrace/protect/private_counts.hpp"

namespace ashtrace {
namespace {

/// Under heavy noise, places that the noise has raised are fitted, and those that it has lowered
/// stop at zero, so the model comes to expect more than was measured.
void hold_to_total(TwoWayFit& fit) {
  double seen = 0;
  double expected = 0;
  double variance = 0;
  for (std::size_t from = 0; from < fit.places(); ++from) {
    for (std::size_t to = 0; to < from; ++to) {
      seen += fit.seen[from][to];
      expected += fit.expected[from][to];
      variance += fit.noise_variance + fit.spread.at(fit.expected[from][to]);
    }
  }
  if (const double most = std::max(seen, 0.0) + 0.3 * std::sqrt(variance); expected > most) {
    std::ranges::for_each(fit.expected.values, [&](double& flow) { flow *= most / expected; });
    fit.refit_spread();
  }
}

TwoWayFit fit_two_way(const NoisyTotals& totals, const Places& places) {
  const Matrix& seen = totals.seen;
  const std::size_t count = seen.rows;
  TwoWayFit fit{Matrix(count, count), totals.noise_variance / 2, totals.has_loops,
                totals.repeats / 2};
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      fit.seen[from][to] = (seen[from][to] + seen[to][from]) / 2;
    }
  });
  fit_gravity(fit, places);
  add_affinities(fit);
  if (const Neighbours neighbours = nearest_places(places); neighbours.size() > 0) {
    lean_on_neighbours(fit, neighbours);
  }
  hold_to_total(fit);
  return fit;
}

Belief prior_at(const TwoWayFit& fit, std::size_t from, std::size_t to, double expected,
                Spread spread) {
  return {expected,
          spread.at(expected) + (fit.doubts[from] + fit.doubts[to]) * expected * expected};
}

std::vector<Belief> estimate_two_way(const TwoWayFit& fit) {
  const std::size_t count = fit.places();
  std::vector<Belief> beliefs(count * count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      beliefs[from * count + to] =
          believe(prior_at(fit, from, to, fit.expected[from][to], fit.spread),
                  {fit.seen[from][to], fit.noise_at(from, to)});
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

  /// From -1, where all of the pair's flow is expected to go the other way, to 1.
  double lean_at(std::size_t from, std::size_t to) const {
    return std::tanh(outflows_[from] - outflows_[to]);
  }

 private:
  static constexpr Spread kUsual{0.3, 0.01};

  double size_at(std::size_t from, std::size_t to) const {
    return two_way_[from * seen_.rows + to].mean;
  }
  double excess_at(std::size_t from, std::size_t to) const {
    return (seen_[from][to] - seen_[to][from]) / 2;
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
    outflow_variance_ = 0;
    for (std::size_t place = 0; place < seen_.rows; ++place) {
      outflow_variance_ += (outflows_[place] * outflows_[place] + doubts[place]) / seen_.rows;
    }
    spread_ = SpreadFit::sum(residuals).best(kUsual, 0.01);
  }

  const Matrix& seen_;
  double noise_variance_;
  const std::vector<Belief>& two_way_;
  std::vector<double> outflows_;
  double outflow_variance_ = 0.02;
  Spread spread_ = kUsual;
};

/// Best where people come back the way that they went.
std::vector<Belief> estimate_jointly(std::vector<Belief> two_way, const Imbalance& imbalance,
                                     std::size_t count) {
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      if (to != from) {
        const Belief excess = imbalance.at(from, to);
        two_way[from * count + to].mean += excess.mean;
        two_way[from * count + to].variance += excess.variance;
      }
    }
  });
  return two_way;
}

/// Best where one direction's flow says nothing of the other's beyond the model.
std::vector<Belief> estimate_apart(const NoisyTotals& totals, const TwoWayFit& fit,
                                   const Imbalance& imbalance) {
  const std::size_t count = fit.places();
  const auto expected_at = [&](std::size_t from, std::size_t to) {
    return fit.expected[from][to] * (1 + imbalance.lean_at(from, to));
  };
  std::vector<SpreadFit> residuals(count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      const double expected = expected_at(from, to);
      residuals[from].add(expected, std::pow(totals.seen[from][to] - expected, 2),
                          totals.noise_variance);
    }
  });
  const Spread spread = SpreadFit::sum(residuals).best({}, totals.repeats);
  std::vector<Belief> beliefs(count * count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      beliefs[from * count + to] = believe(prior_at(fit, from, to, expected_at(from, to), spread),
                                           {totals.seen[from][to], totals.noise_variance});
    }
  });
  return beliefs;
}

/// The blend with the least of Stein's unbiased estimate of risk. A posterior mean follows its own
/// measurement by its variance over that of the noise.
void blend(std::vector<Belief>& first, const std::vector<Belief>& second, const Matrix& seen) {
  double gain = 0;
  double distance = 1e-9;
  for (std::size_t pair = 0; pair < first.size(); ++pair) {
    const double change = second[pair].mean - first[pair].mean;
    gain += (seen.values[pair] - first[pair].mean) * change -
            (second[pair].variance - first[pair].variance);
    distance += change * change;
  }
  const double share = std::clamp(gain / distance, 0.0, 1.0);
  for (std::size_t pair = 0; pair < first.size(); ++pair) {
    first[pair] = {std::lerp(first[pair].mean, second[pair].mean, share),
                   std::lerp(first[pair].variance, second[pair].variance, share)};
  }
}

}  // namespace

std::vector<Belief> estimate_totals(const NoisyTotals& totals, const Places& places) {
  const TwoWayFit fit = fit_two_way(totals, places);
  const std::vector<Belief> two_way = estimate_two_way(fit);
  const Imbalance imbalance(totals.seen, totals.noise_variance, two_way);
  std::vector<Belief> beliefs = estimate_jointly(two_way, imbalance, places.size());
  blend(beliefs, estimate_apart(totals, fit, imbalance), totals.seen);
  return beliefs;
}

}  // namespace ashtrace
