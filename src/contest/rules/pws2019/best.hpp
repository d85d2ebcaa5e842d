#pragma once

#include <vector>

#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

struct Inference {
  /// For each pseudonym.
  std::vector<PersonId> people;
  /// By person, then time.
  std::vector<Region> regions;
};

Inference infer(const Traces& release, const Traces& knowledge, std::uint64_t seed);

/// The same estimate with no release: from habits alone. Of `later`, only the times are used.
std::vector<Region> estimate_from_habits(const Traces& knowledge, const Traces& later);

}  // namespace ashtrace::contest::pws2019
