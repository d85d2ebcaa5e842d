#include "ashtrace/protect/flow_defence.hpp"

#include <algorithm>
#include <utility>

namespace ashtrace {

PublishedFlows hide_and_round(const Flows& flows, const CountDefence& defence) {
  // Flows that aren't shown are as if they were empty, and there may be very many.
  const auto is_shown = [&](const Flow& flow) { return defence.shown(flow.count).has_value(); };
  std::vector<std::pair<PlaceId, PlaceId>> pairs;
  for (const Flow& flow : flows.cells.items) {
    if (is_shown(flow)) {
      pairs.emplace_back(flow.origin, flow.destination);
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());

  Counts counts{.timeline = flows.timeline};
  for (SlotId slot = 0; slot < flows.cells.size(); ++slot) {
    for (const Flow& flow : flows.cells[slot]) {
      if (is_shown(flow)) {
        const auto pair = std::ranges::lower_bound(pairs, std::pair(flow.origin, flow.destination));
        counts.cells.items.emplace_back(pair - pairs.begin(), flow.count);
      }
    }
    counts.cells.close_group();
  }
  PublishedCounts listed = with_hidden_listed(hide_and_round(counts, defence));
  PublishedFlows published{
      flows.places, std::move(listed.timeline), {std::move(listed.cells.starts), {}}};
  published.cells.items.reserve(listed.cells.items.size());
  for (const auto& [pair, kind, value] : listed.cells.items) {
    published.cells.items.push_back({pairs[pair].first, pairs[pair].second, kind, value});
  }
  if (defence.hide_below > 0) {
    published.absent_below = defence.hide_below;
  }
  return published;
}

}  // namespace ashtrace
