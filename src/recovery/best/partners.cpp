#include "ashtrace/recovery/best/partners.hpp"

#include <algorithm>
#include <bit>

namespace ashtrace::best {
namespace {

/// Often the home, and otherwise the more frequent of two.
PlaceId pick_haunt(const Routine& routine, SeededRandom& random) {
  if (random.chance(0.25)) {
    return routine.places[0];
  }
  const std::size_t first = random.below(routine.count());
  const std::size_t second = random.below(routine.count());
  const auto returns = [&](std::size_t rank) {
    return routine.haunts[Routine::kAtHome + rank].draws[1];
  };
  return routine.places[returns(second) > returns(first) ? second : first];
}

}  // namespace

Partners::Partners(const Town& town, const Itineraries& itineraries, std::size_t day)
    : first_(town.days.starts[day]) {
  for (TrackId track = 0; track < itineraries.size(); ++track) {
    PlaceId before = day > 0 ? itineraries[track][day - 1].back().place : kUnseen;
    SlotId slot = first_;
    for (const auto [place, end] : itineraries[track][day]) {
      if (place != before && before != kUnseen) {
        by_track_.items.push_back({slot, before, track});
      }
      if (place != kUnseen) {
        by_track_.items.push_back({slot, place, track});
      }
      before = place;
      slot = end;
    }
    by_track_.close_group();
  }
  by_place_ = gather_groups<Event>(town.spots.size(), [&](const auto& add) {
    std::ranges::for_each(by_track_.items, [&](const Event& event) { add(event.place, event); });
  });
  by_slot_ = gather_groups<Event>(town.days.starts[day + 1] - first_, [&](const auto& add) {
    std::ranges::for_each(by_place_.items,
                          [&](const Event& event) { add(event.slot - first_, event); });
  });
}

TrackId Partners::suggest(TrackId track, const Routine& routine, SeededRandom& random) const {
  const auto any_of = [&](std::span<const Event> events) {
    return events.empty() ? Event{first_, routine.places[0], track}
                          : events[random.below(events.size())];
  };
  const Event own = any_of(by_track_[track]);
  const PlaceId place = random.chance(0.6) ? own.place : pick_haunt(routine, random);
  if (random.chance(place == own.place ? 0.2 : 0.6)) {
    return any_of(by_place_[place]).track;
  }
  // A journey may take a slot longer than the track's own move.
  const SlotId shift = random.chance(0.2) ? 2 * random.below(2) : 1;
  const SlotId slot = own.slot - first_ + shift - 1;
  return slot < by_slot_.size() ? any_of(around(by_slot_[slot], place, random)).track : track;
}

/// The events at the place, and a number on either side that is as likely to be of any order of
/// magnitude.
std::span<const Partners::Event> Partners::around(std::span<const Event> events, PlaceId place,
                                                  SeededRandom& random) {
  const auto there = std::ranges::equal_range(events, place, {}, &Event::place);
  const std::ptrdiff_t reach =
      1 << random.below(std::min<int>(5, std::bit_width(events.size()))) >> (there.empty() ? 0 : 1);
  return {there.begin() - std::min(reach, there.begin() - events.begin()),
          there.end() + std::min(reach, events.end() - there.end())};
}

}  // namespace ashtrace::best
