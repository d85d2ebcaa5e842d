#pragma once

// A change that follows a rule hides nothing from one who has linked some rows to known amounts.

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {

/// Where an amount is clearly a function of a released column, its own or another, puts that
/// function's values in its place: so scaling, reversing and trading columns are undone. Says
/// whether any column changed.
bool restore_columns(Table& release, const Table& known, const Linkage& linkage);

/// Undoes a factor of each row's own, if there clearly is one. An amount's correction comes from
/// the household's other amounts, so that a known one is as hard to estimate as an unknown one.
Table with_rows_rescaled(const Table& release, const Table& known, const Linkage& linkage);

}  // namespace ashtrace::contest::households
