#pragma once

#include <vector>

#include "ashtrace/model/places.hpp"
#include "ashtrace/protect/flows/spread.hpp"
#include "ashtrace/protect/table/matrix.hpp"

namespace ashtrace {

/// Denoises each pair's flow over a whole period: the mean of its two directions by a gravity
/// model, and their difference by which places send more than they get. `seen` and the result go
/// origin by origin. Without `has_loops`, nobody goes from a place to itself.
std::vector<Belief> estimate_totals(const Matrix& seen, double noise_variance, const Places& places,
                                    bool has_loops);

}  // namespace ashtrace
