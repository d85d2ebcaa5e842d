#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace::subtraction {

/// The distinct labels of a level, in order.
std::vector<std::string> labels_at(const Nesting& nesting, std::size_t level);

/// How many labels two sorted lists share.
std::size_t count_shared(std::span<const std::string> one, std::span<const std::string> other);

/// Both as one, joined on the level that they share: tower,district with district,region.
Nesting join(Nesting first, const Nesting& second);

/// What columns of one table, such as a tower and its district, show of how their labels nest.
Nesting nesting_in(std::span<const LabelColumn* const> columns);

/// The cells of `coarse` that hold the places of `fine`. It has no rows unless `coarse` names the
/// cells of a grid, and each of the places lies wholly in one.
Nesting nesting_by_grid(const LabelColumn& fine, const LabelColumn& coarse);

}  // namespace ashtrace::subtraction
