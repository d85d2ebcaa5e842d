#pragma once

#include <string>
#include <vector>

#include "ashtrace/contest/rules/pws2017/purchases.hpp"

namespace ashtrace::contest::pws2017 {

// Both give an attribute guess: each customer's top item.

/// From the known rows alone, with their items looked up in the release by department and price.
std::string look_up_items(const Purchases& release, const Purchases& knowledge);

/// From the released rows that seem to be the customer's, by their times or by the pseudonyms in
/// `months`, and from the known rows that the release seems to lack. Rows of a kind that the
/// knowledge seldom confirms are discounted as decoys.
std::string estimate_items(const Purchases& release, const Purchases& knowledge,
                           const std::vector<Months>& months);

}  // namespace ashtrace::contest::pws2017
