#pragma once

#include <string>
#include <vector>

#include "ashtrace/risk/subtraction/cells.hpp"

namespace ashtrace::subtraction {

/// The tables as sums, under the most telling conventions that they don't contradict, as an
/// adversary would read them. Each one given up is added to `notes`. Throws InputError if they
/// contradict each other under all.
System consistent_system(const std::vector<LabelledTable>& tables, const std::vector<Axis>& axes,
                         const CellIndex& index, std::vector<std::string>& notes);

}  // namespace ashtrace::subtraction
