#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

std::vector<Method> all_attacks();

/// The two have the same number of people.
Guesses attack(std::string_view name, const Traces& release, const Traces& knowledge,
               std::uint64_t seed);

/// The reference traces again, as a guess at the rows of `later`.
std::vector<Region> replay(const Traces& knowledge, const Traces& later);

}  // namespace ashtrace::contest::pws2019
