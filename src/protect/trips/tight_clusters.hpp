#pragma once

#include "ashtrace/protect/trips/clusters.hpp"

namespace ashtrace::detail {

/// As cut_into_clusters, but takes the tightest cluster that is left, again and again. That keeps
/// most trips closer, in time that grows with the square of the routes.
std::vector<std::span<Route>> take_tightest_clusters(std::span<Route> routes, std::uint64_t fewest);

}  // namespace ashtrace::detail
