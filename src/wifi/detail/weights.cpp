#include "ashtrace/wifi/detail/weights.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ashtrace::wifi {
namespace {

/// Nothing is quite impossible, so that a chain can leave any state.
constexpr double kLeastMissed = 1e-4;
constexpr float kLeastRate = 1e-7F;
constexpr float kLeastDelay = 1e-5F;
constexpr double kUnlikelyTail = 2e-4;

/// The chance that a leg ends each number of bins after the one in which it began.
std::vector<float> delays_of(const Travel& travel, std::size_t lags, std::uint32_t bin_s) {
  std::vector<float> delays(lags / bin_s + 2);
  const std::size_t step = std::max<std::size_t>(1, lags / 200);
  for (std::size_t i = 0; const double chance : travel.chances(lags / step, step)) {
    const double bins = (i++ * step + (step - 1) / 2.0) / bin_s;
    const auto whole = static_cast<std::size_t>(bins);
    delays[whole] += chance * (whole + 1 - bins);
    delays[whole + 1] += chance * (bins - whole);
  }
  std::ranges::replace_if(delays, [](float chance) { return chance < kLeastDelay; }, 0);
  while (delays.back() == 0) {
    delays.pop_back();
  }
  return delays;
}

/// The rate at which those who leave at the rate `departures` arrive.
std::vector<float> delayed(std::span<const float> departures, std::span<const float> delays) {
  std::vector<float> arrivals(departures.size());
  for (std::size_t delay = 0; delay < delays.size(); ++delay) {
    if (const float chance = delays[delay]; chance > 0) {
      for (std::size_t bin = delay; bin < departures.size(); ++bin) {
        arrivals[bin] += chance * departures[bin - delay];
      }
    }
  }
  return arrivals;
}

/// The rate of `arrivals` as it bears on those who open a fragment: all who left under an earlier
/// key, but only the share `broken` of the rest. Taking all alike would expect a train's crowd that
/// came after the change to arrive unlinked, and too few of one that came before.
std::vector<float> unlinked(const Log& log, std::span<const float> departures,
                            std::span<const float> delays, float broken,
                            std::vector<float> arrivals) {
  if (log.scheme.period < log.bin_s) {
    return arrivals;
  }
  for (std::size_t bin = 0; bin < arrivals.size(); ++bin) {
    const std::size_t since = log.since_change(log.time_of(bin * log.bin_s + log.bin_s / 2));
    float cut_rate = 0;
    float cut = 0;
    for (auto delay = since / log.bin_s + 1; delay < std::min(delays.size(), bin + 1); ++delay) {
      cut_rate += delays[delay] * departures[bin - delay];
      cut += delays[delay];
    }
    arrivals[bin] = std::lerp(cut_rate, arrivals[bin], broken) / std::lerp(cut, 1.0F, broken);
  }
  return arrivals;
}

}  // namespace

void Weights::update(const Graph& graph, const Profile& profile, const Demand& demand) {
  stops = graph.shapes.stops.size();
  unseen = 1 - (1 - std::max(profile.missed, kLeastMissed)) * graph.log.unflipped();
  update_hops(graph, profile);
  update_edges(graph);
  update_rates(graph, profile, demand);
}

void Weights::update_hops(const Graph& graph, const Profile& profile) {
  hops.clear();
  unbroken.clear();
  reach_from.assign(graph.log.sensors, 0);
  reach_to = reach_from;
  for (const Shapes::Hop& hop : graph.shapes.hops) {
    const auto [route, from] = graph.shapes.stops[hop.from];
    const std::size_t legs = hop.to - hop.from;
    const double lasts = std::pow(1 - graph.log.changes, legs);
    const double skips = std::pow(unseen, legs - 1);
    const double odds = (1 - unseen) * skips * lasts * graph.log.ids();
    double arrived = 0;
    std::uint32_t reach = 0;
    for (const double chance :
         Travel::sum(std::span(profile.travels[route]).subspan(from, legs)).chances(hop.lags)) {
      reach += (1 - arrived) * skips > kUnlikelyTail ? 1 : 0;
      hops.push_back(odds * chance);
      unbroken.push_back(lasts * (arrived += chance));
    }
    const std::vector<SensorId>& sensors = graph.layout.routes[route].sensors;
    reach_from[sensors[from]] = std::max(reach_from[sensors[from]], reach);
    reach_to[sensors[from + legs]] = std::max(reach_to[sensors[from + legs]], reach);
  }
}

// An edge is open unless one of the hops across it is made.
void Weights::update_edges(const Graph& graph) {
  openings.assign(graph.edge_lags * stops, 1);
  closings = openings;
  for (const Shapes::Hop& hop : graph.shapes.hops) {
    const float is_next_seen = (1 - unseen) * std::pow(unseen, hop.to - hop.from - 1);
    for (std::size_t lag = 0; lag < graph.edge_lags; ++lag) {
      const float is_made =
          is_next_seen * unbroken[hop.offset + std::min<std::size_t>(lag, hop.lags - 1)];
      openings[lag * stops + hop.to] -= is_made;
      closings[lag * stops + hop.from] -= is_made;
    }
  }
}

void Weights::update_rates(const Graph& graph, const Profile& profile, const Demand& demand) {
  const Log& log = graph.log;
  const std::size_t bins = demand.starts[0].size();
  const std::size_t bins_an_hour = kHour / log.bin_s;
  const float seen = 1 - unseen;
  const float flipped = (1 - profile.missed) * (1 - log.unflipped());
  rates.resize(bins * stops);
  strays.assign(bins * log.sensors, kLeastRate);
  std::vector<float> arrivals;
  std::vector<float> openers;
  for (std::uint32_t stop = 0; const auto [index, place] : graph.shapes.stops) {
    const Route& route = graph.layout.routes[index];
    if (place == 0) {
      openers = arrivals = demand.starts[route.sensors[0]];
    } else {
      const std::vector<float> delays = delays_of(profile.travels[index][place - 1],
                                                  lag_limit(route, place - 1, place), log.bin_s);
      const std::vector<float> departures = std::exchange(arrivals, delayed(arrivals, delays));
      const float broken = std::max(openings[(graph.edge_lags - 1) * stops + stop], kLeastRate);
      openers = unlinked(log, departures, delays, broken, arrivals);
    }
    for (std::size_t hour = 0; hour < log.hour_of_day.size(); ++hour) {
      const float share = demand.mix[log.hour_of_day[hour]][index];
      for (std::size_t bin = hour * bins_an_hour; bin < (hour + 1) * bins_an_hour; ++bin) {
        rates[bin * stops + stop] = seen * share * openers[bin] + kLeastRate;
        strays[bin * log.sensors + route.sensors[place]] += flipped * share * arrivals[bin];
      }
    }
    ++stop;
  }
}

}  // namespace ashtrace::wifi
