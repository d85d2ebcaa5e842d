#include <algorithm>
#include <numeric>

#include "ashtrace/base/text.hpp"
#include "ashtrace/wifi/detail/lags.hpp"
#include "ashtrace/wifi/detail/methods.hpp"

namespace ashtrace::wifi {
namespace {

struct Mean {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    ++count;
    sum += value;
    squares += value * value;
  }
  Interval interval() const {
    const double mean = sum / count;
    return normal_interval(mean, std::sqrt(std::max(squares / count - mean * mean, 0.0) / count));
  }
};

/// Of each route, the whole time.
std::vector<RouteFlow> to_flows(const std::vector<Mean>& totals, const Layout& layout) {
  double all = 0;
  for (const Mean& total : totals) {
    all += total.count;
  }
  std::vector<RouteFlow> flows;
  for (const Mean& total : totals) {
    const bool is_timed = total.count > 0 && layout.routes[flows.size()].legs() > 0;
    flows.push_back({wilson_interval(total.count, all),
                     normal_interval(total.count, std::sqrt(total.count)),
                     is_timed ? std::optional(total.interval()) : std::nullopt});
  }
  return flows;
}

/// Of the routes through these sensors, the one whose guesses are nearest.
std::optional<std::size_t> nearest_route(const Layout& layout, const std::vector<Seen>& firsts) {
  std::optional<std::size_t> nearest;
  double least = HUGE_VAL;
  for (std::size_t index = 0; index < layout.routes.size(); ++index) {
    const Route& route = layout.routes[index];
    if (std::ranges::equal(route.sensors, firsts, {}, {}, &Seen::sensor)) {
      double error = 0;
      for (std::size_t leg = 0; leg < route.legs(); ++leg) {
        error += std::abs(firsts[leg + 1].time - firsts[leg].time - route.seconds[leg]);
      }
      nearest = error < least ? index : nearest;
      least = std::min(least, error);
    }
  }
  return nearest;
}

}  // namespace

StationFlows match_naively(const Log& log, const Layout& layout) {
  std::vector<Mean> totals(layout.routes.size());
  std::vector by_hour(kHoursADay, totals);
  std::vector legs(totals.size(), std::vector<Mean>(Layout::kLongestRoute));
  std::size_t unmatched = 0;
  std::vector<Seen> firsts;
  for (std::size_t group = 0; group < log.trails.size(); ++group) {
    firsts.clear();
    for (const Seen& seen : log.trails[group]) {
      if (std::ranges::find(firsts, seen.sensor, &Seen::sensor) == firsts.end()) {
        firsts.push_back(seen);
      }
    }
    const auto route = nearest_route(layout, firsts);
    if (!route) {
      ++unmatched;
      continue;
    }
    totals[*route].add(firsts.back().time - firsts[0].time);
    by_hour[log.hour_of(firsts[0])][*route].add(firsts.back().time - firsts[0].time);
    for (std::size_t leg = 0; leg + 1 < firsts.size(); ++leg) {
      legs[*route][leg].add(firsts[leg + 1].time - firsts[leg].time);
    }
  }

  StationFlows flows{.routes = to_flows(totals, layout)};
  for (std::size_t route = 0; route < totals.size(); ++route) {
    for (std::size_t leg = 0; legs[route][leg].count > 0; ++leg) {
      flows.routes[route].seconds.push_back(legs[route][leg].interval());
    }
  }
  for (int hour = 0; hour < std::ssize(by_hour); ++hour) {
    if (std::ranges::count(log.hour_of_day, hour) > 0) {
      flows.hours.push_back({hour, to_flows(by_hour[hour], layout)});
    }
  }
  flows.notes.emplace_back(
      "The naive method takes each ID for one device. With short IDs it makes journeys that nobody "
      "took, and its intervals don't allow for that.");
  if (unmatched > 0) {
    flows.notes.push_back(formatted("{} no route.", counted(unmatched, "ID fits", "IDs fit")));
  }
  return flows;
}

}  // namespace ashtrace::wifi
