#pragma once

#include <vector>

#include "ashtrace/risk/subtraction/axes.hpp"

// A name that is spelled in two ways would cut the tables apart, and hide their leaks.
namespace ashtrace::subtraction {

/// Throws InputError if a table lacks another's label, but has one that differs from it only in
/// case, spaces, punctuation or leading zeros.
void check_spelled_alike(const Axis& axis, const std::vector<LabelledTable>& tables);

/// Throws InputError if some of a table's rows seem to spell a label in another way: one that no
/// other table or total knows stands only where a known one is missing. It takes two more signs of
/// three: that they are a letter apart, that together they miss no row, and `do_sums_fail`.
void check_spelled_alike_within(const std::vector<Axis>& axes,
                                const std::vector<LabelledTable>& tables, bool do_sums_fail);

/// For a table whose missing labels can't be empty. Throws InputError if it also has labels that
/// the other table lacks, as those may be the same.
void check_only_lacks(const Axis& axis, const std::vector<LabelledTable>& tables,
                      std::size_t table);

}  // namespace ashtrace::subtraction
