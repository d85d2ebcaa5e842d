#include "ashtrace/wifi/flows.hpp"

#include <algorithm>
#include <numeric>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/wifi/detail/lags.hpp"
#include "ashtrace/wifi/detail/methods.hpp"

namespace ashtrace {
namespace {

using namespace wifi;

constexpr Seconds kLongestRepeat = 5 * kMinute;
constexpr std::size_t kMostSensorsWithNoLayout = 64;
/// Of the Bhattacharyya coefficient of two routes' times: means about 1.5 deviations apart.
constexpr double kTooAlike = 0.75;

/// A route that comes back to a sensor must not be taken for a repeat.
Seconds longest_repeat(const Layout& layout) {
  double longest = kLongestRepeat;
  for (const Route& route : layout.routes) {
    for (std::size_t from = 0; from < route.legs(); ++from) {
      double away = 0;
      for (std::size_t to = from + 1; to <= route.legs(); ++to) {
        away += route.seconds[to - 1];
        longest = route.sensors[to] == route.sensors[from] ? std::min(longest, away / 3) : longest;
      }
    }
  }
  return static_cast<Seconds>(longest);
}

void describe_log(const Log& log, const StationFlowOptions& options, StationFlows& flows) {
  flows.sightings = log.trails.items.size();
  flows.period = log.scheme.period;
  for (const Seen& seen : log.trails.items) {
    flows.repeats += (1.0 - seen.weight) / flows.sightings;
  }
  if (log.rounding_s > 1) {
    flows.notes.push_back(
        formatted("Times are in steps of {} s, so routes must differ by {} s to be told apart.",
                  log.rounding_s, 4 * log.rounding_s));
  }
  if (log.fixed_sightings > 0) {
    flows.notes.push_back(formatted(
        "Left out {} of IDs that stayed in range of a sensor, as a kiosk's would. Passengers who "
        "shared those IDs, {} of all, are missing from the counts; shares are not affected.",
        counted(log.fixed_sightings, "sighting", "sightings"),
        percent(log.ids_lost / (log.ids() + log.ids_lost))));
  }
  if (!options.period) {
    flows.notes.push_back(
        flows.period > 0
            ? formatted("The sightings show that keys change every {}.",
                        key_period_name(flows.period))
            : "The sightings show no change of key; if keys did change, give --rotate.");
  }
}

double likeness(const Route& route, const std::vector<Travel>& ours,
                const std::vector<Travel>& theirs) {
  double product = 1;
  for (std::size_t leg = 0; leg < ours.size(); ++leg) {
    const std::size_t lags = lag_limit(route, leg, leg + 1);
    const std::size_t step = lags / 200 + 1;
    const auto one = ours[leg].chances(lags / step, step);
    const auto other = theirs[leg].chances(lags / step, step);
    product *= std::inner_product(one.begin(), one.end(), other.begin(), 0.0, std::plus(),
                                  [](double a, double b) { return std::sqrt(a * b); });
  }
  return product;
}

/// Groups the routes that pass the same sensors in much the same times, as guessed or as learned.
/// Rounding changes the shape of times, so routes must differ by several of its steps.
std::vector<std::vector<std::size_t>> alike_routes(const Log& log, const Layout& layout,
                                                   const Estimate& estimate) {
  const Travels guesses = guess_travels(layout);
  const std::size_t stride = estimate.draws.size() / 8 + 1;
  std::vector<std::size_t> leader(layout.routes.size());
  std::iota(leader.begin(), leader.end(), 0);
  for (std::size_t b = 0; b < leader.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const Route& route = layout.routes[a];
      if (route.sensors != layout.routes[b].sensors) {
        continue;
      }
      double sum = 0;
      double count = 0;
      for (std::size_t i = 0; i < estimate.draws.size(); i += stride, ++count) {
        sum += likeness(route, estimate.draws[i].travels[a], estimate.draws[i].travels[b]);
      }
      const bool is_blurred =
          log.rounding_s > 1 &&
          std::ranges::equal(route.seconds, layout.routes[b].seconds,
                             [&](double one, double other) {
                               return std::abs(one - other) <= 4.0 * log.rounding_s;
                             });
      if (is_blurred || sum / count > kTooAlike || likeness(route, guesses[a], guesses[b]) > 0.95) {
        std::ranges::replace(leader, std::size_t{leader[b]}, std::size_t{leader[a]});
      }
    }
  }
  std::vector<std::vector<std::size_t>> groups(leader.size());
  for (std::size_t route = 0; route < leader.size(); ++route) {
    groups[leader[route]].push_back(route);
  }
  std::erase_if(groups, [](const auto& group) { return group.size() < 2; });
  return groups;
}

/// Any of the routes may have none of their passengers, or all.
void pool(std::vector<RouteFlow>& flows, const std::vector<std::size_t>& group) {
  for (Interval RouteFlow::* const figure : {&RouteFlow::share, &RouteFlow::passengers}) {
    double most = 0;
    for (const std::size_t route : group) {
      most += (flows[route].*figure).high;
    }
    for (const std::size_t route : group) {
      (flows[route].*figure).low = 0;
      (flows[route].*figure).high = figure == &RouteFlow::share ? std::min(most, 1.0) : most;
    }
  }
}

void mark_confused(const Log& log, const Layout& layout, Estimate& estimate) {
  StationFlows& flows = estimate.flows;
  for (const std::vector<std::size_t>& group : alike_routes(log, layout, estimate)) {
    const auto joint_share = [&](const Profile& profile) {
      double own = 0;
      for (const std::size_t route : group) {
        own += profile.passengers[route];
      }
      return own / std::accumulate(profile.passengers.begin(), profile.passengers.end(), 1e-30);
    };
    double share = 0;
    std::vector<std::string> names;
    for (const std::size_t route : group) {
      share += flows.routes[route].share.estimate;
      names.push_back("'" + layout.routes[route].name + "'");
    }
    double variance = 0;
    for (const Profile& draw : estimate.draws) {
      variance += std::pow(joint_share(draw) - share, 2) / estimate.draws.size();
    }
    const Interval joint =
        flows.confused.emplace_back(group, normal_interval(share, std::sqrt(variance), 1)).share;
    pool(flows.routes, group);
    for (const std::size_t route : group) {
      flows.routes[route].share.high = std::max(joint.high, flows.routes[route].share.estimate);
    }
    for (HourFlows& hour : flows.hours) {
      pool(hour.routes, group);
    }
    flows.notes.push_back(formatted(
        "The data can't tell {} apart, as they pass the same sensors in much the same time. "
        "Together they have {}; another sensor would divide them.",
        join_words(names, "and"), percent(share)));
  }
}

/// Moments assume less. Where the two methods clash, the intervals are stretched over both.
void cross_check(const StationFlows& moments, StationFlows& flows) {
  const auto agree = [](const RouteFlow& ours, const RouteFlow& theirs) {
    const double margin =
        std::max(theirs.share.high - theirs.share.estimate, ours.share.high - ours.share.estimate);
    return std::abs(ours.share.estimate - theirs.share.estimate) < 1.75 * margin + 0.002;
  };
  if (std::ranges::equal(flows.routes, moments.routes, agree)) {
    return;
  }
  for (std::size_t route = 0; route < flows.routes.size(); ++route) {
    for (Interval RouteFlow::* const figure : {&RouteFlow::share, &RouteFlow::passengers}) {
      Interval& ours = flows.routes[route].*figure;
      ours.low = std::min(ours.low, (moments.routes[route].*figure).low);
      ours.high = std::max(ours.high, (moments.routes[route].*figure).high);
    }
  }
  flows.notes.emplace_back(
      "The sampler and the method of moments disagree, so the overall intervals cover both. A "
      "route may be missing from the layout, or trains may bring the passengers of some routes "
      "only.");
}

StationFlows estimate_routes(const Log& log, const Layout& layout,
                             const StationFlowOptions& options) {
  Estimate estimate = fit_moments(log, layout, options);
  if (options.method == FlowMethod::kBayes) {
    const Estimate moments = std::move(estimate);
    estimate = sample_journeys(log, layout, options, moments.draws);
    cross_check(moments.flows, estimate.flows);
  }
  mark_confused(log, layout, estimate);
  StationFlows& flows = estimate.flows;
  for (RouteFlow& flow : flows.routes) {
    // Its time would be the layout's guess.
    if (flow.passengers.estimate < 0.5) {
      flow.total_seconds.reset();
    }
  }
  if (flows.convergence && !flows.convergence->has_converged()) {
    flows.notes.push_back(formatted(
        "The sampler's runs don't yet agree (R-hat is {:.2f}, and should be under 1.1), and the "
        "intervals are wider for it; raise --iterations from {}.",
        flows.convergence->r_hat, flows.convergence->iterations));
  }
  if (!options.missed && !layout.reveals_misses()) {
    flows.notes.emplace_back(
        "In this layout a missed sighting looks like a shorter route, so none is taken to be "
        "missed; if some are, give --missed.");
  }
  return std::move(flows);
}

}  // namespace

