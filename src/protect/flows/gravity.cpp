#include "ashtrace/protect/flows/gravity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/geo/distance.hpp"

namespace ashtrace {
namespace {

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
  for_each_origin(count, [&](std::size_t from) {
    for (std::size_t to = 0; to < count; ++to) {
      constexpr double kAsGoodAsThereM = 30;
      scores[from][to] =
          std::log1p(distance_m(points[from], points[to], places.frame) / kAsGoodAsThereM);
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
  GravityFit(TwoWayFit& fit, const Places& places)
      : fit_(fit),
        remoteness_(remoteness_of(places)),
        sizes_(places.size()),
        steepness_(places.size()) {
    fit.expected = Matrix(fit.places(), fit.places());
    fit.doubts.resize(fit.places());
    const std::vector<double>& seen = fit.seen.values;
    const double mean = std::reduce(seen.begin(), seen.end()) / seen.size();
    level_ = std::log(std::max(mean, 0.3 * std::sqrt(fit.noise_variance) / fit.places()));
  }

  void run() {
    constexpr int kRounds = 14;
    for (int round = 0; round < kRounds; ++round) {
      fit_places(pull_by_place(), round);
      const std::vector<Pulls> pulls = pull_by_place();
      fit_.refit_spread();
      fit_decay(pulls, round);
    }
    pull_by_place();
    fit_.refit_spread();
  }

 private:
  /// Over the flows of one place.
  struct Pulls {
    Pull size;
    Pull steepness;
    Pull loop;
    std::array<Pull, kKnots> knots;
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

  /// Brings the expectations up to date, too.
  std::vector<Pulls> pull_by_place() {
    std::vector<Pulls> all(fit_.places());
    for_each_origin(all.size(), [&](std::size_t from) {
      Pulls& own = all[from];
      for (std::size_t to = 0; to < all.size(); ++to) {
        fit_.expected[from][to] =
            from == to && !fit_.has_loops ? 0 : std::exp(std::min(log_expected(from, to), 25.0));
        const Pull pull = fit_.pull_at(from, to);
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
    });
    return all;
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
      fit_.doubts[place] = 1 / (own.size.curvature + 1 / size_variance_);
      squares += sizes_[place] * sizes_[place] + fit_.doubts[place];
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
  }

  static constexpr double kUsualDecay = -0.7;

  TwoWayFit& fit_;
  Matrix remoteness_;

  // The terms of the logarithm of a flow.
  double level_ = 0;
  double loop_ = 0;
  double decay_ = kUsualDecay;
  std::array<double, kKnots> knots_{};
  std::vector<double> sizes_;
  std::vector<double> steepness_;

  double size_variance_ = 2;
};

}  // namespace

void fit_gravity(TwoWayFit& fit, const Places& places) { GravityFit(fit, places).run(); }

}  // namespace ashtrace
