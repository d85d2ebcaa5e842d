#include "ashtrace/protect/flows/gravity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/geo/distance.hpp"
#include "ashtrace/protect/private_counts.hpp"

namespace ashtrace {
namespace {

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

/// The decay is linear between knots, which are evenly spaced in the standard score of the
/// logarithm of distance.
constexpr std::size_t kKnots = 13;
constexpr double kNearestKnot = -4;
constexpr double kKnotSpacing = 0.5;

struct Between {
  std::size_t knot;
  double beyond;

  explicit Between(double remoteness) {
    const double at = std::clamp((remoteness - kNearestKnot) / kKnotSpacing, 0.0, kKnots - 1.001);
    knot = static_cast<std::size_t>(at);
    beyond = at - knot;
  }
};

/// The standard score of the logarithm of each distance; 0 on the diagonal, and with no positions.
Matrix remoteness_of(const Places& places) {
  const std::size_t count = places.size();
  Matrix scores(count, count);
  if (count < 3 || !places.are_all_located()) {
    return scores;
  }
  const std::vector<SpacePoint> points = to_space(places);
  parallel_ranges(count, [&](std::size_t begin, std::size_t end) {
    for (std::size_t from = begin; from < end; ++from) {
      for (std::size_t to = 0; to < count; ++to) {
        constexpr double kAsGoodAsThereM = 30;
        scores[from][to] =
            std::log1p(distance_m(points[from], points[to], places.frame) / kAsGoodAsThereM);
      }
    }
  });
  const double pairs = count * (count - 1.0);
  const double mean = std::reduce(scores.values.begin(), scores.values.end()) / pairs;
  const double deviation =
      std::sqrt(std::max(dot(scores.values, scores.values) / pairs - mean * mean, 1e-6));
  for (std::size_t i = 0; i < scores.values.size(); ++i) {
    scores.values[i] = i % (count + 1) == 0 ? 0 : (scores.values[i] - mean) / deviation;
  }
  return scores;
}

class GravityFit {
 public:
  GravityFit(const Matrix& seen, double noise_variance, const Places& places, bool has_loops)
      : seen_(seen),
        noise_variance_(noise_variance),
        has_loops_(has_loops),
        remoteness_(remoteness_of(places)),
        sizes_(seen.rows),
        steepness_(seen.rows),
        model_{Matrix(seen.rows, seen.rows), {}, std::vector<double>(seen.rows)} {
    const double mean = std::reduce(seen.values.begin(), seen.values.end()) / seen.values.size();
    level_ = std::log(std::max(mean, 0.3 * std::sqrt(noise_variance) / seen.rows));
  }

  Gravity run(const Neighbours& neighbours) && {
    constexpr int kRounds = 14;
    for (int round = 0; round < kRounds; ++round) {
      fit_places(pull_by_place(), round);
      fit_decay(pull_by_place(), round);
    }
    fit_spread(pull_by_place());
    if (neighbours.size() > 0) {
      lean_on(neighbours);
    }
    return std::move(model_);
  }

 private:
  /// Over the flows of one place.
  struct Pulls {
    Pull size;
    Pull steepness;
    Pull loop;
    std::array<Pull, kKnots> knots;
    SpreadFit residuals;
  };

  static constexpr double kSteepnessVariance = 0.04;

  double log_expected(std::size_t from, std::size_t to) const {
    const double by_size = level_ + sizes_[from] + sizes_[to];
    if (from == to) {
      return by_size + loop_;
    }
    const double remoteness = remoteness_[from][to];
    const Between at(remoteness);
    return by_size + (steepness_[from] + steepness_[to] + decay_) * remoteness +
           std::lerp(knots_[at.knot], knots_[at.knot + 1], at.beyond);
  }

  double noise_at(std::size_t from, std::size_t to) const {
    return from == to ? 2 * noise_variance_ : noise_variance_;
  }

  /// An outlier counts for no more than a few deviations, so that it bends the fit little.
  double residual_at(std::size_t from, std::size_t to) const {
    const double expected = model_.expected[from][to];
    const double most = 6 * std::sqrt(noise_at(from, to) + model_.spread.at(expected));
    return std::clamp(seen_[from][to] - expected, -most, most);
  }

  /// Along the logarithm of the flow's expectation, by quasi-likelihood.
  Pull pull_at(std::size_t from, std::size_t to) const {
    const double expected = model_.expected[from][to];
    const double weight = expected / (noise_at(from, to) + model_.spread.at(expected));
    return {weight * residual_at(from, to), weight * expected};
  }

  void note_residual(std::size_t from, std::size_t to, SpreadFit& residuals) const {
    if (to > from || (to == from && has_loops_)) {
      const double residual = residual_at(from, to);
      residuals.add(model_.expected[from][to], residual * residual, noise_at(from, to));
    }
  }

  /// Brings the expectations up to date, too.
  std::vector<Pulls> pull_by_place() {
    std::vector<Pulls> all(seen_.rows);
    parallel_ranges(all.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t from = begin; from < end; ++from) {
        Pulls& own = all[from];
        for (std::size_t to = 0; to < all.size(); ++to) {
          model_.expected[from][to] =
              from == to && !has_loops_ ? 0 : std::exp(std::min(log_expected(from, to), 25.0));
          const Pull pull = pull_at(from, to);
          note_residual(from, to, own.residuals);
          own.size.add(pull);
          if (from == to) {
            own.loop = pull;
            continue;
          }
          own.steepness.add(pull, remoteness_[from][to]);
          const Between at(remoteness_[from][to]);
          // Neighbouring knots move together, so each answers for its share of the curvature.
          own.knots[at.knot].add({pull.slope * (1 - at.beyond), pull.curvature * (1 - at.beyond)});
          own.knots[at.knot + 1].add({pull.slope * at.beyond, pull.curvature * at.beyond});
        }
      }
    });
    return all;
  }

