#include "ashtrace/protect/private_counts.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/geo/place_finder.hpp"
#include "ashtrace/protect/presence.hpp"

namespace ashtrace {
namespace {

void check_size(std::size_t places, std::size_t slots) {
  constexpr std::size_t kMostSlots = 1'000'000;
  if (slots > kMostSlots || places * slots > kMostPrivateCells) {
    throw UsageError(formatted(
        "a private table may have {} cells and {} slots, and this one has {} and {} or more; use "
        "fewer or larger places, a longer --slot or a shorter period",
        with_commas(kMostPrivateCells), with_commas(kMostSlots), counted(places, "place", "places"),
        counted(slots, "slot", "slots")));
  }
}

Contributions contributions_of(const Traces& traces, const Presence& presence,
                               const Levels& levels) {
  Contributions cells;
  cells.starts.resize(traces.points.size() + 1);
  parallel_ranges(cells.size(), [&](std::size_t begin, std::size_t end) {
    for (PersonId person = begin; person < end; ++person) {
      std::size_t count = 0;
      presence.for_each_point(person, [&](Point) { ++count; });
      cells.starts[person + 1] = count;
    }
  });
  std::partial_sum(cells.starts.begin(), cells.starts.end(), cells.starts.begin());
  cells.items.resize(cells.starts.back());
  parallel_ranges(cells.size(), [&](std::size_t begin, std::size_t end) {
    for (PersonId person = begin; person < end; ++person) {
      std::uint32_t* next = cells[person].data();
      presence.for_each_point(person, [&](Point point) {
        *next++ = point.place * levels.columns() + levels.position_of(point.slot);
      });
      hwy::VQSort(cells[person].data(), cells[person].size(), hwy::SortAscending());
    }
  });
  return cells;
}

}  // namespace

Timeline slots_of(const Period& period, const Clock& clock, SlotLength length, std::size_t places) {
  if (period.from >= period.to) {
    throw UsageError("--to must be later than --from; it is the first moment that is left out");
  }
  check_size(places, (period.to - period.from) / (length.seconds() + length.seconds() / 10));
  Timeline timeline{clock, length, {length.slot_at(period.from, clock)}};
  while (!length.is_none()) {
    const Slot next = length.slot_after(timeline.slots.back(), clock);
    if (next.start >= period.to) {
      break;
    }
    timeline.slots.push_back(next);
  }
  check_size(places, timeline.size());
  return timeline;
}

Levels calendar_levels(const Timeline& timeline) {
  const auto split = [&](std::string name, double variation, const auto& key_of) {
    Split result{std::move(name), {}, variation};
    for (const Slot& slot : timeline.slots) {
      result.keys.push_back(key_of(slot));
    }
    return result;
  };
  // Day 0 was a Thursday.
  const auto weekday = [](const Slot& slot) { return (slot.local_day() + 3) % 7; };
  const auto is_weekend = [&](const Slot& slot) { return weekday(slot) >= 5; };
  if (timeline.length.seconds() >= kDay) {
    return {timeline.size(), timeline.length.seconds() > kDay
                                 ? std::vector<Split>()
                                 : std::vector{split("weekend", 0.2, is_weekend),
                                               split("day of the week", 0.05, weekday)}};
  }
  const auto is_between = [&](const Slot& slot, Seconds from_hour, Seconds to_hour) {
    const Seconds middle = slot.time_of_day() + timeline.length.seconds() / 2;
    return middle >= from_hour * kHour && middle < to_hour * kHour;
  };
  const auto is_off_work = [&](const Slot& slot) {
    return is_weekend(slot) || !is_between(slot, 9, 17);
  };
  const auto is_day = [&](const Slot& slot) { return is_between(slot, 7, 22); };
  const auto three_hours = [&](const Slot& slot) {
    return slot.time_of_day() / (3 * kHour) * 2 + is_weekend(slot);
  };
  return {timeline.size(),
          {split("working hours", 0.5, is_off_work), split("night", 0.15, is_day),
           split("three hours", 0.1, three_hours),
           split("time of day", 0.05, [](const Slot& slot) { return slot.time_of_day(); })}};
}

Neighbours nearest_places(const Places& places) {
  constexpr unsigned kNeighbours = 8;
  Neighbours neighbours;
  if (places.size() <= kNeighbours || !places.are_all_located()) {
    return neighbours;
  }
  const PlaceFinder finder(places);
  for (PlaceId place = 0; place < places.size(); ++place) {
    for (const NearPlace& near : finder.nearest(places.positions[place], kNeighbours + 1)) {
      if (near.place != place) {
        neighbours.items.push_back(near.place);
      }
    }
    neighbours.close_group();
  }
  return neighbours;
}

PublishedCounts PrivateCounts::published() const {
  PublishedCounts counts{places, timeline, {}, {}};
  for (SlotId slot = 0; slot < timeline.size(); ++slot) {
    for (PlaceId place = 0; place < places.size(); ++place) {
      if (const double count = at(place, slot).count; count > 0) {
        counts.cells.items.push_back({place, PublishedCell::Kind::kShown, count});
      }
    }
    counts.cells.close_group();
  }
  return counts;
}

PrivateCounts private_counts(const Traces& traces, const Timeline& timeline, Gaps gaps,
                             Meter& meter) {
  check_size(traces.places.size(), timeline.size());
  PrivateCounts counts{traces.places, timeline, calendar_levels(timeline), {}, {}};
  counts.measured =
      measure_table(contributions_of(traces, Presence(traces, timeline, gaps), counts.levels),
                    counts.places.size(), counts.levels, meter);
  counts.cells = estimate_table(counts.measured, counts.levels, nearest_places(counts.places));
  return counts;
}

}  // namespace ashtrace
