#include "ashtrace/recovery/best/confidence.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace::best {
namespace {

/// The mean support from which a track is taken to be one person's.
constexpr float kSureTrack = 0.85F;
/// The mean support away from home from which neighbours are taken to be told apart.
constexpr float kSureOutings = 0.6F;

/// For each slot, how far the samples bear a track out. A chain keeps to its own mistakes, so a
/// point that only one of the two has gets none.
std::vector<float> support_of(std::span<const Sample> samples, const Tracks& tracks,
                              std::size_t track) {
  const auto path = tracks[track];
  const std::size_t half = samples.size() / 2;
  std::vector<float> first(path.size());
  std::vector<float> second(path.size());
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    std::vector<float>& shares = sample < half ? first : second;
    for_each_stay(samples[sample][track], [&](PlaceId place, SlotId from, SlotId to) {
      for (SlotId slot = from; slot < to; ++slot) {
        shares[slot] += path[slot] == place ? 1.0F / half : 0;
      }
    });
  }
  std::ranges::transform(first, second, first.begin(),
                         [](float a, float b) { return std::sqrt(a * b); });
  return first;
}

struct Mean {
  double sum = 0;
  double count = 0;

  void add(float value) {
    sum += value;
    count += 1;
  }
  /// 1 from `enough` upwards.
  float against(float enough) const { return std::min(1.0, sum / std::max(count, 1.0) / enough); }
};

/// Of the days on which a track is seen out, the share on which it is seen at home too.
float share_coming_home(const Town& town, const Tracks& tracks) {
  Mean coming_home;
  coming_home.add(1);
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    for (std::size_t day = 0; day < town.days.size(); ++day) {
      const SlotId first = town.days.starts[day];
      const auto path = tracks[track].subspan(first, town.days.starts[day + 1] - first);
      const auto at_home = std::ranges::count(path, town.homes[track]);
      if (at_home + std::ranges::count(path, kUnseen) < std::ssize(path)) {
        coming_home.add(at_home > 0 ? 1 : 0);
      }
    }
  }
  return coming_home.against(1);
}

/// Only coming home ties a track's days to one person. Where people don't, a long stay is likely to
/// be somebody's last known place, held through a gap, on which the chains agree for want of any
/// change. So for each day that it lasts, a stay keeps only the share who come home.
void fade_long_stays(std::span<const PlaceId> path, float kept_per_slot, std::span<float> support) {
  for (SlotId first = 0, end = 0; first < path.size(); first = end) {
    while (end < path.size() && path[end] == path[first]) {
      ++end;
    }
    const float kept = std::pow(kept_per_slot, static_cast<float>(end - first - 1));
    for (float& share : support.subspan(first, end - first)) {
      share *= kept;
    }
  }
}

/// Rates the tracks [first, end), which share a home.
void rate_neighbours(std::span<const Sample> samples, PlaceId home, std::size_t first,
                     std::size_t end, float kept_per_slot, Tracks& tracks) {
  const std::size_t slots = tracks.timeline.size();
  std::vector<float> at_home(slots);
  std::vector<float> seen(slots);
  Mean outings;
  for (std::size_t track = first; track < end; ++track) {
    for (const Sample& sample : samples) {
      for_each_stay(sample[track], [&](PlaceId place, SlotId from, SlotId to) {
        for (SlotId slot = from; slot < to; ++slot) {
          at_home[slot] += place == home ? 1 : 0;
          seen[slot] += 1;
        }
      });
    }
    const std::vector<float> support = support_of(samples, tracks, track);
    for (SlotId slot = 0; slot < slots; ++slot) {
      if (tracks[track][slot] != home && tracks[track][slot] != kUnseen) {
        outings.add(support[slot]);
      }
    }
  }

  // The chains can agree on who stays in merely by having started alike. Unless they also agree on
  // where the others go, any of the neighbours may be the one at home.
  const float trust = outings.against(kSureOutings);
  for (std::size_t track = first; track < end; ++track) {
    std::vector<float> support = support_of(samples, tracks, track);
    Mean whole;
    for (SlotId slot = 0; slot < slots; ++slot) {
      if (tracks[track][slot] != kUnseen) {
        whole.add(support[slot]);
      }
    }
    fade_long_stays(tracks[track], kept_per_slot, support);
    for (SlotId slot = 0; slot < slots; ++slot) {
      const float anybody =
          tracks[track][slot] == home ? at_home[slot] / std::max(seen[slot], 1.0F) : 0;
      const float chance =
          support[slot] * whole.against(kSureTrack) * (trust + (1 - trust) * anybody);
      // The model is never wholly right, nor a guess wholly hopeless.
      tracks.confidence[track * slots + slot] = std::lround(10 + 88 * chance);
    }
  }
}

}  // namespace

void rate_confidence(const Town& town, std::span<const Sample> samples, Tracks& tracks) {
  tracks.confidence.resize(tracks.path.size());
  const float kept_per_slot =
      std::pow(share_coming_home(town, tracks), static_cast<float>(town.slot_length) / kDay);
  parallel_ranges(town.sites.size(), [&](std::size_t begin, std::size_t end) {
    for (PlaceId home = begin; home < end; ++home) {
      if (const auto own = std::ranges::equal_range(town.homes, home); !own.empty()) {
        rate_neighbours(samples, home, own.begin() - town.homes.begin(),
                        own.end() - town.homes.begin(), kept_per_slot, tracks);
      }
    }
  });
}

}  // namespace ashtrace::best
