#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/pws2017/purchases.hpp"

namespace ashtrace::contest::pws2017 {

std::vector<Method> sample_defences();

std::string defend(const Purchases& original, std::string_view name,
                   std::span<const double> parameters, std::uint64_t seed);

}  // namespace ashtrace::contest::pws2017
