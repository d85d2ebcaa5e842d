#include "ashtrace/solve/sum_walk.hpp"

#include <algorithm>
#include <cmath>

namespace ashtrace {
namespace {

constexpr double kMended = 1e-7;
constexpr std::size_t kMostChanges = 400;
/// How much of a change is kept. Solutions form a convex set, so that gives another.
constexpr double kKept = 0.4;

}  // namespace

SumWalk::SumWalk(const KnownSums& sums, std::span<const Range> bounds,
                 const Groups<std::uint32_t>& sums_of, std::span<const double> start)
    : sums_(sums),
      bounds_(bounds),
      sums_of_(sums_of),
      values_(sums.unknowns),
      totals_(sums.ranges.size()),
      direction_(sums.unknowns) {
  for (std::uint32_t unknown = 0; unknown < sums.unknowns; ++unknown) {
    apply({unknown, start[unknown]});
  }
}

double SumWalk::excess(std::uint32_t sum, double change) const {
  const double total = totals_[sum] + change;
  return total - std::clamp(total, static_cast<double>(sums_.ranges[sum].low),
                            static_cast<double>(sums_.ranges[sum].high));
}

void SumWalk::apply(Change change) {
  values_[change.unknown] += change.amount;
  for (const std::uint32_t sum : sums_of_[change.unknown]) {
    totals_[sum] += change.amount;
  }
}

SumWalk::Change SumWalk::best_mend(std::uint32_t sum) {
  const double need = -excess(sum);
  const auto terms = sums_.terms[sum];
  Change best{0, 0};
  double best_merit = -std::numeric_limits<double>::infinity();
  std::size_t at = random_() % terms.size();
  for (std::size_t left = terms.size(); left > 0; --left) {
    const std::uint32_t term = terms[at];
    at = at + 1 == terms.size() ? 0 : at + 1;
    const double amount = std::clamp(need, static_cast<double>(bounds_[term].low) - values_[term],
                                     static_cast<double>(bounds_[term].high) - values_[term]);
    if (std::abs(amount) < kMended || direction_[term] * need < 0) {
      continue;
    }
    double gain = 0;
    for (const std::uint32_t other : sums_of_[term]) {
      gain += std::abs(excess(other)) - std::abs(excess(other, amount));
    }
    // A large change is worth some harm, as small ones would need too many.
    const double merit = gain + 0.7 * static_cast<double>(sums_of_[term].size()) * std::abs(amount);
    if (merit > best_merit) {
      best_merit = merit;
      best = {term, amount};
    }
  }
  return best;
}

bool SumWalk::reaches(std::span<const std::uint32_t> terms, double sign, double goal,
                      std::uint64_t& work) {
  changes_.clear();
  broken_.clear();
  const auto make = [&](Change change) {
    apply(change);
    changes_.push_back(change);
    for (const std::uint32_t sum : sums_of_[change.unknown]) {
      if (std::ranges::find(broken_, sum) == broken_.end()) {
        broken_.push_back(sum);
      }
    }
    std::erase_if(broken_, [&](std::uint32_t sum) { return std::abs(excess(sum)) < kMended; });
  };
  if (terms.size() > kMostChanges / 4) {
    return false;
  }
  double lacking = goal;
  for (const std::uint32_t term : terms) {
    lacking -= sign * values_[term];
  }
  for (const std::uint32_t term : terms) {
    const auto end = static_cast<double>(sign > 0 ? bounds_[term].high : bounds_[term].low);
    const double step = std::min(std::max(lacking, 0.0), std::abs(end - values_[term]));
    lacking -= step;
    direction_[term] = sign > 0 ? 1 : -1;
    make({term, sign * step});
  }
  while (!broken_.empty() && changes_.size() < kMostChanges) {
    work += 16 * sums_.terms[broken_.front()].size();
    const Change change = best_mend(broken_.front());
    if (change.amount == 0) {
      break;
    }
    direction_[change.unknown] = change.amount > 0 ? 1 : -1;
    make(change);
  }
  for (const auto& [changed, amount] : changes_) {
    apply({changed, broken_.empty() ? (kKept - 1) * amount : -amount});
    direction_[changed] = 0;
  }
  return broken_.empty() && lacking < kMended;
}

}  // namespace ashtrace
