#include "ashtrace/contest/rules/pws2019/shifts.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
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
using ByShift = std::array<double, kShifts>;

Region shifted(Region region, int shift) {
  return region_at(row_of(region) + shift / kWidth - kReach,
                   column_of(region) + shift % kWidth - kReach);
}

std::vector<Region> regions_visited(const Traces& traces, std::size_t person) {
  std::bitset<kRegions> is_seen;
  std::vector<Region> regions;
  for (std::size_t time = 0; time < traces.times; ++time) {
    for (const Region region : traces.at(person, time)) {
      if (!is_seen[region]) {
        is_seen[region] = true;
        regions.push_back(region);
      }
    }
  }
  return regions;
}

/// The log of each region's visitors over those of the regions around it. Plain counts would draw
/// every trace towards the centre.
ByRegion contrasts_of(const Traces& knowledge) {
  ByRegion visitors{};
  for (std::size_t person = 0; person < knowledge.people; ++person) {
    for (const Region region : regions_visited(knowledge, person)) {
      ++visitors[region];
    }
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

/// Each trace's likeliest shift, given its log fits and the shifts' shares, which are learned by
/// EM.
std::vector<int> likeliest_shifts(std::vector<ByShift> fits) {
  for (ByShift& fit : fits) {
    std::ranges::transform(fit, fit.begin(), [top = std::ranges::max(fit)](double value) {
      return std::exp(value - top);
    });
  }
  std::vector<int> shifts(fits.size());
  ByShift shares;
  shares.fill(1);
  for (int round = 0; round < kRounds; ++round) {
    ByShift next;
    next.fill(1e-3);
    for (std::size_t trace = 0; trace < fits.size(); ++trace) {
      ByShift odds;
      std::ranges::transform(fits[trace], shares, odds.begin(), std::multiplies());
      const double sum = std::accumulate(odds.begin(), odds.end(), 0.0);
      for (int shift = 0; shift < kShifts; ++shift) {
        next[shift] += odds[shift] / sum;
      }
      shifts[trace] = static_cast<int>(std::ranges::max_element(odds) - odds.begin());
    }
    shares = next;
  }
  return shifts;
}

/// Some shift always fits noise better than none, so shifts are chosen on one half of each trace's
/// regions and tried on the other.
bool are_shifted(const std::vector<ByShift>& one_half, const std::vector<ByShift>& other_half) {
  const std::vector<int> by_one = likeliest_shifts(one_half);
  const std::vector<int> by_other = likeliest_shifts(other_half);
  double sum = 0;
  double squares = 0;
  for (std::size_t trace = 0; trace < by_one.size(); ++trace) {
    const double gain = other_half[trace][by_one[trace]] - other_half[trace][kNoShift] +
                        one_half[trace][by_other[trace]] - one_half[trace][kNoShift];
    sum += gain;
    squares += gain * gain;
  }
  return sum > kClearGain * std::sqrt(squares);
}

}  // namespace

Traces without_shifts(Traces release, const Traces& knowledge) {
  const ByRegion contrasts = contrasts_of(knowledge);
  std::vector<ByShift> whole(release.people);
  std::array halves{whole, whole};
  for (std::size_t trace = 0; trace < release.people; ++trace) {
    for (std::size_t place = 0; const Region region : regions_visited(release, trace)) {
      ByShift& half = halves[place++ % 2][trace];
      for (int shift = 0; shift < kShifts; ++shift) {
        const double contrast = contrasts[shifted(region, shift)];
        half[shift] += contrast;
        whole[trace][shift] += contrast;
      }
    }
  }
  if (are_shifted(halves[0], halves[1])) {
    const std::vector<int> shifts = likeliest_shifts(std::move(whole));
    for (std::size_t row = 0; row < release.cells.size(); ++row) {
      for (Region& region : release.cells[row]) {
        region = shifted(region, shifts[row / release.times]);
      }
    }
  }
  return release;
}

}  // namespace ashtrace::contest::pws2019
