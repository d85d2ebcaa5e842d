#include <algorithm>
#include <bitset>
#include <numeric>

#include "ashtrace/wifi/detail/log.hpp"

namespace ashtrace::wifi {
namespace {

constexpr std::uint32_t kLongestWindow = 15 * kMinute;
constexpr std::uint32_t kBeatS = 10;

/// When, within a window, one ID was at one sensor.
struct Presence {
  std::bitset<kLongestWindow / kBeatS> beats;
  std::bitset<kLongestWindow / kMinute> minutes;
};

/// Calls `visit` with the sightings of each ID in each window.
template <typename Visit>
void for_each_stay(const Groups<Seen>& by_id, std::uint32_t window, const Visit& visit) {
  for (std::size_t id = 0; id < by_id.size(); ++id) {
    for (auto rest = by_id[id]; !rest.empty();) {
      const std::uint32_t start = rest[0].time / window * window;
      const auto end =
          std::ranges::find_if(rest, [&](const Seen& seen) { return seen.time - start >= window; });
      visit(std::span(rest.begin(), end), start);
      rest = {end, rest.end()};
    }
  }
}

}  // namespace

void leave_out_fixed_devices(Log& log) {
  // No window holds a change of key.
  std::uint32_t window = kLongestWindow;
  while (log.scheme.period % window != 0) {
    window -= kMinute;
  }
  if (window < 5 * kMinute) {
    return;
  }
  const auto window_of = [&](std::span<const Seen> stay, std::uint32_t start) {
    return (stay[0].tick + window - (stay[0].time - start)) / window;
  };
  const std::size_t windows = log.ticks() / window + 2;
  std::vector<Presence> presences(log.sensors);
  const auto for_each_presence = [&](std::span<const Seen> stay, std::uint32_t start,
                                     const auto& visit) {
    for (const Seen& seen : stay) {
      presences[seen.sensor].beats.set((seen.time - start) / kBeatS);
      presences[seen.sensor].minutes.set((seen.time - start) / kMinute);
    }
    for (const Seen& seen : stay) {
      if (Presence& presence = presences[seen.sensor]; presence.minutes.any()) {
        visit(window_of(stay, start) * log.sensors + seen.sensor, presence);
        presence = {};
      }
    }
  };
  std::vector<float> beats(windows * log.sensors);
  for_each_stay(log.trails, window, [&](std::span<const Seen> stay, std::uint32_t start) {
    for_each_presence(stay, start, [&](std::size_t cell, const Presence& presence) {
      beats[cell] += presence.beats.count();
    });
  });

  Groups<Seen> kept;
  kept.items.reserve(log.trails.items.size());
  std::vector<double> ids_lost(windows);
  std::vector<double> sightings_kept(windows);
  for_each_stay(log.trails, window, [&](std::span<const Seen> stay, std::uint32_t start) {
    bool is_fixed = false;
    for_each_presence(stay, start, [&](std::size_t cell, const Presence& presence) {
      const double usual = beats[cell] / log.ids();
      is_fixed |= presence.minutes.count() * kMinute >= 0.85 * window &&
                  presence.beats.count() > 2 * usual + 6 * std::sqrt(usual) + 5;
    });
    if (is_fixed) {
      ++ids_lost[window_of(stay, start)];
    } else {
      sightings_kept[window_of(stay, start)] += stay.size();
      kept.items.insert(kept.items.end(), stay.begin(), stay.end());
    }
    const std::size_t end = stay.data() + stay.size() - log.trails.items.data();
    if (end == log.trails.starts[kept.size() + 1]) {
      kept.close_group();
    }
  });
  log.fixed_sightings = log.trails.items.size() - kept.items.size();
  log.ids_lost = std::inner_product(ids_lost.begin(), ids_lost.end(), sightings_kept.begin(), 0.0) /
                 std::max<std::size_t>(kept.items.size(), 1);
  kept.starts.erase(std::ranges::unique(kept.starts).begin(), kept.starts.end());
  log.trails = std::move(kept);
}

}  // namespace ashtrace::wifi
