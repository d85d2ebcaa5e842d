#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "ashtrace/base/groups.hpp"

namespace ashtrace {

/// The whole numbers from `low` to `high`.
struct Range {
  static constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max() / 4;

  std::int64_t low = 0;
  std::int64_t high = kUnbounded;

  bool is_exact() const { return low == high; }
  bool is_bounded() const { return high < kUnbounded; }
  bool operator==(const Range&) const = default;
};

/// Unknowns that are never negative, and what is known of some sums of them.
struct KnownSums {
  std::size_t unknowns = 0;
  /// The distinct unknowns of each sum.
  Groups<std::uint32_t> terms;
  /// Beside `terms`. One with no upper end says nothing.
  std::vector<Range> ranges;
};

/// Sums whose ranges are wanted.
struct WantedSums {
  Groups<std::uint32_t> terms;
  /// Beside `terms`. Once high − low is sure to be this much, any range that holds the true one
  /// will do, which saves most of the work.
  std::vector<std::int64_t> enough;
};

struct SumRanges {
  /// Beside the wanted sums. Each holds the true range, whether or not the answer is complete.
  std::vector<Range> ranges;
  /// False if a tangle of sums was too large to solve, so that a range may be too wide.
  bool is_complete = true;
};

/// What follows from known sums: the ranges of linear programming, rounded inward. Bounds are first
/// passed from sum to sum, which settles most unknowns, and the rest falls apart into tangles that
/// are solved one by one, on all threads: as flows where they are networks, and else by the
/// simplex.
class SumBounds {
 public:
  /// The most sums in a tangle that is no network. Its basis takes 8 bytes times the square of
  /// that.
  static constexpr std::size_t kMostTangledSums = 5000;

  explicit SumBounds(const KnownSums& known);

  /// The index of a sum that is in contradiction with others, if there is one.
  std::optional<std::size_t> contradiction() const;

  /// From the first step alone: it holds the true range.
  Range rough_range(std::uint32_t unknown) const { return bounds_[unknown]; }

  /// There must be no contradiction.
  SumRanges solve(const WantedSums& wanted) const;

 private:
  /// Open unknowns that are joined by sums, numbered from 0.
  struct Tangle {
    KnownSums sums;
    std::vector<Range> bounds;
    std::size_t first_sum = 0;
  };

  void propagate(const KnownSums& known);
  void untangle(const KnownSums& known);
  /// A tangle's share of what the simplex may spend on them all.
  std::uint64_t most_work(const Tangle& tangle) const;

  std::vector<Range> bounds_;
  std::optional<std::size_t> contradiction_;
  std::vector<Tangle> tangles_;
  /// Over the tangles of several sums.
  std::uint64_t tangled_terms_ = 0;
  /// For each unknown, its tangle if it has one, and its number there.
  std::vector<std::uint32_t> tangle_of_;
  std::vector<std::uint32_t> number_in_tangle_;
};

}  // namespace ashtrace
