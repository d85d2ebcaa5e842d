#pragma once

#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace {

/// Whether the rows run by their counts, throughout or within a time, a place or a subgroup, so
/// that the position of a hidden or rounded count says more than its cell does.
bool is_ranked_by_hidden_counts(const LabelledTable& table);

}  // namespace ashtrace
