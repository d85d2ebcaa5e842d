#include "ashtrace/contest/rules/pws2019/best.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/contest/rules/pws2019/renaming.hpp"
#include "ashtrace/contest/rules/pws2019/shifts.hpp"
#include "ashtrace/risk/link.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

/// A larger set would cost time, and says no more than its middle does.
constexpr std::size_t kMostMembers = 16;
constexpr std::size_t kMostHaunts = 12;
constexpr std::size_t kStartingPoints = 4;

struct Chance {
  Region region;
  double weight;
};

/// Weights on a few regions.
class Belief {
 public:
  void add(Region region, double weight) {
    if (place_[region] == 0) {
      chances_.push_back({region, 0});
      place_[region] = static_cast<std::uint16_t>(chances_.size());
    }
    chances_[place_[region] - 1].weight += weight;
  }

  /// The heaviest, in order. The belief is empty afterwards.
  std::vector<Chance> take(std::size_t most) {
    for (const Chance& chance : chances_) {
      place_[chance.region] = 0;
    }
    const auto kept = chances_.begin() + std::min<std::ptrdiff_t>(most, std::ssize(chances_));
    std::ranges::partial_sort(chances_, kept, {}, [](const Chance& chance) {
      return std::pair(-chance.weight, chance.region);
    });
    std::vector<Chance> heaviest(chances_.begin(), kept);
    chances_.clear();
    return heaviest;
  }

 private:
  std::vector<Chance> chances_;
  /// A place in `chances_` plus 1, or 0.
  std::array<std::uint16_t, kRegions> place_{};
};

/// Each set as its likeliest few members, once each: those repeated most, then those in the middle.
Traces with_small_sets(const Traces& release) {
  Traces tidy{release.first_id, release.people, release.first_time, release.times, {}};
  Belief belief;
  for (std::size_t row = 0; row < release.cells.size(); ++row) {
    const auto members = release.cells[row];
    for (const Region member : members) {
      belief.add(member, 1);
    }
    std::vector<Chance> distinct = belief.take(kRegions);
    const Region middle = members.empty() ? 0 : middle_of(members);
    std::ranges::stable_sort(distinct, {}, [&](const Chance& chance) {
      return std::pair(-chance.weight, error_of(chance.region, middle));
    });
    for (const Chance& chance :
         std::span(distinct).first(std::min(distinct.size(), kMostMembers))) {
      if (4 * chance.weight > distinct[0].weight) {
        tidy.cells.items.push_back(chance.region);
      }
    }
    tidy.cells.close_group();
    std::ranges::sort(tidy.cells[row]);
  }
  return tidy;
}

/// Where a person tends to be in one slot of the day. The weights add up to 1 at most.
std::vector<Chance> habits_of(const Traces& knowledge, std::size_t person, std::size_t slot,
                              Belief& belief) {
  double total = 0;
  for (std::size_t time = 0; time < knowledge.times; ++time) {
    const double apart = static_cast<double>(knowledge.slot_of(time)) - static_cast<double>(slot);
    const double weight = 0.2 + 1 / (1 + apart * apart);
    for (const Region region : knowledge.at(person, time)) {
      belief.add(region, weight);
      total += weight;
    }
  }
  std::vector<Chance> habits = belief.take(kMostHaunts);
  for (Chance& habit : habits) {
    habit.weight /= total;
  }
  return habits;
}

/// The region with the least expected error: the best of the heaviest few, then downhill.
Region least_error(std::vector<Chance> chances) {
  if (chances.empty()) {
    return region_at(kSide / 2, kSide / 2);
  }
  Region best = chances[0].region;
  double least = HUGE_VAL;
  const auto try_region = [&](Region region) {
    double error = 0;
    for (const Chance& chance : chances) {
      error += chance.weight * error_of(region, chance.region);
    }
    if (error < least) {
      least = error;
      best = region;
    }
  };
  for (std::size_t i = 0; i < std::min(chances.size(), kStartingPoints); ++i) {
    try_region(chances[i].region);
  }
  for (Region from = kRegions; from != best;) {
    from = best;
    for (const int step : {-1, 1}) {
      try_region(region_at(row_of(from) + step, column_of(from)));
      try_region(region_at(row_of(from), column_of(from) + step));
    }
  }
  return best;
}

