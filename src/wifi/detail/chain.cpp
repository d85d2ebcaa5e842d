#include "ashtrace/wifi/detail/chain.hpp"

#include <algorithm>
#include <numeric>

namespace ashtrace::wifi {
namespace {

/// Iterations under the starting profile, before the journeys are fit to be learned from.
constexpr int kSettlingIterations = 4;
/// Adler's over-relaxation: a draw falls on the far side of its mean, which speeds a slow drift.
constexpr double kOvershoot = 0.9;

/// Over-relaxes `draw`, which is made from a count and is nearly normal about `mean` if that is
/// large.
double overshot(double draw, double mean, double count, double previous) {
  if (count < 50 || std::abs(previous - mean) > 5 * mean / std::sqrt(count)) {
    return draw;
  }
  const double noise = std::sqrt(1 - kOvershoot * kOvershoot) * (draw - mean);
  return std::max(mean + kOvershoot * (mean - previous) + noise, mean / 10);
}

using Vector = Travel::Vector;
using Matrix = std::array<Vector, Travel::kParameters>;

/// A draw from the normal distribution with this precision and log-density slope at 0, by Cholesky.
Vector overshoot(Matrix precision, Vector slope, SeededRandom& random) {
  constexpr std::size_t kSize = Travel::kParameters;
  Matrix& root = precision;
  for (std::size_t i = 0; i < kSize; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double rest =
          root[i][j] - std::inner_product(&root[i][0], &root[i][j], &root[j][0], 0.0);
      root[i][j] = i == j ? std::sqrt(std::max(rest, 1e-9)) : rest / root[j][j];
    }
    slope[i] =
        (slope[i] - std::inner_product(&root[i][0], &root[i][i], &slope[0], 0.0)) / root[i][i];
  }
  // Far from the mode the approximation is poor, and overshooting would not settle.
  const double distance =
      std::sqrt(std::inner_product(slope.begin(), slope.end(), slope.begin(), 0.0));
  const double beyond = distance < 5 ? kOvershoot : 0;
  Vector step{};
  for (std::size_t i = kSize; i-- > 0;) {
    step[i] = (1 + beyond) * slope[i] + std::sqrt(1 - beyond * beyond) * random.normal();
    for (std::size_t j = i + 1; j < kSize; ++j) {
      step[i] -= root[j][i] * step[j];
    }
    step[i] /= root[i][i];
  }
  return step;
}

}  // namespace

Chain::Chain(const Graph& graph, Profile start, bool learns_missed, std::uint64_t seed)
    : graph_(graph),
      learns_missed_(learns_missed),
      random_(seed),
      routes_from_(graph.log.sensors),
      profile_(std::move(start)),
      hour_totals_(graph.log.sensors * graph.log.hour_of_day.size()),
      usual_mix_(graph.layout.routes.size()),
      bursts_(graph.log.sensors),
      journeys_(graph) {
  const Log& log = graph.log;
  std::vector<double> journeys(log.sensors);
  for (std::size_t route = 0; route < profile_.passengers.size(); ++route) {
    const SensorId first = graph.layout.routes[route].sensors[0];
    routes_from_[first].push_back(route);
    // A route that starts with nobody would take long to gain any.
    journeys[first] += profile_.passengers[route] +=
        1 + 1e-3 * graph.nodes.size() / profile_.passengers.size();
  }
  std::vector<double> mix = profile_.passengers;
  for (std::size_t route = 0; route < mix.size(); ++route) {
    mix[route] /= journeys[graph.layout.routes[route].sensors[0]];
  }
  demand_ = {std::vector(log.sensors, std::vector<float>(log.ticks() / log.bin_s)),
             std::vector(kHoursADay, mix)};
  std::vector<double> sightings(log.sensors);
  for (const Node& node : graph.nodes) {
    ++sightings[node.sensor];
  }
  for (const Node& node : graph.nodes) {
    demand_.starts[node.sensor][node.bin] +=
        journeys[node.sensor] / sightings[node.sensor] / log.bin_s;
  }
  weights_.update(graph, profile_, demand_);
  for (int iteration = 0; iteration < kSettlingIterations; ++iteration) {
    journeys_.sweep(weights_, iteration % 2 == 0, random_, tally_);
  }
}

