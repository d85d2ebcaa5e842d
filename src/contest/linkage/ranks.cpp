#include "ashtrace/contest/linkage/ranks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "ashtrace/base/random.hpp"

namespace ashtrace::contest {
namespace {

constexpr int kHalfOctaveShift = 22;

/// A float's exponent and first binary digit.
std::uint32_t half_octave(float gap) {
  return std::bit_cast<std::uint32_t>(std::abs(gap)) >> kHalfOctaveShift;
}

}  // namespace

RankScale::RankScale(std::vector<double> sample) : sorted_(std::move(sample)) {
  std::erase_if(sorted_, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted_);
  sorted_.resize(std::max<std::size_t>(sorted_.size(), 2), sorted_.empty() ? 0 : sorted_.back());
}

double RankScale::rank(double value) const {
  if (std::isnan(value)) {
    return value;
  }
  if (value < sorted_.front() || value > sorted_.back()) {
    return value < sorted_.front() ? 0 : 1;
  }
  const auto [first, after] = std::ranges::equal_range(sorted_, value);
  const double within = first == after ? (value - *first) / (*first - first[-1])
                                       : static_cast<double>(after - first - 1) / 2;
  return (static_cast<double>(first - sorted_.begin()) + within) /
         static_cast<double>(sorted_.size() - 1);
}

std::vector<float> RankScale::ranks(std::span<const double> values) const {
  std::vector<float> result(values.size());
  std::ranges::transform(values, result.begin(),
                         [&](double value) { return static_cast<float>(rank(value)); });
  return result;
}

double RankScale::value(double rank) const {
  const double position = std::clamp(rank, 0.0, 1.0) * static_cast<double>(sorted_.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), sorted_.size() - 2);
  return std::lerp(sorted_[below], sorted_[below + 1], position - static_cast<double>(below));
}

RankClue::RankClue(std::vector<float> entries, std::vector<float> people)
    : entries_(std::move(entries)), people_(std::move(people)) {
  for (PersonId person = 0; person < people_.size(); ++person) {
    if (!std::isnan(people_[person])) {
      known_.emplace_back(person, people_[person]);
    }
  }
  constexpr int kPairs = 50'000;
  by_chance_.fill(1);
  SeededRandom random(0);
  for (int pair = 0; pair < kPairs; ++pair) {
    const float entry = entries_[random.below(entries_.size())];
    ++by_chance_[size_of(entry - people_[random.below(people_.size())])];
  }
  const float known = std::accumulate(by_chance_.begin(), by_chance_.end() - 1, 0.0F);
  for (float& share : by_chance_) {
    share /= known;
  }

  // To begin with, gaps are about a tenth, or nothing.
  BySize counts{};
  for (std::size_t size = 0; size < kSizes; ++size) {
    counts[size] = by_chance_[size] * std::min(8.0F, 0.05F * std::exp2(0.75F * size));
  }
  counts[kSizes] = 0.05F + by_chance_[kSizes];
  fit(counts, 0.1);
}

std::size_t RankClue::size_of(float gap) {
  const int below = static_cast<int>(half_octave(0.75F)) - static_cast<int>(half_octave(gap));
  const int size = std::clamp<int>(below, 0, kSizes - 1);
  return std::isnan(gap) ? kSizes + 1 : gap == 0 ? kSizes : size;
}

void RankClue::fit(const BySize& counts, double doubt) {
  const double known = std::accumulate(counts.begin(), counts.end() - 1, doubt);
  BySize by_size{};
  for (std::size_t size = 0; size <= kSizes; ++size) {
    by_size[size] = static_cast<float>(std::log((counts[size] / by_chance_[size] + doubt) / known));
  }
  for (std::uint32_t half = 0; half < evidence_.size(); ++half) {
    evidence_[half] = by_size[size_of(std::bit_cast<float>(half << kHalfOctaveShift))];
  }
}

float RankClue::evidence(std::size_t entry, PersonId person) const {
  return evidence_[half_octave(entries_[entry] - people_[person])];
}

void RankClue::add_evidence(std::size_t entry, std::span<float> by_person) const {
  const float own = entries_[entry];
  for (const auto& [person, rank] : known_) {
    by_person[person] += evidence_[half_octave(own - rank)];
  }
}

void RankClue::learn(const Linkage& linkage) {
  BySize counts{};
  linkage.for_each([&](std::uint32_t entry, PersonId person, float chance) {
    counts[size_of(entries_[entry] - people_[person])] += chance;
  });
  fit(counts, 4);
}

}  // namespace ashtrace::contest
