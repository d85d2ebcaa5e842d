#include "ashtrace/contest/rules/pws2019/renaming.hpp"

// A "name" is a released region. The key is found as that of a substitution cipher is: by
// expectation-maximisation, until pairs of names that are close in time are as common as the pairs
// of regions that they stand for are in the knowledge.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ashtrace/base/cancel.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

constexpr int kRounds = 40;
/// How many pairs it takes to outweigh what happens to regions in general.
constexpr float kDoubt = 20;
/// The share of pairs that are new to the knowledge, and the least that are made up.
constexpr float kUnforeseen = 0.1F;
constexpr float kStray = 0.05F;
/// A key is used if it gains this much fit, and leaves fewer than this share of the rows alone.
constexpr double kClearGain = 0.25;
constexpr double kMostKept = 0.8;
/// In rows and columns. A name that is farther away costs as much utility as hiding the row.
constexpr int kReach = 3;
constexpr int kWidth = 2 * kReach + 1;
constexpr int kOffsets = kWidth * kWidth;

using ByRegion = std::array<float, kRegions>;

/// In how many traces each two regions are close in time.
struct Pairs {
  explicit Pairs(const Traces& traces) : counts(kRegions) {
    std::vector<std::pair<Region, Region>> own;
    for (std::size_t trace = 0; trace < traces.people; ++trace) {
      own.clear();
      for (const std::size_t lag : {1, 2, 4, 8}) {
        for (std::size_t time = lag; time < traces.times; ++time) {
          const auto before = traces.at(trace, time - lag);
          const auto after = traces.at(trace, time);
          // Stays would fit any key that gives each region one name, and hold the search there.
          if (!before.empty() && !after.empty() && before[0] != after[0]) {
            own.emplace_back(std::minmax(before[0], after[0]));
          }
        }
      }
      std::ranges::sort(own);
      own.erase(std::ranges::unique(own).begin(), own.end());
      for (const auto& [one, other] : own) {
        ++counts[one][other];
        ++counts[other][one];
        ++shares[one];
        ++shares[other];
        total += 2;
      }
    }
    for (float& share : shares) {
      share /= total;
    }
  }

  std::vector<ByRegion> counts;
  /// Each region's share of the pairs.
  ByRegion shares{};
  float total = 1;
};

struct Meaning {
  Region region;
  float chance;
};

void normalise(std::span<Meaning> meanings) {
  float sum = 0;
  for (const Meaning& meaning : meanings) {
    sum += meaning.chance;
  }
  for (Meaning& meaning : meanings) {
    meaning.chance /= sum;
  }
}

class Key {
 public:
  /// `stays` is the share of the released pairs that are one region under two names.
  Key(const Pairs& released, const Pairs& known, float stays)
      : released_(released), known_(known), stays_(stays) {
    for (Region name = 0; name < kRegions; ++name) {
      for (int offset = 0; offset < kOffsets && released.shares[name] > 0; ++offset) {
        const int north = offset / kWidth - kReach;
        const int east = offset % kWidth - kReach;
        const Region region = region_at(row_of(name) + north, column_of(name) + east);
        if (region == name + north * kSide + east && known.shares[region] > 0) {
          entries_.items.push_back({region, offset});
        }
      }
      entries_.close_group();
    }
  }

  /// The fit of the key in which every region has its own name.
  double try_own_names() {
    set_chances([](const Entry& entry) { return entry.offset == kOffsets / 2 ? 1 : 1e-4F; });
    // The share of strays takes a few rounds to settle.
    for (int round = 0; round < 3; ++round) {
      count_uses();
    }
    return count_uses();
  }

  /// Returns the fit.
  double learn() {
    stray_ = kStray;
    set_chances([](const Entry& entry) {
      const int north = entry.offset / kWidth - kReach;
      const int east = entry.offset % kWidth - kReach;
      return std::exp(-static_cast<float>(north * north + east * east) / 4);
    });
    for (int round = 0; round < kRounds; ++round) {
      check_cancelled();
      count_uses();
      std::array<float, kOffsets> usual{};
      ByRegion uses{};
      for (const Entry& entry : entries_.items) {
        usual[entry.offset] += entry.uses / released_.total;
        uses[entry.region] += entry.uses;
      }
      // Twice the usual step, which is slow.
      set_chances([&](const Entry& entry) {
        const float next =
            (entry.uses + kDoubt * usual[entry.offset]) / (uses[entry.region] + kDoubt);
        return next * std::clamp(next / entry.chance, 0.1F, 10.0F) + 1e-9F;
      });
    }
    return count_uses();
  }

