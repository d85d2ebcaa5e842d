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
          pair->in_hour(hour).excess[lag / static_cast<std::uint32_t>(step)] +=
              trail[i].weight * trail[j].weight;
        }
      }
    }
  }
}

/// Counts all pairs of sightings, whatever their IDs, in time and memory that follow the sightings
/// and not the length of the survey.
class ChancePairs {
 public:
  ChancePairs(const Log& log, std::size_t step)
      : log_(log), step_(step), by_tick_(log.sensors), last_ticks_(log.hour_starts.size()) {
    for (std::size_t sensor = 0; sensor < log.sensors; ++sensor) {
      if (log.traffic[sensor].size() * 16 > log.ticks()) {
        by_tick_[sensor].resize(log.ticks());
        for (const auto [tick, count] : log.traffic[sensor]) {
          by_tick_[sensor][tick] = count;
        }
      }
    }
    for (std::size_t hour = last_ticks_.size(); hour-- > 0;) {
      const bool goes_on = hour + 1 < last_ticks_.size() &&
                           log.hour_starts[hour + 1] == log.hour_starts[hour] + kHour;
      last_ticks_[hour] = goes_on ? last_ticks_[hour + 1] : (hour + 1) * kHour - 1;
    }
  }

  void count(Lags& pair) const {
    if (by_tick_[pair.to].empty()) {
      count_sparse(pair);
    } else {
      count_dense(pair);
    }
  }

 private:
  /// The longest lag of the pair's under one key, with no silent hour between.
  std::uint32_t reach(const Lags& pair, std::uint32_t tick) const {
    return std::min<std::size_t>({pair.bins * step_ - 1, log_.until_change(log_.time_of(tick)),
                                  last_ticks_[tick / kHour] - tick});
  }

  void count_sparse(Lags& pair) const {
    const auto to = log_.traffic[pair.to];
    const double ids = log_.ids();
    for (auto next = to.begin(); const auto [tick, count] : log_.traffic[pair.from]) {
      next = std::find_if(next, to.end(), [&](const Arrivals& other) { return other.tick > tick; });
      std::vector<double>& sums = pair.in_hour(log_.hour_of_day[tick / kHour]).by_chance;
      const std::uint32_t last = tick + reach(pair, tick);
      for (auto other = next; other != to.end() && other->tick <= last; ++other) {
        sums[(other->tick - tick) / static_cast<std::uint32_t>(step_)] +=
            count * other->count / ids;
      }
    }
  }

  void count_dense(Lags& pair) const {
    const auto from = log_.traffic[pair.from];
    const double ids = log_.ids();
    std::vector<float> sums(pair.bins * step_);
    for (std::size_t i = 0; i < from.size();) {
      const std::size_t hour = from[i].tick / kHour;
      std::ranges::fill(sums, 0);
      for (; i < from.size() && from[i].tick / kHour == hour; ++i) {
        const auto [tick, count] = from[i];
        const float* const later = &by_tick_[pair.to][tick];
        for (std::size_t lag = 1, last = reach(pair, tick); lag <= last; ++lag) {
          sums[lag] += count * later[lag];
        }
      }
      for (std::size_t bin = 0; double& sum : pair.in_hour(log_.hour_of_day[hour]).by_chance) {
        const auto own = std::span(sums).subspan(bin++ * step_, step_);
        sum += std::accumulate(own.begin(), own.end(), 0.0) / ids;
      }
    }
  }

  const Log& log_;
  std::size_t step_;
  /// Only of the busy sensors.
  std::vector<std::vector<float>> by_tick_;
  /// For each hour of the axis, the last tick before a silent one.
  std::vector<std::size_t> last_ticks_;
};

/// Minus the logarithm of Chernoff's bound on a Poisson count's passing its mean by `excess`. The
/// normal tail is far too thin where chance explains only a few pairs.
double surprise(double excess, double chance) {
  return (chance + excess) * std::log1p(excess / std::max(chance, 1e-9)) - excess;
}

/// The bins from the first to the last stretch that stands out from chance, with room for tails.
/// Empty unless one of them has `least_surprise`.
std::optional<std::pair<std::size_t, std::size_t>> find_peak(const Lags::Counts& counts,
                                                             double least_surprise) {
  const std::size_t bins = counts.excess.size();
  std::size_t first = bins;
  std::size_t end = 0;
  bool is_clear = false;
  for (std::size_t width = 2; width <= bins && (!is_clear || width <= bins / 12); width *= 2) {
    for (std::size_t at = 0; at + width <= bins; ++at) {
      const double excess = std::accumulate(&counts.excess[at], &counts.excess[at] + width, 0.0);
      const double chance =
          std::accumulate(&counts.by_chance[at], &counts.by_chance[at] + width, 0.0);
      if (excess > 4 * std::sqrt(kClumping * chance) + 2) {
        first = std::min(first, at);
        end = std::max(end, at + width);
        is_clear = is_clear || surprise(excess, chance) > least_surprise;
      }
    }
  }
  if (!is_clear) {
    return std::nullopt;
  }
  return std::pair(first / 2, std::min(bins, end + end / 4));
}

}  // namespace

void count_lags(const Log& log, std::size_t step, bool by_hour, std::vector<Lags>& pairs) {
  for (Lags& pair : pairs) {
    pair.all = {std::vector<double>(pair.bins), std::vector<double>(pair.bins)};
    pair.by_hour.assign(by_hour ? kHoursADay : 1, pair.all);
  }
  const ChancePairs chance(log, step);
  parallel_tasks(pairs.size() + 1, [&](std::size_t task) {
    if (task == pairs.size()) {
      count_same_id(log, step, pairs);
    } else {
      chance.count(pairs[task]);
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
  count_lags(log, step, false, pairs);

  const auto lasting = log.lasting_shares(longest);
  const double seen = (1 - options.missed.value_or(0)) * log.unflipped();
  const double caught = seen * seen * (1 - log.changes) * (1 - 1 / log.ids());
  // Four deviations' worth for two sensors, and Bonferroni's correction for more.
  const double least_surprise =
      kClumping * log.bunching * log.bunching * (8 + std::log(pairs.size() / 2.0));
  std::vector<PairFlow> flows;
  for (const Lags& pair : pairs) {
    const auto peak = find_peak(pair.all, least_surprise);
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
    } else {
      flow.passengers.low = 0;
    }
  }
  return flows;
}

}  // namespace ashtrace::wifi
