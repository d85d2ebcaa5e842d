#include <algorithm>
#include <functional>
#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/wifi/detail/chain.hpp"
#include "ashtrace/wifi/detail/series.hpp"

namespace ashtrace::wifi {
namespace {

constexpr std::size_t kChains = 4;
constexpr int kIterationsBetweenChecks = 40;
constexpr double kEnoughDraws = 100;

double share_of(const std::vector<double>& passengers, std::size_t route) {
  return passengers[route] / std::accumulate(passengers.begin(), passengers.end(), 1e-30);
}

/// Every chain's draws. The first fifth of each is left out, as it still remembers its start.
struct Draws {
  std::array<std::vector<Draw>, kChains> chains;

  std::span<const Draw> kept(std::size_t chain) const {
    return std::span(chains[chain]).subspan(chains[chain].size() / 5);
  }

  Series of(const std::function<double(const Draw&)>& value) const {
    std::vector<std::vector<double>> values(kChains);
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      std::ranges::transform(kept(chain), std::back_inserter(values[chain]), value);
    }
    return Series(values);
  }

  Convergence convergence() const {
    Convergence worst{kChains, static_cast<int>(chains[0].size()), 1, HUGE_VAL};
    for (std::size_t route = 0; route < chains[0][0].profile.passengers.size(); ++route) {
      const Series share =
          of([&](const Draw& draw) { return share_of(draw.profile.passengers, route); });
      worst.r_hat = std::max(worst.r_hat, share.r_hat);
      worst.effective_draws = std::min(worst.effective_draws, share.effective_draws);
    }
    return worst;
  }

  RouteFlow overall(std::size_t route, std::size_t legs) const {
    RouteFlow flow{
        of([&](const Draw& draw) { return share_of(draw.profile.passengers, route); }).interval(1),
        of([&](const Draw& draw) { return draw.profile.passengers[route]; }).interval(HUGE_VAL)};
    for (std::size_t leg = 0; leg < legs; ++leg) {
      flow.seconds.push_back(of([&](const Draw& draw) {
                               return draw.profile.travels[route][leg].mean_s();
                             }).interval(HUGE_VAL));
    }
    if (legs > 0) {
      flow.total_seconds = of([&](const Draw& draw) {
                             return Travel::sum(draw.profile.travels[route]).mean_s();
                           }).interval(HUGE_VAL);
    }
    return flow;
  }

  RouteFlow in_hour(std::size_t route, std::size_t legs, int hour) const {
    RouteFlow flow{
        of([&](const Draw& draw) { return share_of(draw.passengers[hour], route); }).interval(1),
        of([&](const Draw& draw) { return draw.passengers[hour][route]; }).interval(HUGE_VAL)};
    if (legs > 0) {
      flow.total_seconds =
          of([&](const Draw& draw) { return draw.seconds[hour][route]; }).interval(HUGE_VAL);
    }
    return flow;
  }
};

Draws run_chains(const Graph& graph, const StationFlowOptions& options,
                 std::span<const Profile> starts) {
  // Mixing takes as many iterations for a year as for a day, but a little data can afford more.
  const int most_iterations =
      options.iterations.value_or(std::clamp<int>(2e7 / graph.nodes.size(), 240, 1000));
  const bool learns_missed = !fixed_missed(graph.layout, options);
  std::array<std::optional<Chain>, kChains> chains;
  Draws draws;
  Progress progress("Sampling journeys", kChains * most_iterations);
  for (int done = 0; done < most_iterations;) {
    const int iterations = std::min(kIterationsBetweenChecks, most_iterations - done);
    parallel_tasks(kChains, [&](std::size_t chain) {
      if (!chains[chain]) {
        chains[chain].emplace(graph, starts[chain], learns_missed, mix(options.seed, chain));
      }
      for (int iteration = 0; iteration < iterations; ++iteration) {
        draws.chains[chain].push_back(chains[chain]->step());
        progress.advance();
      }
    });
    done += iterations;
    if (!options.iterations && done > kIterationsBetweenChecks) {
      if (const Convergence now = draws.convergence();
          now.r_hat < 1.05 && now.effective_draws >= kEnoughDraws) {
        break;
      }
    }
  }
  return draws;
}

}  // namespace

Estimate sample_journeys(const Log& log, const Layout& layout, const StationFlowOptions& options,
                         std::span<const Profile> starts) {
  const Graph graph(log, layout);
  const Draws draws = run_chains(graph, options, starts);
  Estimate result{.best = draws.chains[0].back().profile};
  StationFlows& flows = result.flows;
  flows.convergence = draws.convergence();
  flows.missed = draws.of([](const Draw& draw) { return draw.profile.missed; }).interval(1);
  for (std::size_t route = 0; route < layout.routes.size(); ++route) {
    flows.routes.push_back(draws.overall(route, layout.routes[route].legs()));
  }
  for (int hour = 0; hour < static_cast<int>(kHoursADay); ++hour) {
    if (std::ranges::count(log.hour_of_day, hour) > 0) {
      HourFlows& own = flows.hours.emplace_back(hour);
      for (std::size_t route = 0; route < layout.routes.size(); ++route) {
        own.routes.push_back(draws.in_hour(route, layout.routes[route].legs(), hour));
      }
    }
  }
  for (std::size_t chain = 0; chain < kChains; ++chain) {
    std::ranges::transform(draws.kept(chain), std::back_inserter(result.draws), &Draw::profile);
  }
  return result;
}

}  // namespace ashtrace::wifi
