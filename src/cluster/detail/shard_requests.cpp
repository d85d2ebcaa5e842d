#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include "ashtrace/cluster/detail/requests.hpp"
#include "ashtrace/protect/presence.hpp"

namespace ashtrace::detail {
namespace {

std::span<const PlaceCount> cells_of(const Counts& counts, SlotId slot) {
  return slot == Presence::kNoSlot ? std::span<const PlaceCount>() : counts.cells[slot];
}

void add_cells(std::span<const PlaceCount> first, std::span<const PlaceCount> second,
               Groups<PlaceCount>& sums) {
  std::vector<PlaceCount> both;
  std::ranges::merge(first, second, std::back_inserter(both), {}, &PlaceCount::place,
                     &PlaceCount::place);
  for (std::size_t i = 0; i < both.size(); ++i) {
    if (i > 0 && both[i].place == both[i - 1].place) {
      sums.items.back().count += both[i].count;
    } else {
      sums.items.push_back(both[i]);
    }
  }
  sums.close_group();
}

}  // namespace

Records Resolution::view(Records shard) const {
  return cells ? with_places(std::move(shard), cells->places, cells->place_of) : std::move(shard);
}

Census CensusRequest::answer(Records shard) const {
  return take_census(resolution.view(std::move(shard)), resolution.options);
}

void CensusRequest::merge(Answer& total, const Answer& other) const {
  total.add(other, resolution.options);
}

DrawnSets DrawRequest::answer(Records shard) const {
  return draw_sets(resolution.view(std::move(shard)), resolution.options, quotas);
}

void DrawRequest::merge(Answer& total, const Answer& other) const { total.add(other); }

CrowdsRequest::Answer CrowdsRequest::answer(Records shard) const {
  return count_crowds(resolution.view(std::move(shard)), resolution.options, lists, enough);
}

void CrowdsRequest::merge(Answer& total, const Answer& other) const {
  std::ranges::transform(total, other, total.begin(), std::plus());
}

UnicityRequest::Answer UnicityRequest::answer(const Records& shard) const {
  return measure_unicity(shard, options);
}

void UnicityRequest::merge(Answer& /*total*/, const Answer& /*other*/) const {
  throw std::logic_error("enumeration needs everybody in one shard");
}

SlotsRequest::Answer SlotsRequest::answer(const Records& shard) const {
  const Traces traces = to_traces(shard, length);
  return {traces.points.items.size(), traces.timeline.slots};
}

void SlotsRequest::merge(Answer& total, const Answer& other) const {
  total.points += other.points;
  std::ranges::set_union(std::exchange(total.slots, {}), other.slots,
                         std::back_inserter(total.slots));
}

Counts CountsRequest::answer(const Records& shard) const {
  Traces traces = to_traces(shard, timeline.length);
  const std::vector<SlotId> slot_of = match_slots(traces.timeline, timeline);
  if (std::ranges::count(slot_of, Presence::kNoSlot) > 0) {
    throw std::runtime_error(kRowsChanged);
  }
  for (Point& point : traces.points.items) {
    point.slot = slot_of[point.slot];
  }
  traces.timeline = timeline;
  Counts counts = aggregate(traces, gaps);
  counts.places = {};
  return counts;
}

void CountsRequest::merge(Answer& total, const Answer& other) const {
  Counts sum{.timeline = {timeline.clock, timeline.length, {}}};
  std::ranges::set_union(total.timeline.slots, other.timeline.slots,
                         std::back_inserter(sum.timeline.slots));
  const std::vector<SlotId> ones = match_slots(sum.timeline, total.timeline);
  const std::vector<SlotId> others = match_slots(sum.timeline, other.timeline);
  for (SlotId slot = 0; slot < sum.timeline.size(); ++slot) {
    add_cells(cells_of(total, ones[slot]), cells_of(other, others[slot]), sum.cells);
  }
  total = std::move(sum);
}

PartSums SumsRequest::answer(const Records& shard) const {
  const Traces traces = to_traces(shard, timeline.length);
  return sum_part(query, [&](Meter& meter) { private_counts(traces, timeline, gaps, meter); });
}

void SumsRequest::merge(Answer& total, const Answer& other) const { total.add(other); }

}  // namespace ashtrace::detail
