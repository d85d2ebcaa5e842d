#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "ashtrace/base/random.hpp"
#include "ashtrace/solve/arc_search.hpp"
#include "ashtrace/solve/overlap_matching.hpp"

namespace ashtrace::detail {

/// A measure gives the gain from two values of a trait, and a value that gains as much as either.
struct CommonBits {
  std::int32_t gain(std::uint32_t first, std::uint32_t second) const {
    return std::popcount(first & second);
  }
  static std::uint32_t cover(std::uint32_t first, std::uint32_t second) { return first | second; }
};

/// With F(x) = x ln x, the divergence is ln 2 less half the sum of F(u + v) - F(u) - F(v).
class CommonShares {
 public:
  std::int32_t gain(std::uint32_t first, std::uint32_t second) const {
    return table_[first + second] - table_[first] - table_[second];
  }
  static std::uint32_t cover(std::uint32_t first, std::uint32_t second) {
    return std::max(first, second);
  }

 private:
  static const std::int32_t* shared_table() {
    static const std::vector<std::int32_t> table = [] {
      std::vector<std::int32_t> values(2 * kWholeShare + 1);
      for (std::uint32_t share = 1; share < values.size(); ++share) {
        values[share] = static_cast<std::int32_t>(std::lround(64 * share * std::log(share)));
      }
      return values;
    }();
    return table.data();
  }

  const std::int32_t* table_ = shared_table();
};

template <typename Measure>
struct TraitIndex {
  TraitIndex(const Profiles& profiles, std::size_t trait_count)
      : columns(profiles), covers(trait_count) {
    holders = gather_groups<Trait>(trait_count, [&](const auto& add) {
      for (std::uint32_t column = 0; column < columns.size(); ++column) {
        for (const Trait& trait : columns[column]) {
          add(trait.id, Trait{column, trait.value});
        }
      }
    });
    for (const Trait& trait : columns.items) {
      covers[trait.id] = Measure::cover(covers[trait.id], trait.value);
    }
  }

  Measure measure;
  const Profiles& columns;
  /// For each trait, the columns that have it (as `id`) and their values.
  Groups<Trait> holders;
  std::vector<std::uint32_t> covers;
};

/// Finds the columns that would reward a row. One for each thread.
template <typename Measure>
class OverlapSearch {
 public:
  explicit OverlapSearch(const TraitIndex<Measure>& index)
      : index_(index),
        own_(index.covers.size()),
        sums_(index.columns.size()),
        touched_(index.columns.size() + 1),
        many_(std::min<std::size_t>(2000, index.columns.size() / 4)) {}

  /// Offers `best` the columns whose gain is over `profit` plus their price, and calls
  /// `accepted(arc)` for each that it takes. Traits that many share are left out of the walk, as
  /// long as together they can't gain more than `spare` (MaxScore; Turtle and Flood, 1995). If that
  /// is at most `profit`, no column is missed.
  template <typename Accepted>
  void run(std::uint32_t row, std::span<const Trait> traits, std::int64_t profit,
           std::int64_t spare, std::span<const std::int32_t> prices, BestArcs& best,
           const Accepted& accepted) {
    const auto [count, left_out] = walk(traits, spare);
    for (const Trait& trait : traits) {
      own_[trait.id] = trait.value;
    }
    // Rows that are alike start at different columns, or all would ask for the same few.
    const std::size_t start = count == 0 ? 0 : mix(row, profit) % count;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t column = touched_[start + i - (start + i < count ? 0 : count)];
      const std::int32_t sum = std::exchange(sums_[column], 0);
      const std::int64_t cost = profit + prices[column];
      if (sum + left_out - cost > best.bar()) {
        const Arc arc{row, column, left_out == 0 ? sum : whole_gain(column)};
        if (best.offer(arc, arc.gain - cost)) {
          accepted(arc);
        }
      }
    }
    for (const Trait& trait : traits) {
      own_[trait.id] = 0;
    }
  }

 private:
  struct Step {
    Trait trait;
    std::int32_t most;
    float worth;
  };

  /// Adds up gains by column. Returns the columns touched, and the most that was left out.
  std::pair<std::size_t, std::int64_t> walk(std::span<const Trait> traits, std::int64_t spare) {
    steps_.clear();
    for (const Trait& trait : traits) {
      if (const auto most = index_.measure.gain(trait.value, index_.covers[trait.id]); most > 0) {
        steps_.push_back({trait, most, static_cast<float>(most) / index_.holders[trait.id].size()});
      }
    }
    std::ranges::sort(steps_, {}, [](const Step& s) { return std::pair(s.worth, s.trait.id); });
    std::size_t count = 0;
    std::int64_t left_out = 0;
    for (const Step& step : steps_) {
      if (left_out + step.most <= spare && index_.holders[step.trait.id].size() > many_) {
        left_out += step.most;
        continue;
      }
      for (const auto& [column, value] : index_.holders[step.trait.id]) {
        const std::int32_t gain = index_.measure.gain(step.trait.value, value);
        touched_[count] = column;
        count += static_cast<int>(sums_[column] == 0) & static_cast<int>(gain > 0);
        sums_[column] += gain;
      }
    }
    return {count, left_out};
  }

  std::int32_t whole_gain(std::uint32_t column) const {
    std::int32_t sum = 0;
    for (const Trait& trait : index_.columns[column]) {
      sum += index_.measure.gain(own_[trait.id], trait.value);
    }
    return sum;
  }

  const TraitIndex<Measure>& index_;
  /// The row's values by trait; 0 between runs, as are the sums.
  std::vector<std::uint32_t> own_;
  std::vector<std::int32_t> sums_;
  std::vector<std::uint32_t> touched_;
  /// A trait with no more holders than this is quicker to walk than to make up for.
  std::size_t many_;
  std::vector<Step> steps_;
};

}  // namespace ashtrace::detail
