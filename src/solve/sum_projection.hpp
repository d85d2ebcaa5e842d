#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ashtrace/solve/sum_bounds.hpp"

namespace ashtrace {

/// Moves `values` towards a solution by projecting onto each sum in turn, which usually gets there
/// far sooner than pivots would. They stay within `bounds`. Returns true on reaching one.
bool project_onto_sums(const KnownSums& sums, std::span<const Range> bounds,
                       std::span<double> values, int most_sweeps);

/// How far a sum is outside its range, with the sign of the change that would mend it.
double shortfall(const KnownSums& sums, std::size_t sum, std::span<const double> values);

}  // namespace ashtrace
