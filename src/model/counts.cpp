#include "ashtrace/model/counts.hpp"

#include <algorithm>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/model/track_counts.hpp"

namespace ashtrace {
namespace {

constexpr std::uint64_t kMostHeldCells = 1'000'000'000;

/// Adds up people by place, in time that follows the places touched and not all places.
class Tally {
 public:
  explicit Tally(std::size_t places) : counts_(places) {}

  void add(PlaceId place) {
    if (counts_[place]++ == 0) {
      touched_.push_back(place);
    }
  }

  void remove(PlaceId place) { --counts_[place]; }

  std::vector<PlaceCount> cells() {
    // Those of the last call are in order still.
    const auto fresh = std::ranges::is_sorted_until(touched_);
    std::sort(fresh, touched_.end());
    std::ranges::inplace_merge(touched_, fresh);
    std::erase_if(touched_, [&](PlaceId place) { return counts_[place] == 0; });
    touched_.erase(std::ranges::unique(touched_).begin(), touched_.end());
    std::vector<PlaceCount> cells;
    cells.reserve(touched_.size());
    for (const PlaceId place : touched_) {
      cells.push_back({place, counts_[place]});
    }
    return cells;
  }

  void clear() {
    for (const PlaceId place : touched_) {
      counts_[place] = 0;
    }
    touched_.clear();
  }

 private:
  std::vector<std::uint32_t> counts_;
  std::vector<PlaceId> touched_;
};

Counts count_seen(const Traces& traces) {
  // Each thread takes a run of slots, which is one stretch of every person's points.
  const std::size_t slots = traces.timeline.size();
  const std::size_t runs = std::min(thread_count(), slots);
  std::vector<std::vector<PlaceCount>> cells(slots);
  parallel_tasks(runs, [&](std::size_t run) {
    const SlotId first = slots * run / runs;
    const SlotId last = slots * (run + 1) / runs;
    const auto seen = gather_groups<PlaceId>(last - first, [&](const auto& add) {
      for (std::size_t person = 0; person < traces.points.size(); ++person) {
        const auto points = traces.points[person];
        for_each_main_point({std::ranges::lower_bound(points, first, {}, &Point::slot),
                             std::ranges::lower_bound(points, last, {}, &Point::slot)},
                            [&](Point point) { add(point.slot - first, point.place); });
      }
    });
    Tally tally(traces.places.size());
    for (SlotId slot = first; slot < last; ++slot) {
      for (const PlaceId place : seen[slot - first]) {
        tally.add(place);
      }
      cells[slot] = tally.cells();
      tally.clear();
    }
  });

  Counts counts{traces.places, {traces.timeline.clock, traces.timeline.length, {}}, {}};
  for (SlotId slot = 0; slot < slots; ++slot) {
    if (!cells[slot].empty()) {
      counts.timeline.slots.push_back(traces.timeline.slots[slot]);
      counts.cells.add_group(cells[slot]);
    }
  }
  return counts;
}

struct Move {
  PlaceId from;
  PlaceId to;
};

/// How many cells hold someone over all the slots of `filled`, in time that follows the moves.
std::uint64_t count_held_cells(const Traces& traces, const Groups<Move>& moves,
                               const Timeline& filled) {
  std::vector<std::uint32_t> people(traces.places.size());
  std::uint64_t occupied = 0;
  std::uint64_t cells = 0;
  SlotId next = 0;
  for (const Slot& slot : filled.slots) {
    if (slot == traces.timeline.slots[next]) {
      for (const Move& move : moves[next++]) {
        occupied -= move.from != kUnseen && --people[move.from] == 0 ? 1 : 0;
        occupied += people[move.to]++ == 0 ? 1 : 0;
      }
    }
    cells += occupied;
  }
  return cells;
}

Counts count_held(const Traces& traces) {
  const auto moves = gather_groups<Move>(traces.timeline.size(), [&](const auto& add) {
    for (std::size_t person = 0; person < traces.points.size(); ++person) {
      PlaceId last = kUnseen;
      for_each_main_point(traces.points[person], [&](Point point) {
        if (point.place != last) {
          add(point.slot, Move{last, point.place});
          last = point.place;
        }
      });
    }
  });

  const Timeline filled = traces.timeline.filled();
  const std::uint64_t size = count_held_cells(traces, moves, filled);
  if (size > kMostHeldCells) {
    throw InputError(
        formatted("with --gaps hold the table would have {} counts, and the limit is {}; use a "
                  "coarser --grid or --slot, or --gaps keep",
                  with_commas(size), with_commas(kMostHeldCells)));
  }

  Counts counts{traces.places, {traces.timeline.clock, traces.timeline.length, {}}, {}};
  counts.cells.items.reserve(size);
  Tally tally(traces.places.size());
  SlotId next = 0;
  for (const Slot& slot : filled.slots) {
    check_cancelled();
    if (slot == traces.timeline.slots[next]) {
      for (const Move& move : moves[next++]) {
        if (move.from != kUnseen) {
          tally.remove(move.from);
        }
        tally.add(move.to);
      }
    }
    if (const auto cells = tally.cells(); !cells.empty()) {
      counts.timeline.slots.push_back(slot);
      counts.cells.add_group(cells);
    }
  }
  return counts;
}

}  // namespace

std::uint64_t Counts::total(SlotId slot) const {
  std::uint64_t sum = 0;
  for (const PlaceCount& cell : cells[slot]) {
    sum += cell.count;
  }
  return sum;
}

std::uint64_t Counts::largest_total() const {
  std::uint64_t largest = 0;
  for (SlotId slot = 0; slot < cells.size(); ++slot) {
    largest = std::max(largest, total(slot));
  }
  return largest;
}

Counts count_tracks(const Tracks& tracks) {
  // A track's next few slots share a cache line, so count them together.
  constexpr std::size_t kSlotsAtOnce = 16;
  Counts counts{tracks.places, tracks.timeline, {}};
  std::vector<Tally> tallies(kSlotsAtOnce, Tally(tracks.places.size()));
  for (std::size_t first = 0; first < tracks.timeline.size(); first += kSlotsAtOnce) {
    const std::size_t slots = std::min(kSlotsAtOnce, tracks.timeline.size() - first);
    for (std::size_t track = 0; track < tracks.size(); ++track) {
      for (std::size_t i = 0; i < slots; ++i) {
        if (const PlaceId place = tracks[track][first + i]; place != kUnseen) {
          tallies[i].add(place);
        }
      }
    }
    for (Tally& tally : std::span(tallies).first(slots)) {
      counts.cells.add_group(tally.cells());
      tally.clear();
    }
  }
  return counts;
}

Gaps parse_gaps(std::string_view text) {
  return parse_choice<Gaps>("--gaps", text, {{"keep", Gaps::kKeep}, {"hold", Gaps::kHold}});
}

Counts aggregate(const Traces& traces, Gaps gaps) {
  return gaps == Gaps::kKeep ? count_seen(traces) : count_held(traces);
}

}  // namespace ashtrace
