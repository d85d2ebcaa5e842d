#pragma once

#include <cstdint>
#include <span>

#include "ashtrace/risk/detail/point_view.hpp"

namespace ashtrace::detail {

/// Makes the results exact, from the fewest points up, until one would take more than `work_limit`
/// steps. Which ones those are depends on the data alone.
void enumerate_unicity(const PointView& view, Subsets subsets, std::uint64_t work_limit,
                       std::span<Unicity> results);

}  // namespace ashtrace::detail