void Chain::draw_starts(SensorId sensor, std::vector<double>& by_hour) {
  const Log& log = graph_.log;
  const std::size_t bins = kHour / log.bin_s;
  const std::size_t hours = log.hour_of_day.size();
  for (std::size_t hour = 0; hour < hours; ++hour) {
    const auto counts = std::span(tally_.starts[sensor]).subspan(hour * bins, bins);
    const auto rates = std::span(demand_.starts[sensor]).subspan(hour * bins, bins);
    const double count = std::accumulate(counts.begin(), counts.end(), 0.1);
    double& total = hour_totals_[sensor * hours + hour];
    total = overshot(draw_gamma(count, random_), count, count, total);
    const double journeys = total / (1 - weights_.unseen);
    by_hour[log.hour_of_day[hour]] += journeys;
    bursts_[sensor].draw_hour(counts, random_, rates);
    const float scale = journeys / log.bin_s / std::accumulate(rates.begin(), rates.end(), 0.0);
    std::ranges::transform(rates, rates.begin(), [&](float rate) { return rate * scale; });
  }
  bursts_[sensor].learn();
}

// Each hour's mix has a Dirichlet prior about the day's, as wide as the counts show it to be.
void Chain::draw_mix(SensorId sensor) {
  const std::vector<std::size_t>& routes = routes_from_[sensor];
  std::array<double, kHoursADay> in_hour{};
  std::vector<double> day(routes.size());
  for (std::size_t hour = 0; hour < kHoursADay; ++hour) {
    for (std::size_t i = 0; i < routes.size(); ++i) {
      in_hour[hour] += tally_.routes[hour][routes[i]];
      day[i] += tally_.routes[hour][routes[i]];
    }
  }
  const double all = std::accumulate(day.begin(), day.end(), 1e-9);
  const double used = std::ranges::count_if(day, [](double count) { return count > 0; }) - 1.0;
  double excess = used;
  double room = 1e-9;
  for (std::size_t hour = 0; hour < kHoursADay; ++hour) {
    for (std::size_t i = 0; i < routes.size() && in_hour[hour] > 0; ++i) {
      const double expected = in_hour[hour] * day[i] / all;
      excess += std::pow(tally_.routes[hour][routes[i]] - expected, 2) / (expected + 1e-9);
    }
    excess -= in_hour[hour] > 0 ? used : 0;
    room += used * in_hour[hour] * (1 - in_hour[hour] / all);
  }
  const double firmness = 1 / std::clamp(excess / std::abs(room), 1e-5, 0.5);
  const auto draw_shares = [&](std::vector<double> counts) {
    std::ranges::transform(counts, counts.begin(),
                           [&](double count) { return draw_gamma(count, random_); });
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    std::ranges::transform(counts, counts.begin(), [&](double count) { return count / total; });
    return counts;
  };
  std::vector<double> counts(routes.size(), 0.5);
  for (std::size_t hour = 0; hour < kHoursADay; ++hour) {
    for (std::size_t i = 0; i < routes.size(); ++i) {
      counts[i] += tally_.routes[hour][routes[i]] * firmness / (firmness + in_hour[hour]);
    }
  }
  std::vector<double> usual = draw_shares(counts);
  const double evidence = std::accumulate(counts.begin(), counts.end(), 0.0);
  for (std::size_t i = 0; i < routes.size(); ++i) {
    double& previous = usual_mix_[routes[i]];
    usual[i] = previous = overshot(usual[i], counts[i] / evidence, counts[i], previous);
  }
  for (std::size_t hour = 0; hour < kHoursADay; ++hour) {
    for (std::size_t i = 0; i < routes.size(); ++i) {
      counts[i] = firmness * usual[i] + tally_.routes[hour][routes[i]];
    }
    for (std::size_t i = 0; const double share : draw_shares(counts)) {
      demand_.mix[hour][routes[i++]] = share;
    }
  }
}

