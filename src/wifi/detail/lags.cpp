#include "ashtrace/wifi/detail/lags.hpp"

#include <algorithm>
#include <numeric>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace::wifi {
namespace {

void count_same_id(const Log& log, std::size_t step, std::vector<Lags>& pairs) {
  std::vector<Lags*> pair_of(log.sensors * log.sensors);
  std::size_t longest = 0;
  for (Lags& pair : pairs) {
    pair_of[pair.from * log.sensors + pair.to] = &pair;
    longest = std::max(longest, pair.bins * step);
  }
  for (std::size_t group = 0; group < log.trails.size(); ++group) {
    const auto trail = log.trails[group];
    for (std::size_t i = 0; i < trail.size(); ++i) {
      const std::size_t hour = log.hour_of(trail[i]);
      for (auto j = i + 1; j < trail.size() && trail[j].time - trail[i].time < longest; ++j) {
        const std::uint32_t lag = trail[j].time - trail[i].time;
        Lags* const pair = pair_of[trail[i].sensor * log.sensors + trail[j].sensor];
        if (pair != nullptr && lag > 0 && lag < pair->bins * step) {
          pair->by_hour[hour].excess[lag / static_cast<std::uint32_t>(step)] +=
              trail[i].weight * trail[j].weight;
        }
      }
    }
  }
}

/// Sightings by sensor and second, whatever their IDs.
struct Traffic {
  std::vector<std::vector<float>> counts;
  /// For each second with a sighting: the longest lag under its key, with no silent hour between.
  std::vector<std::uint32_t> reach;

  explicit Traffic(const Log& log)
      : counts(log.sensors, std::vector<float>(log.ticks())), reach(log.ticks()) {
    const std::size_t hours = log.hour_of_day.size();
    std::vector<std::uint32_t> skipped(hours);
    for (const Seen& seen : log.trails.items) {
      counts[seen.sensor][seen.tick] += seen.weight;
      reach[seen.tick] = log.until_change(seen.time);
      skipped[seen.tick / kHour] = seen.time - seen.tick;
    }
    for (std::size_t tick = reach.size(), last = tick - 1; tick-- > 0;) {
      last = skipped[tick / kHour] == skipped[last / kHour] ? last : tick;
      reach[tick] = std::min<std::size_t>(reach[tick], last - tick);
    }
  }
};

void count_chance(const Log& log, const Traffic& traffic, std::size_t step, Lags& pair) {
  const std::vector<float>& from = traffic.counts[pair.from];
  std::vector<float> sums(pair.bins * step);
  for (std::size_t hour = 0; hour < log.hour_of_day.size(); ++hour) {
    std::ranges::fill(sums, 0);
    for (std::size_t tick = hour * kHour; tick < (hour + 1) * kHour; ++tick) {
      if (const float count = from[tick]; count != 0) {
        const float* const later = &traffic.counts[pair.to][tick];
        const std::size_t end = std::min(sums.size(), traffic.reach[tick] + std::size_t{1});
        for (std::size_t lag = 1; lag < end; ++lag) {
          sums[lag] += count * later[lag];
        }
      }
    }
    for (std::size_t lag = 1; lag < sums.size(); ++lag) {
      pair.by_hour[log.hour_of_day[hour]].by_chance[lag / step] += sums[lag] / log.ids();
    }
  }
}

/// The bins from the first to the last stretch that stands clear of chance, with room for tails.
std::optional<std::pair<std::size_t, std::size_t>> find_peak(const Lags::Counts& counts) {
  const std::size_t bins = counts.excess.size();
  std::size_t first = bins;
  std::size_t end = 0;
  for (std::size_t width = 2; width <= bins && (end == 0 || width <= bins / 12); width *= 2) {
    for (std::size_t at = 0; at + width <= bins; ++at) {
      const double excess = std::accumulate(&counts.excess[at], &counts.excess[at] + width, 0.0);
      const double chance =
          std::accumulate(&counts.by_chance[at], &counts.by_chance[at] + width, 0.0);
      if (excess > 4 * std::sqrt(kClumping * chance) + 2) {
        first = std::min(first, at);
        end = std::max(end, at + width);
      }
    }
  }
  if (end == 0) {
    return std::nullopt;
  }
  return std::pair(first / 2, std::min(bins, end + end / 4));
}

}  // namespace

void count_lags(const Log& log, std::size_t step, std::vector<Lags>& pairs) {
  for (Lags& pair : pairs) {
    pair.all = {std::vector<double>(pair.bins), std::vector<double>(pair.bins)};
    pair.by_hour.assign(kHoursADay, pair.all);
  }
  const Traffic traffic(log);
  parallel_tasks(pairs.size() + 1, [&](std::size_t task) {
    if (task == pairs.size()) {
      count_same_id(log, step, pairs);
    } else {
      count_chance(log, traffic, step, pairs[task]);
    }
  });
  for (Lags& pair : pairs) {
    for (Lags::Counts& hour : pair.by_hour) {
      for (std::size_t bin = 0; bin < pair.bins; ++bin) {
        pair.all.excess[bin] += hour.excess[bin] -= hour.by_chance[bin];
        pair.all.by_chance[bin] += hour.by_chance[bin];
      }
    }
  }
}

std::vector<PairFlow> find_pair_flows(const Log& log, const std::vector<std::string>& sensors,
                                      const StationFlowOptions& options) {
  // Few pairs outlast most of a key's period, and correcting for that would magnify their noise.
  const Seconds period = log.scheme.period;
  const std::size_t longest =
      period > 0 ? std::min(options.longest, period * 3 / 4) : options.longest;
  const std::size_t step = longest / 180 + 1;
  std::vector<Lags> pairs;
  for (std::size_t from = 0; from < log.sensors; ++from) {
    for (std::size_t to = 0; to < log.sensors; ++to) {
      if (from != to) {
        pairs.emplace_back(from, to, longest / step);
      }
    }
  }
  count_lags(log, step, pairs);

  const auto lasting = log.lasting_shares(longest);
  const double seen = (1 - options.missed.value_or(0)) * log.unflipped();
  const double caught = seen * seen * (1 - log.changes) * (1 - 1 / log.ids());
  std::vector<PairFlow> flows;
  for (const Lags& pair : pairs) {
    const auto peak = find_peak(pair.all);
    const auto [first, end] = peak.value_or(std::pair(0, pair.bins));
    std::array<double, 2> moments{};
    std::array<double, 3> variances{};
    for (std::size_t bin = first; bin < end; ++bin) {
      const double lag = bin * step + (step - 1) / 2.0;
      const double scale = 1 / (caught * std::max(lasting[pair.from][lag], 0.01));
      const double variance =
          std::pow(scale * log.bunching, 2) *
          std::max(0.0, kClumping * pair.all.by_chance[bin] + pair.all.excess[bin]);
      moments = {moments[0] + scale * pair.all.excess[bin],
                 moments[1] + scale * pair.all.excess[bin] * lag};
      variances = {variances[0] + variance, variances[1] + variance * lag,
                   variances[2] + variance * lag * lag};
    }
    PairFlow& flow = flows.emplace_back(sensors[pair.from], sensors[pair.to],
                                        normal_interval(moments[0], std::sqrt(variances[0])));
    if (peak && moments[0] > 0) {
      const double mean = moments[1] / moments[0];
      const double variance = variances[2] - 2 * mean * variances[1] + mean * mean * variances[0];
      flow.seconds = normal_interval(mean, std::sqrt(std::max(variance, 0.0)) / moments[0]);
    }
  }
  return flows;
}

}  // namespace ashtrace::wifi
