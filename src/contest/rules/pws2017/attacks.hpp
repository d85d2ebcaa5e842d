#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/pws2017/purchases.hpp"

namespace ashtrace::contest::pws2017 {

std::vector<Method> all_attacks();

std::vector<Guesses> run_attacks(std::span<const std::string> names, const Purchases& release,
                                 const Purchases& knowledge);

}  // namespace ashtrace::contest::pws2017
