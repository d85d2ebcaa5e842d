#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/pws2017/purchases.hpp"

namespace ashtrace::contest::pws2017 {

/// The seven losses, rounded as the committee's programs print them, and 1 less the largest. The
/// submission is valid, and its rows have the original's codes for items.
Utility measure_utility(const Purchases& original, const Purchases& submission);

double rounded(double value, int decimals);

}  // namespace ashtrace::contest::pws2017
