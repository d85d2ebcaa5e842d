#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

std::vector<Method> sample_defences();

/// With the seed 1, the organisers' five give the very files that their programs do.
Cells defend(const Traces& original, std::string_view name, std::span<const double> parameters,
             std::uint64_t seed);

}  // namespace ashtrace::contest::pws2019
