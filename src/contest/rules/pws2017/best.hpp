#pragma once

#include <vector>

#include "ashtrace/contest/rules/pws2017/purchases.hpp"

namespace ashtrace::contest::pws2017 {

/// The likeliest pseudonyms of each of the knowledge's customers. A pseudonym's spelling is no
/// evidence, and nor is the order of the release's rows.
std::vector<Months> link_months(const Purchases& release, const Purchases& knowledge);

}  // namespace ashtrace::contest::pws2017