  /// For each name, the regions that it may stand for; itself if none is near.
  Groups<Meaning> meanings() const {
    Groups<Meaning> all;
    for (Region name = 0; name < kRegions; ++name) {
      for (const Entry& entry : entries_[name]) {
        all.items.push_back({entry.region, known_.shares[entry.region] * entry.chance});
      }
      if (entries_[name].empty()) {
        all.items.push_back({name, 1});
      }
      all.close_group();
      normalise(all[name]);
    }
    return all;
  }

 private:
  /// A region that a name may stand for.
  struct Entry {
    Region region;
    int offset;
    /// That the region gets this name, and in how many pairs it is expected to have.
    float chance = 0;
    float uses = 0;
  };

  template <typename Weigh>
  void set_chances(const Weigh& weigh) {
    ByRegion sums{};
    for (Entry& entry : entries_.items) {
      entry.chance = weigh(entry);
      sums[entry.region] += entry.chance;
    }
    for (Entry& entry : entries_.items) {
      entry.chance /= sums[entry.region];
    }
  }

  /// The chance of a pair of each region with this name.
  ByRegion pairs_with(Region name) const {
    ByRegion chances{};
    float share = 0;
    const auto add = [&](const ByRegion& terms, float factor) {
      std::ranges::transform(chances, terms, chances.begin(),
                             [=](float sum, float term) { return sum + factor * term; });
    };
    for (const Entry& entry : entries_[name]) {
      const float own = entry.chance * known_.shares[entry.region];
      add(known_.counts[entry.region], entry.chance * (1 - stays_) / known_.total);
      chances[entry.region] += stays_ * own;
      share += own;
    }
    add(known_.shares, kUnforeseen * share);
    return chances;
  }

  /// Returns the fit, against names paired at random.
  double count_uses() {
    for (Entry& entry : entries_.items) {
      entry.uses = 0;
    }
    double fit = 0;
    float strays = 0;
    for (Region other = 0; other < kRegions; ++other) {
      const ByRegion with_other = pairs_with(other);
      for (Region name = 0; name < kRegions; ++name) {
        const float count = released_.counts[other][name];
        if (count == 0) {
          continue;
        }
        const float at_random = released_.shares[other] * released_.shares[name];
        float chance = stray_ * at_random;
        for (const Entry& entry : entries_[name]) {
          chance += (1 - stray_) * entry.chance * with_other[entry.region];
        }
        strays += count * stray_ * at_random / chance;
        for (const float scale = (1 - stray_) * count / chance; Entry& entry : entries_[name]) {
          entry.uses += scale * entry.chance * with_other[entry.region];
        }
        fit += count * std::log(chance / at_random);
      }
    }
    stray_ = std::clamp(strays / released_.total, kStray, 0.99F);
    return fit / released_.total;
  }

  const Pairs& released_;
  const Pairs& known_;
  float stays_;
  /// The share of the released pairs that nothing explains.
  float stray_ = kStray;
  /// By name.
  Groups<Entry> entries_;
};

/// A set goes by the name of its most visited member.
Traces names_of(const Traces& release, const Pairs& known) {
  Traces names{release.first_id, release.people, release.first_time, release.times, {}};
  for (std::size_t row = 0; row < release.cells.size(); ++row) {
    if (!release.cells[row].empty()) {
      names.cells.items.push_back(std::ranges::max(
          release.cells[row], {}, [&](Region member) { return known.shares[member]; }));
    }
    names.cells.close_group();
  }
  return names;
}

