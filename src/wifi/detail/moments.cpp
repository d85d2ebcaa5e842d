// Eigen would otherwise block its products by the processor's caches, and round by them.
#define EIGEN_NO_CPUID
#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <numeric>

#include "ashtrace/base/random.hpp"
#include "ashtrace/wifi/detail/lag_model.hpp"

namespace ashtrace::wifi {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr std::size_t kDraws = 200;

/// The normal equations of weighted least squares.
struct Equations {
  MatrixXd curvature;
  VectorXd gradient;

  explicit Equations(std::size_t size)
      : curvature(MatrixXd::Zero(size, size)), gradient(VectorXd::Zero(size)) {}

  void add(const Block& block) {
    std::vector<double> weighted(block.misfit.size());
    for (const Block::Column& one : block.columns) {
      std::ranges::transform(one.slopes, block.variance, weighted.begin(), std::divides());
      const auto dot = [&](const std::vector<double>& other) {
        return std::transform_reduce(weighted.begin(), weighted.end(), other.begin(), 0.0);
      };
      gradient[one.parameter] += dot(block.misfit);
      for (const Block::Column& other : block.columns) {
        curvature(one.parameter, other.parameter) += dot(other.slopes);
      }
    }
  }

  void add_prior(std::size_t parameter, double misfit, double deviation) {
    curvature(parameter, parameter) += 1 / (deviation * deviation);
    gradient[parameter] += misfit / (deviation * deviation);
  }

  void freeze(std::size_t parameter) {
    curvature.row(parameter).setZero();
    curvature.col(parameter).setZero();
    curvature(parameter, parameter) = 1e30;
    gradient[parameter] = 0;
  }

  VectorXd step() const { return curvature.ldlt().solve(gradient); }
  MatrixXd covariance() const {
    return curvature.ldlt().solve(MatrixXd::Identity(gradient.size(), gradient.size()));
  }
};

class Fit {
 public:
  Fit(const Log& log, const Layout& layout, const StationFlowOptions& options)
      : layout_(layout), model_(log, layout), fixed_missed_(fixed_missed(layout, options)) {
    profile_ = {std::vector(layout.routes.size(), model_.sightings() / layout.routes.size() / 2),
                guess_travels(layout), fixed_missed_.value_or(kUsualMissed)};
  }

  /// Gauss-Newton, with the travel times held at first, and then in short steps.
  void run() {
    for (int round = 0; round < 40; ++round) {
      Equations equations = linearise();
      for (std::size_t parameter = 0; parameter < model_.parameters(); ++parameter) {
        const bool is_route = parameter < layout_.routes.size();
        if (is_route ? profile_.passengers[parameter] == 0 && equations.gradient[parameter] < 0
                     : round < 2) {
          equations.freeze(parameter);
        }
      }
      VectorXd step = equations.step();
      const double gain = step.dot(equations.gradient);
      for (std::size_t i = layout_.routes.size(); i < model_.parameters(); ++i) {
        const double most =
            (i - layout_.routes.size()) % Travel::kParameters == Travel::kLogMedian ? 0.08 : 0.25;
        step[i] = std::clamp(step[i], -most, most);
      }
      profile_ = moved(step * (round < 12 ? 1 : 0.5));
      if (round > 2 && gain < 0.02) {
        break;
      }
    }
  }

  Estimate estimate(std::uint64_t seed) const {
    const MatrixXd covariance = linearise().covariance();
    Estimate result{.best = profile_};
    result.flows.routes = route_flows(profile_.passengers, covariance);
    for (std::size_t route = 0; route < layout_.routes.size(); ++route) {
      add_times(route, covariance, result.flows.routes[route]);
    }
    const std::size_t missed = model_.missed_parameter();
    result.flows.missed = normal_interval(
        profile_.missed, fixed_missed_ ? 0 : std::sqrt(covariance(missed, missed)), 1);
    for (int hour = 0; hour < static_cast<int>(kHoursADay); ++hour) {
      if (model_.sightings(hour) > 0) {
        result.flows.hours.push_back({hour, hour_flows(hour, covariance)});
      }
    }
    const MatrixXd root = covariance.llt().matrixL();
    SeededRandom random(seed);
    VectorXd noise(root.rows());
    while (result.draws.size() < kDraws) {
      std::generate(noise.begin(), noise.end(), [&] { return random.normal(); });
      result.draws.push_back(moved(root * noise));
    }
    return result;
  }

 private:
  static constexpr double kUsualMissed = 0.05;

  Equations linearise() const {
    Equations equations(model_.parameters());
    for (const Block& block : model_.compare(profile_)) {
      equations.add(block);
    }
    for (std::size_t route = 0; route < layout_.routes.size(); ++route) {
      equations.add_prior(route, -profile_.passengers[route], model_.sightings());
      for (std::size_t leg = 0; leg < layout_.routes[route].legs(); ++leg) {
        const Travel guess = Travel::guess(layout_.routes[route].seconds[leg]);
        for (std::size_t i = 0; i < Travel::kParameters; ++i) {
          equations.add_prior(model_.leg_parameter(route, leg) + i,
                              guess.values[i] - profile_.travels[route][leg].values[i],
                              Travel::kPriorDeviations[i]);
        }
      }
    }
    tie_powers(equations);
    equations.add_prior(model_.missed_parameter(), kUsualMissed - profile_.missed, 0.1);
    if (fixed_missed_) {
      equations.freeze(model_.missed_parameter());
    }
    return equations;
  }

