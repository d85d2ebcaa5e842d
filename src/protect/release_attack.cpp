#include "ashtrace/protect/release_attack.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "ashtrace/protect/presence.hpp"

namespace ashtrace {
namespace {

constexpr int kLargestChange = 64;
constexpr std::size_t kSizes = 40;
/// Lower than any sum of evidence.
constexpr double kImpossible = -1e9;

/// Small counts each have a class of their own, and larger ones share one with their octave.
std::size_t size_class(int count) {
  return count < 8 ? count : 4 + std::bit_width(static_cast<unsigned>(count));
}

std::size_t change_class(int change) {
  return std::clamp(change, -kLargestChange, kLargestChange) + kLargestChange;
}

/// Rounding blurs a change by up to a step either way, and a change never seen is still possible.
std::vector<double> smooth_log_chances(const std::vector<double>& seen, int step) {
  const double total = std::reduce(seen.begin(), seen.end()) + 10;
  std::vector<double> log_chances;
  for (int change = -kLargestChange; change <= kLargestChange; ++change) {
    double weight = 10.0 / (3 + change * change);
    for (int other = -kLargestChange; other <= kLargestChange; ++other) {
      weight +=
          seen[change_class(other)] * std::max(step - std::abs(other - change), 0) / step / step;
    }
    log_chances.push_back(std::log(weight / total));
  }
  return log_chances;
}

}  // namespace

ReleaseAttack::ReleaseAttack(const PublishedCounts& release, const Timeline& timeline,
                             Precision precision)
    : release_(&release), slot_of_(match_slots(timeline, release.timeline)), precision_(precision) {
  learn_changes(timeline.size());
}

std::span<const PublishedCell> ReleaseAttack::cells_of(SlotId slot) const {
  return slot_of_[slot] == Presence::kNoSlot ? std::span<const PublishedCell>()
                                             : release_->cells[slot_of_[slot]];
}

int ReleaseAttack::first_count(std::span<const PublishedCell> cells, PlaceId place) const {
  if (!cells.empty() && cells[0].place == place) {
    return cells[0].kind == PublishedCell::Kind::kShown ? static_cast<int>(cells[0].value) : -1;
  }
  return release_->absent_below > 1 ? -1 : 0;
}

int ReleaseAttack::count_at(SlotId slot, PlaceId place) const {
  const auto cells = cells_of(slot);
  return first_count(
      {std::ranges::lower_bound(cells, place, {}, &PublishedCell::place), cells.end()}, place);
}

void ReleaseAttack::learn_changes(std::size_t slots) {
  std::vector seen(kSizes, std::vector<double>(2 * kLargestChange + 1));
  const auto walk_to = [&](std::span<const PublishedCell>& cells, PlaceId place) {
    while (!cells.empty() && cells[0].place < place) {
      cells = cells.subspan(1);
    }
    return first_count(cells, place);
  };
  double empty_before = 0;
  for (SlotId slot = 0; slot + 1 < slots; ++slot) {
    auto before = cells_of(slot);
    auto after = cells_of(slot + 1);
    empty_before += release_->places.size() - before.size();
    for (const PublishedCell& cell : before) {
      const int count = static_cast<int>(cell.value);
      if (const int next = walk_to(after, cell.place); next >= 0) {
        ++seen[size_class(count)][change_class(next - count)];
      }
    }
    for (const PublishedCell& cell : cells_of(slot + 1)) {
      if (walk_to(before, cell.place) == 0) {
        ++seen[0][change_class(static_cast<int>(cell.value))];
      }
    }
  }
  seen[0][change_class(0)] +=
      std::max(empty_before - std::reduce(seen[0].begin(), seen[0].end()), 0.0);
  for (const std::vector<double>& of_size : seen) {
    log_chances_.push_back(smooth_log_chances(of_size, precision_.step));
  }
}

double ReleaseAttack::log_chance(int before, int after) const {
  return log_chances_[size_class(std::max(before, 0))][change_class(after - before)];
}

/// From the change at `place` between `slot` and the one before, to which the trace adds `own_`.
double ReleaseAttack::evidence(SlotId slot, PlaceId place, int own_before, int own_after) const {
  if (slot == 0 || slot == slot_of_.size()) {
    return 0;
  }
  const int before = count_at(slot - 1, place);
  const int after = count_at(slot, place);
  if (before < 0 || after < 0) {
    return 0;
  }
  return log_chance(before - own_before, after - own_after) - log_chance(before, after);
}

double ReleaseAttack::score(std::span<const Point> trace) const {
  double score = 0;
  for (std::size_t i = 0; i < trace.size(); ++i) {
    const auto [slot, place] = trace[i];
    if (precision_.has_true_zeros && count_at(slot, place) == 0) {
      return kImpossible;
    }
    // Within a stay, a count that is one lower moves much the same, so only its ends tell.
    if (i == 0 || trace[i - 1] != Point{slot - 1, place}) {
      score += evidence(slot, place, 0, 1);
    }
    if (i + 1 == trace.size() || trace[i + 1] != Point{slot + 1, place}) {
      score += evidence(slot + 1, place, 1, 0);
    }
  }
  return score;
}

}  // namespace ashtrace
