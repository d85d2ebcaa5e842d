#include "ashtrace/solve/sum_bounds.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/solve/sum_network.hpp"
#include "ashtrace/solve/sum_simplex.hpp"

namespace ashtrace {
namespace {

constexpr std::uint32_t kNoTangle = std::numeric_limits<std::uint32_t>::max();
/// Around a cycle, bounds can creep by one at each pass. The simplex finishes what this leaves.
constexpr int kMostPasses = 50;
/// For the simplex: some seconds in all, and enough for any number of small tangles.
constexpr std::uint64_t kSharedWork = 15'000'000'000;
constexpr std::uint64_t kWorkPerTerm = 2000;

Range operator+(Range a, Range b) {
  return {a.low + b.low, std::min(a.high + b.high, Range::kUnbounded)};
}

Range sum_of(std::span<const std::uint32_t> terms, std::span<const Range> bounds) {
  Range sum{0, 0};
  for (const std::uint32_t term : terms) {
    sum = sum + bounds[term];
  }
  return sum;
}

/// What is left for a part of a sum, where `all` adds up the bounds of every term.
Range part_of(Range sum, Range all, Range part) {
  return {std::max(part.low, sum.low - (all.high - part.high)),
          std::min(part.high, sum.high - (all.low - part.low))};
}

/// The terms of one wanted sum that are in one tangle.
struct Piece {
  std::size_t wanted;
  std::vector<std::uint32_t> terms;
  Range range;
};

/// Narrows the ranges of a tangle's pieces; false if some may still be too wide.
bool narrow(const KnownSums& sums, std::span<const Range> bounds, std::uint64_t most_work,
            const WantedSums& wanted, std::span<Piece> pieces) {
  std::optional<SumNetwork> network = SumNetwork::of(sums, bounds);
  if (network) {
    std::ranges::sort(pieces, {}, [&](const Piece& piece) {
      return std::pair(network->neighbourhood_of(piece.terms.front()), piece.wanted);
    });
  }
  std::optional<SumSimplex> simplex;
  for (auto& [sum, terms, range] : pieces) {
    const std::int64_t enough = wanted.enough[sum];
    const auto by_paths = network ? network->range_of(terms, range, enough) : std::nullopt;
    if (!by_paths && !simplex) {
      simplex.emplace(sums, bounds, most_work);
    }
    range = by_paths ? *by_paths : simplex->range_of(terms, range, enough);
  }
  return !(network && network->has_given_up()) && !(simplex && simplex->has_given_up());
}

}  // namespace

SumBounds::SumBounds(const KnownSums& known) : bounds_(known.unknowns) {
  propagate(known);
  if (!contradiction_) {
    untangle(known);
  }
}

void SumBounds::propagate(const KnownSums& known) {
  std::vector<std::size_t> open;
  for (std::size_t sum = 0; sum < known.terms.size(); ++sum) {
    if (known.ranges[sum].is_bounded()) {
      open.push_back(sum);
      for (const std::uint32_t term : known.terms[sum]) {
        bounds_[term].high = std::min(bounds_[term].high, known.ranges[sum].high);
      }
    }
  }
  bool has_changed = true;
  for (int pass = 0; has_changed && pass < kMostPasses; ++pass) {
    has_changed = false;
    std::size_t kept = 0;
    for (const std::size_t sum : open) {
      const Range range = known.ranges[sum];
      const Range all = sum_of(known.terms[sum], bounds_);
      if (all.low > range.high || all.high < range.low) {
        contradiction_ = sum;
        return;
      }
      if (all.low >= range.low && all.high <= range.high) {
        continue;
      }
      open[kept++] = sum;
      for (const std::uint32_t term : known.terms[sum]) {
        const Range narrowed = part_of(range, all, bounds_[term]);
        has_changed = has_changed || narrowed != bounds_[term];
        bounds_[term] = narrowed;
      }
    }
    open.resize(kept);
  }
}

void SumBounds::untangle(const KnownSums& known) {
  std::vector<std::uint32_t> parent(known.unknowns);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](std::uint32_t unknown) {
    while (parent[unknown] != unknown) {
      unknown = parent[unknown] = parent[parent[unknown]];
    }
    return unknown;
  };
  const auto is_open = [&](std::uint32_t term) { return !bounds_[term].is_exact(); };
  std::vector<std::pair<std::size_t, std::uint32_t>> binding;
  for (std::size_t sum = 0; sum < known.terms.size(); ++sum) {
    const auto terms = known.terms[sum];
    const Range range = known.ranges[sum];
    const Range all = sum_of(terms, bounds_);
    if (!range.is_bounded() || (all.low >= range.low && all.high <= range.high)) {
      continue;
    }
    if (all.low > range.high || all.high < range.low) {
      contradiction_ = sum;
      return;
    }
    const std::uint32_t first = *std::ranges::find_if(terms, is_open);
    binding.emplace_back(sum, first);
    for (const std::uint32_t term : terms) {
      if (is_open(term)) {
        parent[root_of(term)] = root_of(first);
      }
    }
  }

