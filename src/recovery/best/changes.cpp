#include "ashtrace/recovery/best/changes.hpp"

#include <algorithm>
#include <numeric>

namespace ashtrace::best {
namespace {

/// Added to each place's changes, so that those of a quiet place don't seem too surprising.
constexpr float kSpareChanges = 4;

/// Levels each peak (for `sign` 1) or dip (for -1) that lasts for exactly `length` slots.
void level_runs(std::span<int> counts, std::size_t length, int sign) {
  for (std::size_t first = 1; first + length < counts.size(); ++first) {
    const int level = std::max(sign * counts[first - 1], sign * counts[first + length]);
    const auto run = counts.subspan(first, length);
    if (std::ranges::all_of(run, [&](int count) { return sign * count > level; })) {
      std::ranges::fill(run, sign * level);
    }
  }
}

/// A place's count in each slot in which it holds someone.
using Series = std::span<const std::pair<SlotId, std::uint32_t>>;

/// Up to the first gap that is too long to be levelled, and so keeps what follows apart.
Series first_burst(Series series, std::size_t longest_run) {
  std::size_t size = 1;
  while (size < series.size() && series[size].first - series[size - 1].first <= longest_run + 1) {
    ++size;
  }
  return series.first(size);
}

/// `counts` are of the slots from `first` on.
void add_changes(PlaceId place, int residents, SlotId first, std::span<const int> counts,
                 std::array<Changes, 2>& both) {
  for (SlotId i = 1; i < counts.size(); ++i) {
    if (const auto [low, high] = std::minmax(counts[i - 1], counts[i]); low < high) {
      Changes& changes = both[counts[i] == high ? kRises : kFalls];
      changes.by_place.items.push_back({place, first + i, static_cast<float>(high - low), 0,
                                        static_cast<std::uint32_t>(changes.by_place.items.size())});
      changes.residents_share[first + i] += std::min(high, residents) - std::min(low, residents);
    }
  }
}

void finish(Changes& changes) {
  std::vector<float> at_place(changes.by_place.size());
  std::vector<float> in_slot(changes.residents_share.size());
  float total = 0;
  for (const Change& change : changes.by_place.items) {
    at_place[change.place] += change.people;
    in_slot[change.slot] += change.people;
    total += change.people;
  }
  for (Change& change : changes.by_place.items) {
    change.surprise =
        change.people * total / ((at_place[change.place] + kSpareChanges) * in_slot[change.slot]);
  }
  changes.by_slot = gather_groups<Change>(in_slot.size(), [&](const auto& add) {
    for (const Change& change : changes.by_place.items) {
      add(change.slot, change);
    }
  });
  const double residents =
      std::reduce(changes.residents_share.begin(), changes.residents_share.end(), 1e-9);
  for (float& share : changes.residents_share) {
    share /= residents;
  }
}

}  // namespace

std::array<Changes, 2> list_changes(const Town& town, Seconds brief) {
  const auto series =
      gather_groups<std::pair<SlotId, std::uint32_t>>(town.sites.size(), [&](const auto& add) {
        for (SlotId slot = 0; slot < town.slots(); ++slot) {
          for (const PlaceCount& cell : town.cells[slot]) {
            add(cell.place, {slot, cell.count});
          }
        }
      });
  std::array<Changes, 2> both;
  for (Changes& changes : both) {
    changes.residents_share.assign(town.slots(), 0.5F);
  }
  const std::size_t longest_run = std::max<Seconds>(1, brief / town.slot_length);
  std::vector<int> counts;
  for (PlaceId place = 0; place < series.size(); ++place) {
    const int residents = town.residents(place);
    for (Series left = series[place]; !left.empty();) {
      const Series burst = first_burst(left, longest_run);
      left = left.subspan(burst.size());
      // With the empty slot on either side.
      const SlotId first = std::max<SlotId>(burst.front().first, 1) - 1;
      counts.assign(std::min<std::size_t>(burst.back().first + 2, town.slots()) - first, 0);
      for (const auto& [slot, count] : burst) {
        counts[slot - first] = count;
      }
      for (std::size_t length = 1; length <= longest_run; ++length) {
        level_runs(counts, length, -1);
        level_runs(counts, length, 1);
      }
      add_changes(place, residents, first, counts, both);
    }
    for (Changes& changes : both) {
      changes.by_place.close_group();
    }
  }
  std::ranges::for_each(both, finish);
  return both;
}

}  // namespace ashtrace::best
