#include "ashtrace/audit/wifi_risk.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "ashtrace/wifi/linking.hpp"

namespace ashtrace {
namespace {

constexpr std::uint32_t kNone = UINT32_MAX;
constexpr std::size_t kWatchedCommuters = 400;
constexpr std::uint32_t kVaguenessS = 30;

/// Keeps the IDs that were at the sighting's sensor at about its time.
void narrow(std::optional<std::vector<std::uint64_t>>& suspects, const Sightings& ids,
            const Sighting& known) {
  std::vector<std::uint64_t> near;
  for (auto other =
           std::ranges::lower_bound(ids.items, known.time - kVaguenessS, {}, &Sighting::time);
       other != ids.items.end() && other->time <= known.time + kVaguenessS; ++other) {
    if (other->sensor == known.sensor &&
        (!suspects || std::ranges::binary_search(*suspects, other->id))) {
      near.push_back(other->id);
    }
  }
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  suspects = std::move(near);
}

}  // namespace

Interval entries_linked(const Station& station, const StationOptions& traffic, const Layout& layout,
                        const IdScheme& scheme) {
  StationKnowledge knowledge{{}, traffic.skewed, traffic.missed, traffic.changes};
  for (const std::uint64_t devices : station.devices) {
    knowledge.rates.push_back(devices / (traffic.hours * kHour * traffic.days));
  }
  const std::vector<std::uint32_t> exits = guess_exits(
      with_short_ids(station.sightings, scheme, traffic.seed), scheme, layout, knowledge);
  const std::vector<Sighting>& items = station.sightings.items;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ends(station.journeys.size(), {kNone, 0});
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    auto& [first, last] = ends[station.journey_of[i]];
    first = std::min(first, i);
    last = i;
  }
  double journeys = 0;
  double linked = 0;
  for (std::size_t journey = 0; journey < ends.size(); ++journey) {
    const auto [first, last] = ends[journey];
    const Route& route = layout.routes[station.journeys[journey].route];
    if (first < last && items[first].sensor == route.sensors.front() &&
        items[last].sensor == route.sensors.back()) {
      ++journeys;
      linked += exits[first] == last ? 1 : 0;
    }
  }
  return wilson_interval(linked, journeys);
}

Interval commuters_isolated(const Station& station, const Sightings& ids) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> sightings_of;
  for (std::uint32_t i = 0; i < ids.items.size(); ++i) {
    const std::uint32_t commuter = station.journeys[station.journey_of[i]].commuter;
    if (commuter > 0 && commuter <= kWatchedCommuters) {
      sightings_of[commuter].push_back(i);
    }
  }
  double isolated = 0;
  for (const auto& [commuter, own] : sightings_of) {
    std::optional<std::vector<std::uint64_t>> suspects;
    for (const std::uint32_t known : own) {
      if (station.journey_of[known] != station.journey_of[own.back()]) {
        narrow(suspects, ids, ids.items[known]);
      }
    }
    isolated += suspects == std::vector{ids.items[own.back()].id} ? 1 : 0;
  }
  return wilson_interval(isolated, sightings_of.size());
}

}  // namespace ashtrace