FlowMethod parse_flow_method(std::string_view text) {
  return parse_choice<FlowMethod>("--method", text,
                                  {{"naive", FlowMethod::kNaive},
                                   {"moments", FlowMethod::kMoments},
                                   {"bayes", FlowMethod::kBayes}});
}

void StationFlowOptions::check() const {
  IdScheme{bits, 0, flips}.check();
  check_range("--missed", missed.value_or(0), 0, 0.9);
  check_range("--changes", changes, 0, 0.9);
  check_range("--iterations", iterations.value_or(20), 20, 20000);
  check_range("--max-travel, in seconds,", longest, 10, 4 * kHour);
}

StationFlows estimate_flows(const Sightings& sightings, const Layout& layout,
                            const StationFlowOptions& options) {
  options.check();
  layout.check();
  std::vector<SensorId> sensor_of;
  sensor_of.reserve(sightings.sensors.size());
  for (const std::string& name : sightings.sensors) {
    sensor_of.push_back(std::ranges::find(layout.sensors, name) - layout.sensors.begin());
  }
  const Log log =
      make_log(sightings, sensor_of, layout.sensors.size(), options, longest_repeat(layout));
  for (const Route& route : layout.routes) {
    if (route.legs() > 0 && std::ranges::min(route.seconds) < 2.0 * log.rounding_s) {
      throw InputError(formatted(
          "times are in steps of {} s, too coarse to put the sightings of the route '{}' in order; "
          "give finer times, or leave out of the layout a sensor of each leg under {} s",
          log.rounding_s, route.name, 2 * log.rounding_s));
    }
  }
  StationFlows flows = options.method == FlowMethod::kNaive ? match_naively(log, layout)
                                                            : estimate_routes(log, layout, options);
  describe_log(log, options, flows);
  if (const std::size_t others = sightings.items.size() - flows.sightings - log.fixed_sightings;
      others > 0) {
    flows.notes.push_back(formatted("Left out {} at sensors that are on no route.",
                                    counted(others, "sighting", "sightings")));
  }
  for (const std::string& sensor : layout.sensors) {
    if (std::ranges::count(sightings.sensors, sensor) == 0) {
      flows.notes.push_back(formatted("The sensor '{}' has no sightings; check its name.", sensor));
    }
  }
  return flows;
}

StationFlows estimate_flows(const Sightings& sightings, const StationFlowOptions& options) {
  options.check();
  if (sightings.sensors.size() < 2 || sightings.sensors.size() > kMostSensorsWithNoLayout) {
    throw InputError(formatted("with no --layout there must be from 2 to {} sensors, not {}",
                               kMostSensorsWithNoLayout, sightings.sensors.size()));
  }
  std::vector<SensorId> sensor_of(sightings.sensors.size());
  std::iota(sensor_of.begin(), sensor_of.end(), 0);
  const Log log = make_log(sightings, sensor_of, sensor_of.size(), options, kLongestRepeat);
  const double missed = options.missed.value_or(0);
  StationFlows flows{.pairs = find_pair_flows(log, sightings.sensors, options),
                     .missed = {missed, missed, missed}};
  describe_log(log, options, flows);
  return flows;
}

}  // namespace ashtrace
