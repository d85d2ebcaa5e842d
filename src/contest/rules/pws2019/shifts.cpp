#include "ashtrace/contest/rules/pws2019/shifts.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <functional>
#include <numeric>

namespace ashtrace::contest::pws2019 {
namespace {

/// Shifts of up to this many rows and columns are tried.
constexpr int kReach = 3;
constexpr int kWidth = 2 * kReach + 1;
constexpr int kShifts = kWidth * kWidth;
constexpr int kNoShift = kShifts / 2;
constexpr int kRounds = 20;
/// The part of a trace that lies near the known regions rather than on them.
constexpr double kStrayShare = 0.25;
/// In standard errors.
constexpr double kClearGain = 4;

using ByRegion = std::array<double, kRegions>;
using ByShift = std::array<float, kShifts>;

Region shifted(Region region, int shift) {
  return region_at(row_of(region) + shift / kWidth - kReach,
                   column_of(region) + shift % kWidth - kReach);
}

/// The distinct regions of each group of rows, in order of first sight. The last row must be in the
/// last group.
Cells regions_visited(const Traces& traces,
                      const std::function<std::size_t(std::size_t row)>& group_of) {
  const Cells all =
      gather_groups<Region>(group_of(traces.cells.size() - 1) + 1, [&](const auto& add) {
        for (std::size_t row = 0; row < traces.cells.size(); ++row) {
          for (const Region region : traces.cells[row]) {
            add(group_of(row), region);
          }
        }
      });
  Cells distinct;
  for (std::size_t group = 0; group < all.size(); ++group) {
    std::bitset<kRegions> is_seen;
    for (const Region region : all[group]) {
      if (!is_seen[region]) {
        is_seen[region] = true;
        distinct.items.push_back(region);
      }
    }
    distinct.close_group();
  }
  return distinct;
}

/// The log of each region's visitors over those of the regions around it. Plain counts would draw
/// every group towards the centre.
ByRegion contrasts_of(const Traces& knowledge) {
  ByRegion visitors{};
  const Cells visited =
      regions_visited(knowledge, [&](std::size_t row) { return row / knowledge.times; });
  for (const Region region : visited.items) {
    ++visitors[region];
  }
  ByRegion contrasts{};
  for (Region region = 0; region < kRegions; ++region) {
    double around = 1;
    for (int shift = 0; shift < kShifts; ++shift) {
      around += visitors[shifted(region, shift)];
    }
    contrasts[region] =
        std::log(kStrayShare + (1 - kStrayShare) * visitors[region] * kShifts / around);
  }
  return contrasts;
}

/// Each group's likeliest shift, given its log fits and the shifts' shares, which are learned by
/// EM.
std::vector<int> likeliest_shifts(std::vector<ByShift> fits) {
  for (ByShift& fit : fits) {
    std::ranges::transform(fit, fit.begin(), [top = std::ranges::max(fit)](float value) {
      return std::exp(value - top);
    });
  }
  std::vector<int> shifts(fits.size());
  ByShift shares;
  shares.fill(1);
  for (int round = 0; round < kRounds; ++round) {
    ByShift next;
    next.fill(1e-3F);
    for (std::size_t group = 0; group < fits.size(); ++group) {
      ByShift odds;
      std::ranges::transform(fits[group], shares, odds.begin(), std::multiplies());
      const float sum = std::accumulate(odds.begin(), odds.end(), 0.0F);
      for (int shift = 0; shift < kShifts; ++shift) {
        next[shift] += odds[shift] / sum;
      }
      shifts[group] = static_cast<int>(std::ranges::max_element(odds) - odds.begin());
    }
    shares = next;
  }
  return shifts;
}

/// Rows that may have moved together.
struct Grouping {
  std::function<std::size_t(std::size_t row)> group_of;
  std::vector<ByShift> fits;
  /// For each region, on average; 0 unless it is clear.
  double gain = 0;
};

/// Some shift always fits noise better than none, so shifts are chosen on one half of each group's
/// regions and tried on the other.
void try_shifts(Grouping& grouping, const Traces& release, const ByRegion& contrasts) {
  const Cells regions = regions_visited(release, grouping.group_of);
  std::array halves{std::vector<ByShift>(regions.size()), std::vector<ByShift>(regions.size())};
  for (std::size_t group = 0; group < regions.size(); ++group) {
    for (std::size_t place = 0; const Region region : regions[group]) {
      ByShift& half = halves[place++ % 2][group];
      for (int shift = 0; shift < kShifts; ++shift) {
        half[shift] += static_cast<float>(contrasts[shifted(region, shift)]);
      }
    }
  }
  auto& [one, other] = halves;
  const std::vector<int> by_one = likeliest_shifts(one);
  const std::vector<int> by_other = likeliest_shifts(other);
  double sum = 0;
  double squares = 0;
  for (std::size_t group = 0; group < regions.size(); ++group) {
    const double gain = other[group][by_one[group]] - other[group][kNoShift] +
                        one[group][by_other[group]] - one[group][kNoShift];
    sum += gain;
    squares += gain * gain;
    std::ranges::transform(one[group], other[group], one[group].begin(), std::plus());
  }
  if (sum > kClearGain * std::sqrt(squares)) {
    grouping.gain = sum / static_cast<double>(regions.items.size());
    grouping.fits = std::move(one);
  }
}

}  // namespace

std::optional<Traces> without_shifts(const Traces& release, const Traces& knowledge) {
  const std::size_t times = release.times;
  const std::size_t days = times / kSlotsADay + 2;
  std::array<Grouping, 3> groupings{{
      {[&](std::size_t row) { return row % times; }},
      {[&](std::size_t row) { return row / times; }},
      {[&](std::size_t row) {
        return row / times * days + (release.slot_of(0) + row % times) / kSlotsADay;
      }},
  }};
  const ByRegion contrasts = contrasts_of(knowledge);
  for (Grouping& grouping : groupings) {
    try_shifts(grouping, release, contrasts);
  }
  Grouping& best = *std::ranges::max_element(groupings, {}, &Grouping::gain);
  if (best.gain == 0) {
    return std::nullopt;
  }
  const std::vector<int> shifts = likeliest_shifts(std::move(best.fits));
  Traces moved = release;
  for (std::size_t row = 0; row < moved.cells.size(); ++row) {
    for (Region& region : moved.cells[row]) {
      region = shifted(region, shifts[best.group_of(row)]);
    }
  }
  return moved;
}

}  // namespace ashtrace::contest::pws2019
