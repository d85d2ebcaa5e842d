#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "ashtrace/wifi/detail/log.hpp"

namespace ashtrace::wifi {
namespace {

/// Gaps of 0, 1, 2-3, 4-5, 6-7, 8-11… seconds.
std::size_t class_of(std::uint32_t gap) {
  const int width = std::bit_width(gap);
  return gap < 4 ? width : 2 * width - 3 + (gap >> (width - 2) & 1);
}

/// The pairs of sightings at one sensor, under one key, that are `first` to `last` seconds apart.
double count_all_pairs(const Log& log, std::uint32_t first, std::uint32_t last) {
  double pairs = 0;
  for (std::size_t sensor = 0; sensor < log.sensors; ++sensor) {
    const auto own = log.traffic[sensor];
    double within = 0;
    for (std::size_t begin = 0, end = 0; const auto [tick, count] : own) {
      const std::uint32_t reach = std::min(last, log.until_change(log.time_of(tick)));
      for (; end < own.size() && own[end].tick <= tick + reach; ++end) {
        within += own[end].count;
      }
      for (; begin < end && own[begin].tick < tick + first; ++begin) {
        within -= own[begin].count;
      }
      pairs += count * (first == 0 ? (within - 1) / 2 : within);
    }
  }
  return pairs;
}

/// The longest gap up to which one ID's sightings at a sensor are clearly closer than chance has
/// them, or -1.
Seconds find_repeat_window(const Log& log, Seconds longest) {
  Seconds window = -1;
  for (std::uint32_t first = 0, last = 0; first <= longest; first = last + 1, last = 3 * first) {
    last = std::min<Seconds>(last, longest);
    double same_id = 0;
    for (std::size_t group = 0; group < log.trails.size(); ++group) {
      const auto trail = log.trails[group];
      for (std::size_t i = 0; i < trail.size(); ++i) {
        for (auto j = i + 1; j < trail.size() && trail[j].time - trail[i].time <= last; ++j) {
          same_id += trail[j].sensor == trail[i].sensor && trail[j].time - trail[i].time >= first;
        }
      }
    }
    const double by_chance = count_all_pairs(log, first, last) / log.ids();
    // Repeats also bunch the chance pairs, and so widen their spread.
    if (same_id - by_chance > 4 * std::sqrt(by_chance * (window < 0 ? 1 : 6)) + 1) {
      window = last;
    }
  }
  return window;
}

/// A sighting's own chance of being no repeat depends on who else has its ID, which would bias a
/// count of pairs. Its sensor's mean doesn't.
void level_weights(Log& log) {
  std::vector<double> sums(log.sensors);
  std::vector<double> counts(log.sensors);
  for (const Seen& seen : log.trails.items) {
    sums[seen.sensor] += seen.weight;
    ++counts[seen.sensor];
  }
  for (Seen& seen : log.trails.items) {
    seen.weight = sums[seen.sensor] / counts[seen.sensor];
    log.bunching = std::max(log.bunching, 2.0 - seen.weight);
  }
  for (std::size_t sensor = 0; sensor < log.sensors; ++sensor) {
    for (Arrivals& arrivals : log.traffic[sensor]) {
      arrivals.count *= sums[sensor] / counts[sensor];
    }
  }
}

}  // namespace

// A repeat has a hazard that depends on the time since the ID was last at the sensor. It is fitted
// by expectation-maximisation, against the rate of first sightings at that moment.
void weigh_repeats(Log& log, Seconds longest_repeat) {
  const Seconds window = find_repeat_window(log, longest_repeat);
  if (window < 0) {
    return;
  }
  std::vector<Seen>& items = log.trails.items;
  std::vector<std::pair<std::size_t, std::uint32_t>> suspects;
  std::vector<double> waiting(window + 1);
  std::vector<std::size_t> last(log.sensors, items.size());
  for (std::size_t group = 0; group < log.trails.size(); ++group) {
    for (auto i = log.trails.starts[group]; i < log.trails.starts[group + 1]; ++i) {
      const auto wait_of = [&](std::size_t at) {
        return std::min<Seconds>(window, log.until_change(items[at].time));
      };
      ++waiting[wait_of(i)];
      const std::size_t before = std::exchange(last[items[i].sensor], i);
      if (before >= log.trails.starts[group] && before < i &&
          items[i].time - items[before].time <= window) {
        suspects.emplace_back(i, items[i].time - items[before].time);
        --waiting[wait_of(before)];
        ++waiting[suspects.back().second];
        items[i].weight = 0.5F;
      }
    }
  }
  std::partial_sum(waiting.rbegin(), waiting.rend(), waiting.rbegin());
  std::vector<double> exposure(class_of(window) + 1, 1e-9);
  for (std::uint32_t gap = 0; gap <= window; ++gap) {
    exposure[class_of(gap)] += gap == 0 ? waiting[gap] / 2 : waiting[gap];
  }

  const std::size_t bins = log.ticks() / log.bin_s;
  const auto bin_of = [&](const Seen& seen) { return seen.sensor * bins + seen.tick / log.bin_s; };
  for (int round = 0; round < 30; ++round) {
    std::vector<double> firsts(log.sensors * bins);
    for (const Seen& seen : items) {
      firsts[bin_of(seen)] += seen.weight;
    }
    std::vector<double> repeats(exposure.size());
    for (const auto& [i, gap] : suspects) {
      repeats[class_of(gap)] += 1 - items[i].weight;
    }
    for (const auto& [i, gap] : suspects) {
      const double rate = (firsts[bin_of(items[i])] - items[i].weight + 0.3) / log.bin_s;
      items[i].echo = log.ids() * repeats[class_of(gap)] / exposure[class_of(gap)];
      items[i].weight = rate / (rate + items[i].echo);
    }
  }
  level_weights(log);
}

}  // namespace ashtrace::wifi
