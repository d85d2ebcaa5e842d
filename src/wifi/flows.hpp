#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/base/interval.hpp"
#include "ashtrace/wifi/sightings.hpp"

namespace ashtrace {

enum class FlowMethod { kNaive, kMoments, kBayes };

/// "naive", "moments" or "bayes". Throws UsageError.
FlowMethod parse_flow_method(std::string_view text);

struct StationFlowOptions {
  FlowMethod method = FlowMethod::kBayes;
  int bits = 0;
  /// How often keys change; 0 for never. Found from the sightings if not given.
  std::optional<Seconds> period;
  double flips = 0;
  /// The chance that a sensor misses a device. If not given it is learned, or taken as 0 where the
  /// layout can't reveal it.
  std::optional<double> missed;
  /// The chance that a device changes its address on a leg.
  double changes = 0;
  /// For each chain. If not given, the sampler stops when it has converged or at a budget.
  std::optional<int> iterations;
  /// With no layout: the longest journey to look for.
  Seconds longest = 15 * kMinute;
  std::uint64_t seed = 0;

  /// Throws UsageError.
  void check() const;
};

struct RouteFlow {
  /// Of the rate at which passengers with a device take the route, so the interval includes the
  /// chance of who came.
  Interval share;
  Interval passengers;
  /// The mean time of the whole route; empty for a route of one sensor, or where none was seen.
  std::optional<Interval> total_seconds;
  /// The mean time of each leg. Not given by hour.
  std::vector<Interval> seconds;
};

struct HourFlows {
  /// Of the local day, with all days together.
  int hour;
  std::vector<RouteFlow> routes;
};

/// Routes whose passengers the data can't divide between them.
struct ConfusedRoutes {
  std::vector<std::size_t> routes;
  Interval share;
};

struct Convergence {
  int chains = 0;
  int iterations = 0;
  /// The worst over the shares: split R-hat, and the effective number of draws.
  double r_hat = 0;
  double effective_draws = 0;

  bool has_converged() const { return r_hat < 1.1; }
};

/// Devices seen at one sensor and later at another, whatever they passed between.
struct PairFlow {
  std::string from;
  std::string to;
  Interval passengers;
  /// Empty if the flow doesn't stand clear of chance.
  std::optional<Interval> seconds;
};

struct StationFlows {
  /// Beside the layout's.
  std::vector<RouteFlow> routes;
  std::vector<HourFlows> hours;
  std::vector<ConfusedRoutes> confused;
  /// Only with no layout.
  std::vector<PairFlow> pairs;

  std::uint64_t sightings = 0;
  Seconds period = 0;
  Interval missed;
  /// The share of sightings that repeat one of the same device at the same sensor.
  double repeats = 0;
  std::optional<Convergence> convergence;
  /// What was assumed, or should give pause, in whole sentences.
  std::vector<std::string> notes;
};

/// The share and the times of each route. Throws InputError if the sightings don't fit the layout
/// or the number of bits.
StationFlows estimate_flows(const Sightings& sightings, const Layout& layout,
                            const StationFlowOptions& options);

/// With no layout: the flow between each pair of sensors, by moments.
StationFlows estimate_flows(const Sightings& sightings, const StationFlowOptions& options);

}  // namespace ashtrace
