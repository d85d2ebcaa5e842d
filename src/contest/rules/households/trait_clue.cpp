#include "ashtrace/contest/rules/households/trait_clue.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {
namespace {

/// How many pairs it takes to outweigh the model in which a value is kept or drawn afresh.
constexpr double kDoubt = 10;

}  // namespace

TraitClue::TraitClue(std::span<const std::uint32_t> entries, std::span<const std::uint32_t> people)
    : entries_(entries), people_(people) {
  const std::size_t values = 1 + std::max(std::ranges::max(entries), std::ranges::max(people));
  shares_.assign(values, 0.1 / static_cast<double>(entries.size()));
  for (const std::uint32_t code : entries) {
    shares_[code] += 1 / static_cast<double>(entries.size());
  }
  same_.resize(values);
  table_.resize(values <= kMostTabulated + 1 ? values * people.size() : 0);
  fit(std::vector<double>(table_.empty() ? 0 : values * values));
}

void TraitClue::fit(std::span<const double> pairs) {
  const std::size_t values = shares_.size();
  const double shown = std::max(1 - shares_[kHidden], 1e-6);
  const auto ratio = [&](std::size_t released, bool is_same) {
    return released == kHidden ? 1 : 1 - kept_ + (is_same ? kept_ * shown / shares_[released] : 0);
  };
  different_ = static_cast<float>(std::log(1 - kept_));
  for (std::size_t value = 0; value < values; ++value) {
    same_[value] = static_cast<float>(std::log(ratio(value, true)));
  }
  std::vector<float> by_value(pairs.size());
  for (std::size_t truth = 0; truth < values && !table_.empty(); ++truth) {
    double count = kDoubt;
    for (std::size_t released = 0; released < values; ++released) {
      count += pairs[released * values + truth];
    }
    for (std::size_t released = 0; released < values; ++released) {
      const std::size_t cell = released * values + truth;
      by_value[cell] = static_cast<float>(std::log(
          (pairs[cell] / shares_[released] + kDoubt * ratio(released, released == truth)) / count));
    }
  }
  for (std::size_t released = 0; released < values && !table_.empty(); ++released) {
    std::ranges::transform(people_, &table_[released * people_.size()], [&](std::uint32_t truth) {
      return by_value[released * values + truth];
    });
  }
}

float TraitClue::evidence(std::size_t entry, PersonId person) const {
  const std::uint32_t released = entries_[entry];
  if (!table_.empty()) {
    return table_[released * people_.size() + person];
  }
  return released == people_[person] || released == kHidden ? same_[released] : different_;
}

void TraitClue::add_evidence(std::size_t entry, std::span<float> by_person) const {
  if (!table_.empty()) {
    const float* row = &table_[entries_[entry] * people_.size()];
    std::transform(by_person.begin(), by_person.end(), row, by_person.begin(), std::plus());
    return;
  }
  for (PersonId person = 0; person < by_person.size(); ++person) {
    by_person[person] += evidence(entry, person);
  }
}

void TraitClue::learn(const Linkage& linkage) {
  std::vector<double> pairs(table_.empty() ? 0 : shares_.size() * shares_.size());
  double shown = 2;
  double kept = 1;
  linkage.for_each([&](std::uint32_t entry, PersonId person, float chance) {
    const std::uint32_t released = entries_[entry];
    if (!pairs.empty()) {
      pairs[released * shares_.size() + people_[person]] += chance;
    }
    if (released != kHidden) {
      shown += chance;
      // Some values are the same by luck.
      kept +=
          released == people_[person] ? chance * (1 - std::exp(different_ - same_[released])) : 0;
    }
  });
  kept_ = kept / shown;
  fit(pairs);
}

}  // namespace ashtrace::contest::households
