#include "ashtrace/protect/flows/leanings.hpp"

#include <numeric>
#include <optional>

#include "ashtrace/base/random.hpp"

namespace ashtrace {
namespace {

/// It multiplies a flow by exp(sign × the trait at one end × the trait at the other).
struct Affinity {
  double sign = 1;
  std::vector<double> traits;
};

/// The leading eigenvector of the residuals, if it is beyond the edge of Wigner's semicircle.
std::optional<Affinity> find_affinity(const TwoWayFit& fit) {
  const std::size_t count = fit.places();
  Matrix slopes(count, count);
  std::vector<double> weights(count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      const Pull pull = from == to ? Pull() : fit.pull_at(from, to);
      slopes[from][to] = pull.slope;
      weights[from] += pull.curvature;
    }
  });
  const double total = std::reduce(weights.begin(), weights.end());
  // Scaled so, the residuals of busy places and of quiet ones have about the same noise.
  std::vector<double> scales(count);
  std::vector<double> direction(count);
  SeededRandom random(0);
  for (std::size_t place = 0; place < count; ++place) {
    scales[place] = 1 / std::sqrt(weights[place] + 0.1 * total / count + 1e-9);
    direction[place] = random.normal();
  }
  double strength = 0;
  double sign = 1;
  for (int round = 0; round < 30; ++round) {
    std::vector<double> scaled(count);
    std::ranges::transform(direction, scales, scaled.begin(), std::multiplies());
    std::vector<double> next(count);
    for_each_origin(
        count, [&](std::size_t from) { next[from] = scales[from] * dot(slopes[from], scaled); });
    sign = dot(next, direction) < 0 ? -1 : 1;
    strength = std::sqrt(dot(next, next));
    std::ranges::transform(next, direction.begin(),
                           [&](double value) { return value / (strength + 1e-300); });
  }
  if (strength * strength * total < 4.4 * count) {
    return std::nullopt;
  }
  for (std::size_t place = 0; place < count; ++place) {
    const double trait = direction[place] * scales[place] * std::sqrt(strength * total / 2);
    direction[place] = std::clamp(trait, -1.0, 1.0);
  }
  return Affinity{sign, std::move(direction)};
}

/// By variational Bayes, which shrinks a trait that is faint. The places' sizes make way for it.
void fit_affinity(TwoWayFit& fit, Affinity affinity) {
  constexpr double kDamping = 0.6;
  const std::size_t count = fit.places();
  std::vector<double>& traits = affinity.traits;
  std::vector<double> applied(count);
  std::vector<double> growths(count);
  std::vector<double> doubts(count);
  const auto apply = [&] {
    for_each_origin(count, [&](std::size_t from) {
      for (std::size_t to = 0; to < count; ++to) {
        const double change = traits[from] * traits[to] - applied[from] * applied[to];
        fit.expected[from][to] *=
            from == to ? 1 : std::exp(affinity.sign * change + (growths[from] + growths[to]));
      }
    });
    applied = traits;
    fit.refit_spread();
  };
  apply();
  for (int round = 0; round < 8; ++round) {
    const double variance =
        (dot(traits, traits) + std::reduce(doubts.begin(), doubts.end())) / count + 1e-6;
    const std::vector<double> old_doubts = doubts;
    for_each_origin(count, [&](std::size_t from) {
      Pull size;
      Pull trait;
      double blur = 1 / variance;
      for (std::size_t to = 0; to < count; ++to) {
        const Pull pull = from == to ? Pull() : fit.pull_at(from, to);
        size.add(pull);
        trait.add(pull, affinity.sign * applied[to]);
        blur += pull.curvature * old_doubts[to];
      }
      traits[from] += kDamping * trait.step(applied[from], 1 / blur);
      growths[from] = kDamping / 2 * size.step(0, 0.02);
      doubts[from] = 1 / (trait.curvature + blur);
    });
    apply();
  }
  add_scaled(fit.doubts, dot(traits, traits) / count, doubts);
}

/// For each flow, the pulls of the flows to the same place from its origin's neighbours.
template <typename PullAt>
std::vector<Pull> gather(const Neighbours& neighbours, const PullAt& pull_of) {
  const std::size_t count = neighbours.size();
  std::vector<Pull> sums(count * count);
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t rank = 0; rank < neighbours[from].size(); ++rank) {
      const double weight = 1 / (1 + 0.3 * rank);
      for (std::size_t to = 0; to < count; ++to) {
        const Pull pull = pull_of(neighbours[from][rank], to);
        sums[from * count + to].add({weight * pull.slope, weight * pull.curvature});
      }
    }
  });
  return sums;
}

}  // namespace

void add_affinities(TwoWayFit& fit) {
  // Each takes a value for each place, which a small table can't spare.
  for (std::size_t left = std::min<std::size_t>(fit.places() / 8, 8); left > 0; --left) {
    std::optional<Affinity> affinity = find_affinity(fit);
    if (!affinity) {
      return;
    }
    fit_affinity(fit, std::move(*affinity));
  }
}

void lean_on_neighbours(TwoWayFit& fit, const Neighbours& neighbours) {
  // Two hints for each flow: how those fare that share one end and are near the other, and those
  // that are near both ends. Regression says how far each is to be followed.
  const std::size_t count = fit.places();
  const auto one_near = gather(neighbours, [&](std::size_t from, std::size_t to) {
    return from == to ? Pull() : fit.pull_at(from, to);
  });
  const auto both_near = gather(
      neighbours, [&](std::size_t from, std::size_t to) { return one_near[to * count + from]; });
  const auto hints_at = [&](std::size_t from, std::size_t to) {
    Pull one = one_near[from * count + to];
    one.add(one_near[to * count + from]);
    Pull both = both_near[from * count + to];
    if (const auto near = neighbours[from];
        std::ranges::count(near, to) > 0 && std::ranges::count(neighbours[to], from) > 0) {
      // The way back is among them, and is the same measurement.
      both = {};
    }
    return std::pair(one.step(0, 1.0 / 6), both.step(0, 0.1));
  };
  Pull first{0, 1};
  Pull second{0, 1};
  double shared = 0;
  for (std::size_t from = 0; from < count; ++from) {
    for (std::size_t to = 0; to < from; ++to) {
      const auto [one, both] = hints_at(from, to);
      const Pull pull = fit.pull_at(from, to);
      first.add(pull, one);
      second.add(pull, both);
      shared += pull.curvature * one * both;
    }
  }
  const double determinant = first.curvature * second.curvature - shared * shared;
  const double by_one = (first.slope * second.curvature - second.slope * shared) / determinant;
  const double by_both = (second.slope * first.curvature - first.slope * shared) / determinant;
  for (std::size_t from = 0; from < count; ++from) {
    for (std::size_t to = 0; to < from; ++to) {
      const auto [one, both] = hints_at(from, to);
      fit.expected[from][to] *= std::exp(by_one * one + by_both * both);
      fit.expected[to][from] = fit.expected[from][to];
    }
  }
  fit.refit_spread();
}

}  // namespace ashtrace