/// `add_sightings(person, time, belief)` returns the weight that it leaves to the person's habits.
template <typename AddSightings>
std::vector<Region> estimate(const Traces& knowledge, const Traces& later,
                             const AddSightings& add_sightings) {
  std::vector<Region> regions(later.people * later.times);
  parallel_ranges(later.people, [&](std::size_t begin, std::size_t end) {
    Belief belief;
    for (std::size_t person = begin; person < end; ++person) {
      for (std::size_t first = 0; first < std::min(later.times, kSlotsADay); ++first) {
        const auto habits = habits_of(knowledge, person, later.slot_of(first), belief);
        for (std::size_t time = first; time < later.times; time += kSlotsADay) {
          const double left = add_sightings(person, time, belief);
          for (const Chance& habit : habits) {
            belief.add(habit.region, left * habit.weight * sensitivity_of(habit.region));
          }
          regions[person * later.times + time] = least_error(belief.take(2 * kMostHaunts));
        }
      }
    }
  });
  return regions;
}

struct Claim {
  std::size_t pseudonym;
  double chance;
};

/// Adds where a pseudonym was, and returns the weight added. Rows before and after stand in for a
/// hidden one, and steady a noisy one.
double add_sighting(const Traces& release, Claim claim, std::size_t time, double doubt,
                    Belief& belief) {
  const bool is_hidden = release.at(claim.pseudonym, time).empty();
  double added = 0;
  for (std::size_t near = std::max<std::size_t>(time, 1) - 1;
       near <= time + 1 && near < release.times; ++near) {
    const auto members = release.at(claim.pseudonym, near);
    const double weight = claim.chance * (near == time ? 1 - doubt : is_hidden ? 0.35 : doubt / 2);
    for (const Region member : members) {
      const double part = weight / static_cast<double>(members.size());
      belief.add(member, part * sensitivity_of(member));
      added += part;
    }
  }
  return added;
}

/// Some shift can be found in many a renaming, so shifts are undone only if the result fits better.
Traces without_disguises(Traces release, const Traces& knowledge) {
  constexpr double kClearGain = 0.03;
  if (std::optional<Traces> moved = without_shifts(release, knowledge);
      moved && plain_fit(*moved, knowledge) > plain_fit(release, knowledge) + kClearGain) {
    release = *std::move(moved);
  }
  return without_renaming(std::move(release), knowledge);
}

}  // namespace

Inference infer(const Traces& release, const Traces& knowledge, std::uint64_t seed) {
  const Traces tidy = without_disguises(with_small_sets(release), knowledge);
  const Linking linking = link(to_records(tidy), to_records(knowledge),
                               {.pseudonyms = Pseudonyms::kOne, .overlap = 1, .seed = seed});
  Inference inference;
  for (const Link& one : linking.links) {
    inference.people.push_back(one.person == kNobody ? 0 : one.person);
  }
  const auto claims = gather_groups<Claim>(knowledge.people, [&](const auto& add) {
    for (std::size_t pseudonym = 0; pseudonym < linking.candidates.size(); ++pseudonym) {
      for (const Link& candidate : linking.candidates[pseudonym]) {
        add(candidate.person, {pseudonym, candidate.confidence});
      }
    }
  });
  const double doubt =
      std::min(0.6, 0.05 + linking.findings.replaced + linking.findings.noise_m / 1500);
  inference.regions =
      estimate(knowledge, release, [&](std::size_t person, std::size_t time, Belief& belief) {
        double left = 1;
        for (const Claim& claim : claims[person]) {
          left -= add_sighting(tidy, claim, time, doubt, belief);
        }
        return std::max(left, 0.05);
      });
  return inference;
}

std::vector<Region> estimate_from_habits(const Traces& knowledge, const Traces& later) {
  return estimate(knowledge, later, [](std::size_t, std::size_t, Belief&) { return 1.0; });
}

}  // namespace ashtrace::contest::pws2019