  tangle_of_.assign(known.unknowns, kNoTangle);
  number_in_tangle_.resize(known.unknowns);
  std::vector<std::uint32_t> tangle_of_root(known.unknowns, kNoTangle);
  for (const auto& [sum, first] : binding) {
    std::uint32_t& index = tangle_of_root[root_of(first)];
    if (index == kNoTangle) {
      index = tangles_.size();
      tangles_.push_back({.first_sum = sum});
    }
    Tangle& tangle = tangles_[index];
    std::int64_t settled = 0;
    for (const std::uint32_t term : known.terms[sum]) {
      if (!is_open(term)) {
        settled += bounds_[term].low;
        continue;
      }
      if (tangle_of_[term] == kNoTangle) {
        tangle_of_[term] = index;
        number_in_tangle_[term] = tangle.sums.unknowns++;
        tangle.bounds.push_back(bounds_[term]);
      }
      tangle.sums.terms.items.push_back(number_in_tangle_[term]);
    }
    tangle.sums.terms.close_group();
    tangle.sums.ranges.push_back(
        {known.ranges[sum].low - settled, known.ranges[sum].high - settled});
  }
  for (const Tangle& tangle : tangles_) {
    tangled_terms_ += tangle.sums.ranges.size() > 1 ? tangle.sums.terms.items.size() : 0;
  }
}

std::uint64_t SumBounds::most_work(const Tangle& tangle) const {
  return (kSharedWork / tangled_terms_ + kWorkPerTerm) * tangle.sums.terms.items.size();
}

std::optional<std::size_t> SumBounds::contradiction() const {
  if (contradiction_) {
    return contradiction_;
  }
  std::vector<char> fails(tangles_.size());
  parallel_tasks(tangles_.size(), [&](std::size_t index) {
    const Tangle& tangle = tangles_[index];
    if (tangle.sums.ranges.size() > 1) {
      const auto network = SumNetwork::of(tangle.sums, tangle.bounds);
      fails[index] = static_cast<char>(
          network ? network->is_infeasible()
                  : SumSimplex(tangle.sums, tangle.bounds, most_work(tangle)).is_infeasible());
    }
  });
  const auto failed = std::ranges::find(fails, 1);
  return failed == fails.end() ? std::nullopt
                               : std::optional(tangles_[failed - fails.begin()].first_sum);
}

SumRanges SumBounds::solve(const WantedSums& wanted) const {
  SumRanges result{std::vector<Range>(wanted.terms.size(), {0, 0})};
  std::vector<std::vector<Piece>> pieces(tangles_.size());
  for (std::size_t sum = 0; sum < wanted.terms.size(); ++sum) {
    for (const std::uint32_t term : wanted.terms[sum]) {
      if (tangle_of_[term] == kNoTangle) {
        result.ranges[sum] = result.ranges[sum] + bounds_[term];
        continue;
      }
      std::vector<Piece>& own = pieces[tangle_of_[term]];
      if (own.empty() || own.back().wanted != sum) {
        own.push_back({sum, {}, {0, 0}});
      }
      own.back().terms.push_back(number_in_tangle_[term]);
      own.back().range = own.back().range + bounds_[term];
    }
  }

  std::atomic<bool> is_complete = true;
  Progress progress("Subtracting", tangles_.size());
  parallel_tasks(tangles_.size(), [&](std::size_t index) {
    const auto& [sums, bounds, first_sum] = tangles_[index];
    if (sums.ranges.size() == 1) {
      const Range all = sum_of(sums.terms[0], bounds);
      for (Piece& piece : pieces[index]) {
        piece.range = part_of(sums.ranges[0], all, piece.range);
      }
    } else if (!pieces[index].empty() &&
               !narrow(sums, bounds, most_work(tangles_[index]), wanted, pieces[index])) {
      is_complete = false;
    }
    progress.advance();
  });
  for (const std::vector<Piece>& own : pieces) {
    for (const Piece& piece : own) {
      result.ranges[piece.wanted] = result.ranges[piece.wanted] + piece.range;
    }
  }
  result.is_complete = is_complete;
  return result;
}

}  // namespace ashtrace
