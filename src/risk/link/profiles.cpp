#include "ashtrace/risk/link/profiles.hpp"

#include <algorithm>
#include <numeric>

#include "ashtrace/base/parallel_groups.hpp"

namespace ashtrace::linking {
namespace {

/// These bound the work on a pair of people who each go everywhere.
constexpr std::size_t kMostSmoothedHaunts = 96;
constexpr std::size_t kMostSmoothedHabits = 16;

/// Picks at most `most` of the haunts or habits: all the heavy ones, and an even sample of the rest
/// that carries their weight.
template <typename T>
void pick_stand_ins(std::span<T> all, float T::* weight, std::size_t most) {
  if (all.size() <= most) {
    return;
  }
  float total = 0;
  for (const T& one : all) {
    total += one.*weight;
  }
  const float step = total / most;
  float owed = step / 2;
  for (T& one : all) {
    if (one.*weight < step) {
      owed += one.*weight;
      one.stands_for = owed >= step ? step / one.*weight : 0;
      owed -= owed >= step ? step : 0;
    }
  }
}

void list_haunts(std::span<const Stop> stops, const Timing& timing, std::span<const float> telling,
                 std::vector<Haunt>& haunts) {
  const auto add = [&](std::size_t& size, Haunt haunt) {
    if (size > 0 && haunts[size - 1].site == haunt.site) {
      haunts[size - 1].weight += haunt.weight;
      haunts[size - 1].telling_share += haunt.telling_share;
    } else {
      haunts[size++] = haunt;
    }
  };
  haunts.resize(stops.size());
  std::size_t stays = 0;
  for (const Stop& stop : stops) {
    add(stays, {stop.site, 1.0F / stop.among, telling[timing.slot_of(stop.time)] / stop.among});
  }
  std::ranges::sort(haunts.begin(), haunts.begin() + stays, {}, &Haunt::site);
  std::size_t sites = 0;
  for (std::size_t i = 0; i < stays; ++i) {
    add(sites, haunts[i]);
  }
  haunts.resize(sites);
  float total = 0;
  for (Haunt& haunt : haunts) {
    total += haunt.telling_share *= damped(haunt.weight) / haunt.weight;
    haunt.weight = damped(haunt.weight);
  }
  for (Haunt& haunt : haunts) {
    haunt.telling_share /= total;
  }
  pick_stand_ins(std::span(haunts), &Haunt::weight, kMostSmoothedHaunts);
}

void list_habits(std::span<const Stop> stops, std::span<const Haunt> haunts, const Timing& timing,
                 std::vector<Habit>& habits) {
  std::vector<std::uint32_t> haunt_of(stops.size());
  for (std::size_t i = 0; i < stops.size(); ++i) {
    haunt_of[i] =
        i > 0 && stops[i].site == stops[i - 1].site
            ? haunt_of[i - 1]
            : std::ranges::lower_bound(haunts, stops[i].site, {}, &Haunt::site) - haunts.begin();
  }
  auto by_slot = gather_groups<Habit>(timing.slots(), [&](const auto& add) {
    for (std::size_t i = 0; i < stops.size(); ++i) {
      const std::uint32_t slot = timing.slot_of(stops[i].time);
      const float count = 1.0F / stops[i].among;
      add(slot, {slot, haunt_of[i], count, 0, count / stops[i].expected});
    }
  });
  for (std::size_t slot = 0; slot < by_slot.size(); ++slot) {
    std::ranges::sort(by_slot[slot], {}, &Habit::haunt);
    const std::size_t first = habits.size();
    float total = 0;
    for (const Habit& one : by_slot[slot]) {
      total += one.weight;
      if (habits.size() > first && habits.back().haunt == one.haunt) {
        habits.back().weight += one.weight;
        habits.back().expected += one.expected;
      } else {
        habits.push_back(one);
      }
    }
    for (Habit& habit : std::span(habits).subspan(first)) {
      habit.share = habit.weight / total;
      // A harmonic mean, as it is the unexpected stops that carry the evidence.
      habit.expected = habit.weight / habit.expected;
      habit.weight = damped(habit.weight);
    }
    pick_stand_ins(std::span(habits).subspan(first), &Habit::share, kMostSmoothedHabits);
  }
}

std::size_t step_class(const Terrain& terrain, SiteId from, SiteId to) {
  if (from == to) {
    return 0;
  }
  const float dx = terrain.sites[from].x - terrain.sites[to].x;
  const float dy = terrain.sites[from].y - terrain.sites[to].y;
  std::size_t scale = 1;
  while (scale + 1 < kScales && (dx * dx + dy * dy) * terrain.inverse_square_scale[scale] > 4) {
    ++scale;
  }
  return scale;
}

Manner describe(std::span<const Stop> stops, std::span<const Haunt> haunts,
                const Terrain& terrain) {
  Manner manner;
  float count = 0;
  for (std::size_t i = 0; i < stops.size(); ++i) {
    const Stop& stop = stops[i];
    if (i == 0 || stop.time != stops[i - 1].time) {
      ++manner.traits[stop.time % kDay / kHour];
      if (i > 0) {
        const SiteId from = stops[i - std::min<std::size_t>(i, stops[i - 1].among)].site;
        ++manner.traits[kTraitEdges[1] + step_class(terrain, from, stop.site)];
      }
    }
    ++manner.traits[kTraitEdges[2] + stop.amount];
    count += 1.0F / stop.among;
  }
  for (std::size_t trait = 0; trait + 1 < kTraitEdges.size(); ++trait) {
    const std::span bins(manner.traits.data() + kTraitEdges[trait],
                         manner.traits.data() + kTraitEdges[trait + 1]);
    const float total = std::max(1.0F, std::accumulate(bins.begin(), bins.end(), 0.0F));
    std::ranges::transform(bins, bins.begin(), [&](float n) { return std::sqrt(n / total); });
  }
  manner.activity = std::log(1 + count);
  for (const Haunt& haunt : haunts) {
    manner.haunt_weight += haunt.weight;
  }
  return manner;
}

}  // namespace

Profiles make_profiles(const Histories& histories, const Terrain& terrain, const Timing& timing,
                       std::span<const float> telling) {
  Profiles profiles;
  profiles.manners.resize(histories.size());
  profiles.haunts = parallel_groups<Haunt>(histories.size(), [&](std::size_t person, auto& list) {
    list_haunts(histories[person], timing, telling, list);
    profiles.manners[person] = describe(histories[person], list, terrain);
  });
  profiles.habits = parallel_groups<Habit>(histories.size(), [&](std::size_t person, auto& list) {
    list_habits(histories[person], profiles.haunts[person], timing, list);
  });
  double activity = 0;
  double present = 0;
  for (const Manner& manner : profiles.manners) {
    activity += manner.activity;
    present += manner.activity > 0 ? 1 : 0;
  }
  for (Manner& manner : profiles.manners) {
    manner.activity -= activity / std::max(present, 1.0);
  }
  return profiles;
}

}  // namespace ashtrace::linking
