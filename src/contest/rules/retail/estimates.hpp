#pragma once

// Estimates of the items that each customer bought beyond those that are known.

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"

namespace ashtrace::contest::retail {

/// With no release: what customers with the same known items are known to buy.
Sets estimate_blindly(const Sets& known, std::size_t items);

/// The set with the best expected Jaccard similarity, given the pseudonyms that each customer may
/// be, when and what they bought, and how much of the knowledge the release still shows.
Sets estimate_from_links(const Histories& known, const Histories& release, std::size_t items,
                         const Linkage& linkage);

}  // namespace ashtrace::contest::retail
