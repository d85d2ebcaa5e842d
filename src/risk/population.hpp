#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ashtrace/risk/panel.hpp"

namespace ashtrace {

struct UnicityAtSize {
  std::uint64_t people = 0;
  /// Up to the data's size, a 95% interval; beyond it, bounds that also cover the choice of model.
  Interval share;
  bool is_extrapolated = false;
};

struct PopulationCurve {
  int points = 0;
  /// In ascending order of size; empty if nobody has this many points.
  std::vector<UnicityAtSize> sizes;
};

/// Throws UsageError unless a curve can go with these options.
void check_population(const UnicityOptions& options, std::optional<std::uint64_t> population);

/// Unicity among a random part of the people, at sizes up to all of them. If `population` is given
/// it is one of the sizes, and the curve goes on to it, taking the records as a random sample of
/// that population. Needs Subsets::kPerPerson.
std::vector<PopulationCurve> unicity_by_population(const Records& records,
                                                   const UnicityOptions& options,
                                                   std::optional<std::uint64_t> population = {});

/// The same for a panel that was made with these options. The curve stops at its people.
std::vector<PopulationCurve> unicity_by_population(const Panel& panel,
                                                   const UnicityOptions& options,
                                                   std::optional<std::uint64_t> population);

}  // namespace ashtrace