  void tie_powers(Equations& equations) const {
    const double mean = mean_power(profile_.travels);
    std::vector<std::size_t> powers;
    for (std::size_t route = 0; route < layout_.routes.size(); ++route) {
      for (std::size_t leg = 0; const Travel& travel : profile_.travels[route]) {
        powers.push_back(model_.leg_parameter(route, leg++) + Travel::kPower);
        equations.add_prior(powers.back(), mean - travel.values[Travel::kPower],
                            Travel::kPowerDeviation);
      }
    }
    for (const std::size_t one : powers) {
      for (const std::size_t other : powers) {
        equations.curvature(one, other) -=
            1 / (Travel::kPowerDeviation * Travel::kPowerDeviation * powers.size());
      }
    }
  }

  Profile moved(const VectorXd& step) const {
    Profile profile = profile_;
    for (std::size_t route = 0; route < layout_.routes.size(); ++route) {
      profile.passengers[route] = std::max(0.0, profile.passengers[route] + step[route]);
      for (std::size_t leg = 0; Travel& travel : profile.travels[route]) {
        for (std::size_t i = 0; i < Travel::kParameters; ++i) {
          travel.values[i] += step[model_.leg_parameter(route, leg) + i];
        }
        travel.restrain(layout_.routes[route].seconds[leg++]);
      }
    }
    profile.missed = fixed_missed_.value_or(
        std::clamp(profile.missed + step[model_.missed_parameter()], 0.0, 0.9));
    return profile;
  }

  /// The routes' numbers are the first parameters of `covariance`.
  static std::vector<RouteFlow> route_flows(const std::vector<double>& passengers,
                                            const MatrixXd& covariance) {
    const auto count = std::ssize(passengers);
    const MatrixXd own = covariance.topLeftCorner(count, count);
    const double all = std::accumulate(passengers.begin(), passengers.end(), 1e-9);
    std::vector<RouteFlow> flows;
    for (std::ptrdiff_t route = 0; route < count; ++route) {
      const double share = passengers[route] / all;
      const double variance =
          own(route, route) - 2 * share * own.col(route).sum() + share * share * own.sum();
      flows.push_back({normal_interval(share, std::sqrt(std::max(variance, 0.0)) / all, 1),
                       normal_interval(passengers[route], std::sqrt(own(route, route)))});
    }
    return flows;
  }

  void add_times(std::size_t route, const MatrixXd& covariance, RouteFlow& flow) const {
    double total = 0;
    VectorXd total_slopes = VectorXd::Zero(covariance.rows());
    for (std::size_t leg = 0; const Travel& travel : profile_.travels[route]) {
      VectorXd slopes = VectorXd::Zero(covariance.rows());
      for (std::size_t i = 0; i < Travel::kParameters; ++i) {
        Travel nudged = travel;
        nudged.values[i] += 1e-4;
        slopes[model_.leg_parameter(route, leg) + i] = (nudged.mean_s() - travel.mean_s()) / 1e-4;
      }
      flow.seconds.push_back(
          normal_interval(travel.mean_s(), std::sqrt(slopes.dot(covariance * slopes))));
      total += travel.mean_s();
      total_slopes += slopes;
      flow.total_seconds =
          normal_interval(total, std::sqrt(total_slopes.dot(covariance * total_slopes)));
      ++leg;
    }
  }

  /// One linear step from the whole day's fit, in each route's number and pace.
  std::vector<RouteFlow> hour_flows(int hour, const MatrixXd& overall) const {
    const std::size_t routes = layout_.routes.size();
    const double part = model_.sightings(hour) / model_.sightings();
    Equations equations(2 * routes);
    for (const Block& block : model_.compare_hour(profile_, hour)) {
      equations.add(block);
    }
    for (std::size_t route = 0; route < routes; ++route) {
      equations.add_prior(route, 0, model_.sightings(hour));
      equations.add_prior(routes + route, 0, 0.15);
    }
    const VectorXd step = equations.step();
    MatrixXd covariance = equations.covariance();
    // What the day's fit is unsure of, every hour is.
    covariance.topLeftCorner(routes, routes) += part * part * overall.topLeftCorner(routes, routes);
    std::vector<double> passengers;
    passengers.reserve(routes);
    for (std::size_t route = 0; route < routes; ++route) {
      passengers.push_back(std::max(0.0, part * profile_.passengers[route] + step[route]));
    }
    std::vector<RouteFlow> flows = route_flows(passengers, covariance);
    for (std::size_t route = 0; route < routes; ++route) {
      if (!profile_.travels[route].empty()) {
        const double seconds =
            Travel::sum(profile_.travels[route]).mean_s() * std::exp(step[routes + route]);
        flows[route].total_seconds = normal_interval(
            seconds, seconds * std::sqrt(covariance(routes + route, routes + route)));
      }
    }
    return flows;
  }

  const Layout& layout_;
  LagModel model_;
  std::optional<double> fixed_missed_;
  Profile profile_;
};

}  // namespace

Estimate fit_moments(const Log& log, const Layout& layout, const StationFlowOptions& options) {
  Fit fit(log, layout, options);
  fit.run();
  return fit.estimate(options.seed);
}

}  // namespace ashtrace::wifi
