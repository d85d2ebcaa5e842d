#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace ashtrace::detail {

/// The trips between two cells.
struct Route {
  /// x and y of the start and then of the end, in whole metres, so that sums have no order.
  std::array<std::int32_t, 4> at;
  std::uint32_t people;
  std::uint32_t number;
};

/// Cuts the routes in two, again and again, for as long as each part keeps `fewest` people. Each
/// cut is at a value and not at a rank, so the parts don't depend on the routes' order.
std::vector<std::span<Route>> cut_into_clusters(std::span<Route> routes, std::uint64_t fewest);

}  // namespace ashtrace::detail
