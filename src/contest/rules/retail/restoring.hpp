#pragma once

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"

namespace ashtrace::contest::retail {

/// Undoes a renaming of items: where linked customers are known to have bought another item at a
/// released item's prices and quantities, and seldom the item itself, that other takes its place.
Histories with_items_restored(Histories release, const Histories& known, const Linkage& linkage);

}  // namespace ashtrace::contest::retail
