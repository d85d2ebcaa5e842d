#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ashtrace {

struct HouseholdsOptions {
  std::uint64_t households = 2000;
  std::uint64_t seed = 0;
};

/// The quasi-identifiers' names. The last is the survey weight: how many households one stands for.
inline constexpr std::array<std::string_view, 14> kHouseholdTraits{
    "region", "town_size", "family",    "members",  "earners",   "sex",    "age",
    "work",   "industry",  "firm_size", "building", "structure", "tenure", "weight"};

/// The amounts' names. The first is the sum of the others.
inline constexpr std::array<std::string_view, 11> kHouseholdAmounts{
    "total",  "food",      "housing",   "utilities",  "furniture", "clothing",
    "health", "transport", "education", "recreation", "other"};

struct Household {
  /// Small codes and counts; docs/commands/simulate-households.md says what each means.
  std::array<int, kHouseholdTraits.size()> traits;
  /// A month's spending, in yen.
  std::array<std::int64_t, kHouseholdAmounts.size()> amounts;
};

/// A survey of households' spending. Throws UsageError.
std::vector<Household> simulate_households(const HouseholdsOptions& options);

}  // namespace ashtrace
