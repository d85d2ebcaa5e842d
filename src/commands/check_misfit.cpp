#include "ashtrace/commands/check_misfit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace ashtrace::release_check {
namespace {

std::vector<PlaceId> match_names(const Places& shown, const Places& truth) {
  std::map<std::string, PlaceId> place_named;
  for (PlaceId place = 0; place < truth.size(); ++place) {
    place_named[truth.name(place)] = place;
  }
  std::vector<PlaceId> place_of;
  place_of.reserve(shown.size());
  for (PlaceId place = 0; place < shown.size(); ++place) {
    place_of.push_back(place_named.try_emplace(shown.name(place), kUnseen).first->second);
  }
  return place_of;
}

/// `find(cell, true cells of its slot)` gives the range of those that match it.
template <typename Table, typename Truth, typename Find>
double misfit_by(const Table& table, const Truth& truth, std::uint32_t step, const Find& find) {
  const bool by_instant = table.timeline.clock.has_offsets() && truth.timeline.clock.has_offsets();
  const auto start_of = [&](const Slot& slot) {
    return table.timeline.length.is_none() ? 0 : by_instant ? slot.start : slot.local_start();
  };
  double error = 0;
  double sum = 1;
  for (SlotId slot = 0; slot < table.timeline.size(); ++slot) {
    const auto& slots = truth.timeline.slots;
    const auto same =
        std::ranges::equal_range(slots, start_of(table.timeline.slots[slot]), {}, start_of);
    const auto cells =
        same.empty() ? decltype(truth.cells[0])() : truth.cells[same.begin() - slots.begin()];
    for (const auto& cell : table.cells[slot]) {
      if (cell.kind == PublishedCell::Kind::kShown) {
        const auto found = find(cell, cells);
        const double count = found.empty() ? 0 : found.front().count;
        error += std::max(0.0, std::abs(cell.value - count) - step / 2.0 + 0.5 * (step % 2));
        sum += std::max(cell.value, count);
      }
    }
  }
  return error / sum;
}

}  // namespace

double misfit_of(const PublishedCounts& table, const Counts& truth, std::uint32_t step) {
  const std::vector<PlaceId> place_of = match_names(table.places, truth.places);
  return misfit_by(table, truth, step, [&](const PublishedCell& cell, auto cells) {
    return std::ranges::equal_range(cells, place_of[cell.place], {}, &PlaceCount::place);
  });
}

double misfit_of(const PublishedFlows& table, const Flows& truth, std::uint32_t step) {
  const std::vector<PlaceId> place_of = match_names(table.places, truth.places);
  return misfit_by(table, truth, step, [&](const PublishedFlow& cell, auto cells) {
    return std::ranges::equal_range(
        cells, std::pair(place_of[cell.origin], place_of[cell.destination]), {},
        [](const Flow& flow) { return std::pair(flow.origin, flow.destination); });
  });
}

}  // namespace ashtrace::release_check
