#include "ashtrace/protect/trip_defence.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>
#include <numeric>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel_buckets.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/model/trip_slots.hpp"
#include "ashtrace/protect/trips/widener.hpp"

namespace ashtrace {
namespace {

using detail::FinestCells;
using detail::TripMember;
using detail::Widener;

using Wideners = std::deque<Widener>;
using Rows = std::vector<std::uint32_t>;

constexpr std::size_t kBuckets = 1024;

/// Trips can share a group only if they share this.
std::uint64_t kind_of(const TripMember& member) {
  const auto half = [&](std::size_t end) {
    return std::uint64_t{2 * member.slots[end] + (member.cells[end] == kUnseen ? 1 : 0)};
  };
  return half(0) << 32 | half(1);
}

void group_bucket(std::span<const TripMember> members, Widener& widener) {
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> number_of_kind;
  std::vector<std::uint32_t> numbers;
  numbers.reserve(members.size());
  for (const TripMember& member : members) {
    numbers.push_back(
        number_of_kind.try_emplace(kind_of(member), number_of_kind.size()).first->second);
  }
  const auto group = [&](std::span<const TripMember> kind) {
    if (kind.front().cells != detail::Ends{kUnseen, kUnseen}) {
      widener.group(kind);
    }
  };
  if (number_of_kind.size() == 1) {
    group(members);
    return;
  }
  const auto kinds = gather_groups<TripMember>(number_of_kind.size(), [&](const auto& add) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      add(numbers[i], members[i]);
    }
  });
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    group(kinds[kind]);
  }
}

/// Groups `rows`, or all the trips, and numbers their slots from `first_slot`.
void group_in_slots(const Trips& trips, const FinestCells& cells, const std::optional<Rows>& rows,
                    const SlotIndex& index, SlotId first_slot, Wideners& wideners) {
  const auto slots_of = [&](const Trip& trip) {
    const auto slot = [&](std::uint32_t time) {
      return time == kNoTime ? kNoTime : first_slot + index.slot_of(time);
    };
    return std::array{slot(trip.start.time), slot(trip.end.time)};
  };
  const auto row_at = [&](std::size_t i) {
    return rows ? (*rows)[i] : static_cast<std::uint32_t>(i);
  };
  const auto cell_of = [&](PlaceId place) {
    return place == kUnseen ? kUnseen : cells.cell_of[place];
  };
  const auto offset_of = [&](PlaceId place) -> std::array<float, 2> {
    if (!cells.are_located() || cell_of(place) == kUnseen) {
      return {};
    }
    const Position at = trips.places.positions[place];
    const Position centre = cells.places.positions[cell_of(place)];
    return {static_cast<float>(at.north - centre.north), static_cast<float>(at.east - centre.east)};
  };
  const Buckets<TripMember> buckets(
      rows ? rows->size() : trips.rows.size(), kBuckets,
      [&](std::size_t i) {
        return mix(std::bit_cast<std::uint64_t>(slots_of(trips.rows[row_at(i)]))) % kBuckets;
      },
      [&](std::size_t i) {
        const std::uint32_t row = row_at(i);
        const Trip& trip = trips.rows[row];
        return TripMember{slots_of(trip),
                          {cell_of(trip.start.place), cell_of(trip.end.place)},
                          {offset_of(trip.start.place), offset_of(trip.end.place)},
                          trips.has_riders ? trips.riders[row] : kNoRider,
                          row};
      });
  Progress progress("Grouping", buckets.size());
  std::atomic<std::size_t> next = 0;
  parallel_tasks(wideners.size(), [&](std::size_t worker) {
    for (std::size_t bucket = next++; bucket < buckets.size(); bucket = next++) {
      group_bucket(buckets[bucket], wideners[worker]);
      progress.advance();
    }
  });
}

