#pragma once

#include <string>
#include <vector>

#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace::detail {

/// A total that passes for one more label, as "England" or "North total" does, would hide the cells
/// that it gives away. Finds such labels by their words and by their sums, and makes totals of them
/// or, where it can't be told what they add up, sets the column's `subtotal`.
void find_unnamed_totals(LabelledTable& table, std::vector<std::string>& notes);

}  // namespace ashtrace::detail
