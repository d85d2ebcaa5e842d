#pragma once

// Estimates of the amounts that are asked for, one for each household.

#include <vector>

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {

/// With no release: by a regression on the household's quasi-identifiers and known amounts.
std::vector<double> estimate_blindly(const Knowledge& knowledge);

/// Moves each blind estimate towards the amount in the rows that the household may be, as far as
/// that helps with the amounts that are known. `clues` begin with one for each amount.
std::vector<double> estimate_from_links(const Knowledge& knowledge, const Table& release,
                                        const Linkage& linkage, const Clues& clues);

}  // namespace ashtrace::contest::households