/// The share of a trace's steps that lead to another region nearby.
float share_of_moves(const Traces& traces) {
  float steps = 1;
  float moves = 1;
  for (std::size_t row = 1; row < traces.cells.size(); ++row) {
    if (row % traces.times > 0 && !traces.cells[row - 1].empty() && !traces.cells[row].empty()) {
      steps += 1;
      const Region from = traces.cells[row - 1][0];
      const Region to = traces.cells[row][0];
      moves += from != to && error_of(from, to) < 1 ? 1.0F : 0.0F;
    }
  }
  return moves / steps;
}

/// Reads each trace as a hidden Markov chain. If the release moves more than people do, many of its
/// changes of name hide a stay, and the names before and after narrow each other down.
class Decoder {
 public:
  Decoder(Groups<Meaning> meanings, const ByRegion& shares, float hidden_stays)
      : meanings_(std::move(meanings)), shares_(shares), hidden_stays_(hidden_stays) {}

  void decode(const Traces& names, std::size_t trace, Cells& cells) const {
    // A name that repeats says nothing new.
    Groups<Meaning> forward;
    std::vector<std::size_t> run_of(names.times);
    for (std::size_t time = 0, last = kRegions; time < names.times; ++time) {
      if (const auto name = names.at(trace, time); !name.empty() && name[0] != last) {
        last = name[0];
        forward.add_group(meanings_[last]);
      }
      run_of[time] = forward.size() - 1;
    }
    Groups<Meaning> backward = forward;
    for (std::size_t run = 1; run < forward.size(); ++run) {
      follow(forward[run], forward[run - 1]);
      follow(backward[forward.size() - 1 - run], backward[forward.size() - run]);
    }
    for (std::size_t run = 1; run < forward.size(); ++run) {
      follow(forward[run - 1], backward[run]);
    }
    for (std::size_t time = 0; time < names.times; ++time) {
      if (!names.at(trace, time).empty()) {
        const auto meanings = forward[run_of[time]];
        const float top = std::ranges::max(meanings, {}, &Meaning::chance).chance;
        for (const auto [region, chance] : meanings) {
          if (2 * chance > top) {
            cells.items.push_back(region);
          }
        }
      }
      cells.close_group();
      std::ranges::sort(cells[cells.size() - 1]);
    }
  }

 private:
  void follow(std::span<Meaning> meanings, std::span<const Meaning> neighbour) const {
    for (auto& [region, chance] : meanings) {
      const auto same = std::ranges::find(neighbour, region, &Meaning::region);
      const float lift = same == neighbour.end() ? 0 : same->chance / (shares_[region] + 1e-6F);
      chance *= 1 - hidden_stays_ + hidden_stays_ * lift;
    }
    normalise(meanings);
  }

  Groups<Meaning> meanings_;
  const ByRegion& shares_;
  float hidden_stays_;
};

}  // namespace

double plain_fit(const Traces& release, const Traces& knowledge) {
  const Pairs known(knowledge);
  const Pairs released(names_of(release, known));
  return Key(released, known, 0).try_own_names();
}

Traces without_renaming(Traces release, const Traces& knowledge) {
  const Pairs known(knowledge);
  const Traces names = names_of(release, known);
  const Pairs released(names);
  // A few more moves than are known may be chance.
  const float hidden_stays =
      std::max(0.0F, 0.9F - share_of_moves(knowledge) / share_of_moves(names));
  Key key(released, known, hidden_stays);
  const double plain = key.try_own_names();
  // With few pairs for each name, some key always fits.
  const auto used = std::ranges::count_if(released.shares, [](float share) { return share > 0; });
  if (key.learn() < plain + kClearGain + static_cast<double>(used) / released.total) {
    return release;
  }
  Groups<Meaning> meanings = key.meanings();
  const auto kept = std::ranges::count_if(names.cells.items, [&](Region name) {
    return std::ranges::max(meanings[name], {}, &Meaning::chance).region == name;
  });
  if (static_cast<double>(kept) > kMostKept * static_cast<double>(names.cells.items.size())) {
    return release;
  }
  const Decoder decoder(std::move(meanings), known.shares, hidden_stays);
  release.cells = {};
  for (std::size_t trace = 0; trace < release.people; ++trace) {
    decoder.decode(names, trace, release.cells);
  }
  return release;
}

}  // namespace ashtrace::contest::pws2019
