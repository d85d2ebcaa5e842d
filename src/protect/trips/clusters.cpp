#include "ashtrace/protect/trips/clusters.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace ashtrace::detail {
namespace {

constexpr std::size_t kAxes = 4;
/// Up to this many clusters' worth of people, every cut along the widest axis is weighed.
constexpr std::uint64_t kFewClusters = 4;

using Four = std::int32_t __attribute__((vector_size(16)));

struct Part {
  std::span<Route> routes;
  std::uint64_t people;
};

/// The first `routes` of a part, and their people; none if there is no cut.
struct Cut {
  std::size_t routes = 0;
  std::uint64_t people = 0;
};

struct Extent {
  std::array<std::int64_t, kAxes> sums{};
  std::array<std::int64_t, kAxes> widths{};

  explicit Extent(std::span<const Route> routes) {
    auto low = std::bit_cast<Four>(routes.front().at);
    Four high = low;
    for (const Route& route : routes) {
      const auto at = std::bit_cast<Four>(route.at);
      low = at < low ? at : low;
      high = at > high ? at : high;
      for (std::size_t axis = 0; axis < kAxes; ++axis) {
        sums[axis] += route.at[axis];
      }
    }
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      widths[axis] = std::int64_t{high[axis]} - low[axis];
    }
  }

  std::size_t widest() const { return std::ranges::max_element(widths) - widths.begin(); }
};

Cut cut_above(std::span<Route> routes, std::size_t axis, std::int64_t bound) {
  Cut cut;
  // With no branch, as half of them would be mispredicted.
  for (Route& route : routes) {
    const Route moved = route;
    const std::uint64_t is_low = moved.at[axis] <= bound ? 1 : 0;
    route = routes[cut.routes];
    routes[cut.routes] = moved;
    cut.routes += is_low;
    cut.people += is_low * moved.people;
  }
  return cut;
}

/// A few routes are put in place by counting those before each, in vectors and with no branch.
void sort_along(std::span<Route> routes, std::size_t axis, std::int64_t width) {
  constexpr std::int32_t kFew = 24;
  constexpr std::int32_t kLast = std::numeric_limits<std::int32_t>::max();
  if (std::ssize(routes) > kFew || width >= kLast / kFew) {
    std::ranges::sort(routes, {}, [&](const Route& route) { return route.at[axis]; });
    return;
  }
  std::array<Four, kFew / 4> keys;
  keys.fill(Four{} + kLast);
  std::array<Route, kFew> given;
  const auto key_of = [&](std::size_t i) {
    return (given[i].at[axis] - given[0].at[axis]) * kFew + static_cast<std::int32_t>(i);
  };
  for (std::size_t i = 0; i < routes.size(); ++i) {
    given[i] = routes[i];
    keys[i / 4][i % 4] = key_of(i);
  }
  for (std::size_t i = 0; i < routes.size(); ++i) {
    Four before{};
    for (const Four& four : keys) {
      before -= four < key_of(i);
    }
    routes[before[0] + before[1] + before[2] + before[3]] = given[i];
  }
}

/// The cut along this axis that takes the most off the squared distances to the parts' means.
Cut best_cut(const Part& part, const Extent& extent, std::size_t axis, std::uint64_t fewest) {
  const std::span<Route> routes = part.routes;
  sort_along(routes, axis, extent.widths[axis]);
  const auto all = static_cast<double>(routes.size());
  std::array<std::int64_t, kAxes> sums{};
  Cut best;
  double best_gain = -1;
  for (Cut cut{1, routes.front().people}; part.people - cut.people >= fewest;
       cut.people += routes[cut.routes++].people) {
    const Route& last = routes[cut.routes - 1];
    for (std::size_t each = 0; each < kAxes; ++each) {
      sums[each] += last.at[each];
    }
    if (cut.people < fewest || last.at[axis] == routes[cut.routes].at[axis]) {
      continue;
    }
    const auto low = static_cast<double>(cut.routes);
    double gain = 0;
    for (std::size_t each = 0; each < kAxes; ++each) {
      const double gap =
          static_cast<double>(sums[each]) * all - static_cast<double>(extent.sums[each]) * low;
      gain += gap * gap;
    }
    gain /= low * (all - low);
    if (gain > best_gain) {
      best = cut;
      best_gain = gain;
    }
  }
  return best;
}

Cut find_cut(const Part& part, std::uint64_t fewest) {
  if (part.people < 2 * fewest || part.routes.size() == 1) {
    return {};
  }
  Extent extent(part.routes);
  if (part.people > kFewClusters * fewest) {
    const std::size_t axis = extent.widest();
    const Cut cut = cut_above(part.routes, axis, extent.sums[axis] / std::ssize(part.routes));
    if (cut.people >= fewest && part.people - cut.people >= fewest) {
      return cut;
    }
  }
  for (std::size_t axis = extent.widest(); extent.widths[axis] > 0; axis = extent.widest()) {
    if (const Cut cut = best_cut(part, extent, axis, fewest); cut.routes > 0) {
      return cut;
    }
    extent.widths[axis] = 0;
  }
  return {};
}

}  // namespace

std::vector<std::span<Route>> cut_into_clusters(std::span<Route> routes, std::uint64_t fewest) {
  std::vector<Part> waiting{{routes, 0}};
  for (const Route& route : routes) {
    waiting.front().people += route.people;
  }
  std::vector<std::span<Route>> clusters;
  while (!waiting.empty()) {
    const Part part = waiting.back();
    waiting.pop_back();
    if (const Cut cut = find_cut(part, fewest); cut.routes > 0) {
      waiting.push_back({part.routes.subspan(cut.routes), part.people - cut.people});
      waiting.push_back({part.routes.first(cut.routes), cut.people});
    } else {
      clusters.push_back(part.routes);
    }
  }
  return clusters;
}

}  // namespace ashtrace::detail