  void fit_spread(const std::vector<Pulls>& pulls) {
    SpreadFit residuals;
    for (const Pulls& own : pulls) {
      residuals.add(own.residuals);
    }
    // A Poisson count in each direction has this variance in their mean.
    model_.spread = residuals.best({}, 0.5);
  }

  void fit_places(const std::vector<Pulls>& pulls, int round) {
    // Both ends of a flow move at once.
    constexpr double kDamping = 0.6;
    const bool is_for_steepness = round > 3 && round % 3 == 2;
    double squares = 1;
    for (std::size_t place = 0; place < pulls.size(); ++place) {
      const Pulls& own = pulls[place];
      if (is_for_steepness) {
        steepness_[place] += kDamping * own.steepness.step(steepness_[place], kSteepnessVariance);
      } else {
        sizes_[place] += kDamping * own.size.step(sizes_[place], size_variance_);
      }
      model_.doubts[place] = 1 / (own.size.curvature + 1 / size_variance_);
      squares += sizes_[place] * sizes_[place] + model_.doubts[place];
    }
    size_variance_ = std::max(squares / (pulls.size() + 1), 0.5);
    const double mean = std::reduce(sizes_.begin(), sizes_.end()) / sizes_.size();
    std::ranges::for_each(sizes_, [&](double& size) { size -= mean; });
    level_ += 2 * mean;
  }

  void fit_decay(const std::vector<Pulls>& pulls, int round) {
    Pulls total;
    for (const Pulls& own : pulls) {
      total.size.add(own.size);
      total.steepness.add(own.steepness);
      total.loop.add(own.loop);
      for (std::size_t knot = 0; knot < kKnots; ++knot) {
        total.knots[knot].add(own.knots[knot]);
      }
    }
    // A power of distance comes first, and the knots bend it only as far as the data asks.
    if (round < 6 && round % 2 == 0) {
      decay_ += total.steepness.step(decay_ - kUsualDecay, 0.25);
    } else if (round < 6 || round % 4 == 0) {
      level_ += total.size.step(0, 100);
    } else {
      for (std::size_t knot = 0; knot < kKnots; ++knot) {
        knots_[knot] += total.knots[knot].step(knots_[knot], 0.25);
      }
    }
    loop_ += total.loop.step(loop_, 16);
    fit_spread(pulls);
  }

  /// For each flow, the pulls of the flows to the same place from its origin's neighbours.
  template <typename PullAt>
  static std::vector<Pull> gather(const Neighbours& neighbours, const PullAt& pull_of) {
    const std::size_t count = neighbours.size();
    std::vector<Pull> sums(count * count);
    parallel_ranges(count, [&](std::size_t begin, std::size_t end) {
      for (std::size_t from = begin; from < end; ++from) {
        for (std::size_t rank = 0; rank < neighbours[from].size(); ++rank) {
          const double weight = 1 / (1 + 0.3 * rank);
          for (std::size_t to = 0; to < count; ++to) {
            const Pull pull = pull_of(neighbours[from][rank], to);
            sums[from * count + to].add({weight * pull.slope, weight * pull.curvature});
          }
        }
      }
    });
    return sums;
  }

  /// Two hints for each flow: how those fare that share one end and are near the other, and those
  /// that are near both ends. Regression says how far each is to be followed.
  void lean_on(const Neighbours& neighbours) {
    const std::size_t count = seen_.rows;
    const auto one_near = gather(neighbours, [&](std::size_t from, std::size_t to) {
      return from == to ? Pull() : pull_at(from, to);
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
        const Pull pull = pull_at(from, to);
        first.add(pull, one);
        second.add(pull, both);
        shared += pull.curvature * one * both;
      }
    }
    const double determinant = first.curvature * second.curvature - shared * shared;
    const double by_one = (first.slope * second.curvature - second.slope * shared) / determinant;
    const double by_both = (second.slope * first.curvature - first.slope * shared) / determinant;
    SpreadFit residuals;
    for (std::size_t from = 0; from < count; ++from) {
      for (std::size_t to = 0; to < from; ++to) {
        const auto [one, both] = hints_at(from, to);
        model_.expected[from][to] *= std::exp(by_one * one + by_both * both);
        model_.expected[to][from] = model_.expected[from][to];
        note_residual(to, from, residuals);
      }
      note_residual(from, from, residuals);
    }
    model_.spread = residuals.best({}, 0.5);
  }

  static constexpr double kUsualDecay = -0.7;

  const Matrix& seen_;
  double noise_variance_;
  bool has_loops_;
  Matrix remoteness_;

  // The terms of the logarithm of a flow.
  double level_ = 0;
  double loop_ = 0;
  double decay_ = kUsualDecay;
  std::array<double, kKnots> knots_{};
  std::vector<double> sizes_;
  std::vector<double> steepness_;

  double size_variance_ = 2;
  Gravity model_;
};

}  // namespace

Gravity fit_gravity(const Matrix& seen, double noise_variance, const Places& places,
                    bool has_loops) {
  return GravityFit(seen, noise_variance, places, has_loops).run(nearest_places(places));
}

}  // namespace ashtrace
