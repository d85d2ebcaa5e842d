#pragma once

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"

namespace ashtrace::contest::retail {

/// What pseudonyms and customers have in common, and their habits. The two number items alike, and
/// every history has a line.
Clues gather_clues(const Histories& release, const Histories& known);

/// The days with a purchase, as days since 1970.
Sets day_sets(const Histories& histories);

std::vector<double> total_spends(const Histories& histories);

}  // namespace ashtrace::contest::retail