template <typename T>
std::vector<T> sorted_distinct(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

template <typename T>
std::vector<std::uint32_t> ranks_in(const std::vector<T>& sorted, const std::vector<T>& values) {
  std::vector<std::uint32_t> ranks(values.size());
  std::ranges::transform(values, ranks.begin(), [&](const T& value) {
    return std::lower_bound(sorted.begin(), sorted.end(), value) - sorted.begin();
  });
  return ranks;
}

/// Gives the groups the release's numbers for their times and places, by what will be written.
void renumber(const FinestCells& cells, const std::vector<Slot>& slots, Wideners& wideners,
              TripRelease& release) {
  release.times = sorted_distinct(slots);
  const std::vector<std::uint32_t> time_of = ranks_in(release.times, slots);
  std::vector<std::vector<Position>> spots(wideners.size(), cells.places.positions);
  std::vector<Position> all;
  for (std::size_t i = 0; i < wideners.size(); ++i) {
    std::ranges::transform(wideners[i].spots.squares(), std::back_inserter(spots[i]),
                           &detail::Spot::position);
    all.insert(all.end(), spots[i].begin() + (i == 0 ? 0 : cells.flat.size()), spots[i].end());
  }
  release.places =
      cells.are_located() ? Places{cells.places.frame, {}, sorted_distinct(all)} : cells.places;
  parallel_tasks(wideners.size(), [&](std::size_t i) {
    const std::vector<PlaceId> place_of = ranks_in(release.places.positions, spots[i]);
    for (TripGroup& group : wideners[i].groups) {
      for (Record* end : {&group.trip.start, &group.trip.end}) {
        end->time = end->time == kNoTime ? kNoTime : time_of[end->time];
        end->place = end->place == kUnseen || place_of.empty() ? end->place : place_of[end->place];
      }
    }
  });
}

std::vector<TripGroup> merge_groups(Wideners& wideners, std::size_t times) {
  std::vector<TripGroup> all;
  for (Widener& widener : wideners) {
    all.insert(all.end(), widener.groups.begin(), widener.groups.end());
    widener.groups = {};
  }
  const Buckets<TripGroup> by_start(
      all.size(), times + 1,
      [&](std::size_t i) { return std::min<std::size_t>(all[i].trip.start.time, times); },
      [&](std::size_t i) { return all[i]; });
  parallel_ranges(by_start.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t time = begin; time < end; ++time) {
      std::ranges::sort(by_start[time], {}, [](const TripGroup& group) {
        const Trip& trip = group.trip;
        return __uint128_t{trip.start.place} << 64 | std::uint64_t{trip.end.time} << 32 |
               trip.end.place;
      });
    }
  });
  all.clear();
  for (std::size_t time = 0; time < by_start.size(); ++time) {
    for (const TripGroup& group : by_start[time]) {
      if (!all.empty() && all.back().trip == group.trip) {
        all.back().size += group.size;
      } else {
        all.push_back(group);
      }
    }
  }
  return all;
}

/// So that nothing of a hidden trip is in the release, even where no row refers to it.
void keep_used_places(TripRelease& release) {
  std::vector<PlaceId> place_of(release.places.size(), kUnseen);
  const auto for_each_place = [&](const auto& visit) {
    for (TripGroup& group : release.groups) {
      for (PlaceId* place : {&group.trip.start.place, &group.trip.end.place}) {
        if (*place != kUnseen) {
          visit(*place);
        }
      }
    }
  };
  for_each_place([&](PlaceId place) { place_of[place] = 0; });
  Places used{release.places.frame};
  for (PlaceId place = 0; place < place_of.size(); ++place) {
    if (place_of[place] != kUnseen) {
      place_of[place] = used.size();
      if (used.frame == Frame::kNone) {
        used.names.push_back(release.places.names[place]);
      } else {
        used.positions.push_back(release.places.positions[place]);
      }
    }
  }
  for_each_place([&](PlaceId& place) { place = place_of[place]; });
  release.places = std::move(used);
}

}  // namespace

void TripDefence::check() const {
  check_range("--k", k, 2, 1e6);
  check_range("--max-shift, in metres,", max_shift_m, 0, 1e6);
  if (slots.empty() || std::ranges::any_of(slots, &SlotLength::is_none)) {
    throw UsageError("trips need slots of some length, such as 1h or 1mo");
  }
  if (std::ranges::adjacent_find(slots, std::greater_equal(), &SlotLength::seconds) !=
      slots.end()) {
    throw UsageError("each of --wider-slots must be longer than --slot, and than the one before");
  }
}

DefendedTrips defend_trips(const Trips& trips, const TripDefence& defence) {
  defence.check();
  DefendedTrips result{defence.grid, {.clock = trips.clock}, {.hidden = trips.rows.size()}};
  if (!result.grid && trips.places.names.empty()) {
    result.grid = Grid::square(detail::kFinestSquareM);
  }
  const FinestCells cells(trips.places, result.grid);
  Wideners wideners;
  while (wideners.size() < thread_count()) {
    wideners.emplace_back(trips, cells, defence);
  }

  TripCost& cost = result.cost;
  std::vector<Slot> slots;
  std::optional<Rows> rows;
  for (const SlotLength& length : defence.slots) {
    const SlotIndex index = index_slots(trips, length);
    group_in_slots(trips, cells, rows, index, slots.size(), wideners);
    slots.insert(slots.end(), index.timeline().slots.begin(), index.timeline().slots.end());
    rows.emplace();
    std::uint64_t hidden = trips.rows.size();
    for (Widener& widener : wideners) {
      rows->insert(rows->end(), widener.left_over.begin(), widener.left_over.end());
      widener.left_over.clear();
      for (const TripGroup& group : widener.groups) {
        hidden -= group.size;
      }
    }
    cost.released_by_slot.push_back(cost.hidden - hidden);
    cost.hidden = hidden;
  }

  detail::ShiftTally shifts;
  for (const Widener& widener : wideners) {
    shifts.add(widener.shifts);
    cost.widened += widener.widened;
  }
  cost.shifts = shifts.summary();
  renumber(cells, slots, wideners, result.release);
  result.release.groups = merge_groups(wideners, result.release.times.size());
  keep_used_places(result.release);
  return result;
}

}  // namespace ashtrace