// A draw from the normal approximation of the posterior. Long times are more often cut by a change
// of key, which the likelihood allows for.
void Chain::draw_travel(const Shapes::Hop& hop) {
  const auto [index, leg] = graph_.shapes.stops[hop.from];
  const Route& route = graph_.layout.routes[index];
  Travel& travel = profile_.travels[index][leg];
  double count = 0;
  double total = 1e-300;
  Vector slope{};
  Vector mean{};
  Matrix precision{};
  const float* const odds = &weights_.hops[hop.offset];
  const float negligible = *std::max_element(odds, odds + hop.lags) * 1e-6F;
  for (std::size_t lag = 0; lag < hop.lags; ++lag) {
    if (odds[lag] > negligible) {
      const double seen = tally_.lags[hop.offset + lag];
      const double chance = odds[lag] * graph_.lasting[route.sensors[leg]][lag];
      const Vector slopes = travel.slopes(lag);
      count += seen;
      total += chance;
      for (std::size_t i = 0; i < Travel::kParameters; ++i) {
        slope[i] += seen * slopes[i];
        mean[i] += chance * slopes[i];
        for (std::size_t j = 0; j <= i; ++j) {
          precision[i][j] += chance * slopes[i] * slopes[j];
        }
      }
    }
  }
  const Travel guess = Travel::guess(route.seconds[leg]);
  for (std::size_t i = 0; i < Travel::kParameters; ++i) {
    const double firmness = 1 / (Travel::kPriorDeviations[i] * Travel::kPriorDeviations[i]);
    slope[i] += firmness * (guess.values[i] - travel.values[i]) - count * mean[i] / total;
    for (std::size_t j = 0; j <= i; ++j) {
      precision[i][j] = count * (precision[i][j] - mean[i] * mean[j] / total) / total;
    }
    precision[i][i] += firmness;
  }
  const double tie = 1 / (Travel::kPowerDeviation * Travel::kPowerDeviation);
  const double legs = graph_.shapes.stops.size() - profile_.travels.size();
  slope[Travel::kPower] += tie * (mean_power(profile_.travels) - travel.values[Travel::kPower]);
  precision[Travel::kPower][Travel::kPower] += tie * (1 - 1 / legs);
  for (std::size_t i = 0; const double step : overshoot(precision, slope, random_)) {
    travel.values[i] +=
        std::clamp(step, -2 * Travel::kPriorDeviations[i], 2 * Travel::kPriorDeviations[i]);
    ++i;
  }
  travel.restrain(route.seconds[leg]);
}

/// The route's time, by how the hour's whole journeys compare with the day's.
std::vector<std::vector<double>> Chain::draw_hourly_seconds() {
  std::vector seconds(kHoursADay, std::vector<double>(profile_.travels.size()));
  for (std::size_t route = 0; route < profile_.travels.size(); ++route) {
    if (profile_.travels[route].empty()) {
      continue;
    }
    const Travel whole = Travel::sum(profile_.travels[route]);
    Tally::Durations day{1, whole.mean_s()};
    for (const auto& hour : tally_.durations) {
      day = {day.count + hour[route].count, day.sum + hour[route].sum};
    }
    for (std::size_t hour = 0; hour < kHoursADay; ++hour) {
      const auto [count, sum] = tally_.durations[hour][route];
      const double pace = (sum * day.count / day.sum + 1) / (count + 1);
      const double deviation = std::exp(whole.values[Travel::kLogSpread]) / std::sqrt(count + 1);
      seconds[hour][route] = whole.mean_s() * pace * std::exp(deviation * random_.normal());
    }
  }
  return seconds;
}

Draw Chain::step() {
  journeys_.sweep(weights_, iterations_++ % 2 == 0, random_, tally_);
  if (learns_missed_) {
    const double unseen = draw_gamma(tally_.unseen + 0.5, random_);
    weights_.unseen = std::min(0.9, unseen / (unseen + draw_gamma(tally_.seen + 5, random_)));
    profile_.missed = std::max(0.0, 1 - (1 - weights_.unseen) / graph_.log.unflipped());
  }
  for (const Shapes::Hop& hop : graph_.shapes.hops) {
    if (hop.to == hop.from + 1) {
      draw_travel(hop);
    }
  }
  std::vector passengers(kHoursADay, std::vector<double>(profile_.passengers.size()));
  std::ranges::fill(profile_.passengers, 0);
  for (std::size_t sensor = 0; sensor < graph_.log.sensors; ++sensor) {
    if (!routes_from_[sensor].empty()) {
      std::vector<double> by_hour(kHoursADay);
      draw_starts(sensor, by_hour);
      draw_mix(sensor);
      for (std::size_t hour = 0; hour < kHoursADay; ++hour) {
        for (const std::size_t route : routes_from_[sensor]) {
          profile_.passengers[route] += passengers[hour][route] =
              by_hour[hour] * demand_.mix[hour][route];
        }
      }
    }
  }
  weights_.update(graph_, profile_, demand_);
  return {profile_, std::move(passengers), draw_hourly_seconds()};
}

}  // namespace ashtrace::wifi
