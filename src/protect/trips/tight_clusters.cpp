#include "ashtrace/protect/trips/tight_clusters.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <utility>

namespace ashtrace::detail {
namespace {

using Centre = std::array<double, 4>;

constexpr double kEndless = std::numeric_limits<double>::infinity();

double distance_m2(const Route& route, const Centre& centre) {
  double sum = 0;
  for (std::size_t axis = 0; axis < centre.size(); ++axis) {
    sum += (route.at[axis] - centre[axis]) * (route.at[axis] - centre[axis]);
  }
  return sum;
}

struct Cluster {
  std::vector<std::uint32_t> members;
  Centre centre{};
  /// The members' mean distance from the centre.
  double spread_m = kEndless;
};

class Taker {
 public:
  Taker(std::span<const Route> routes, std::uint64_t fewest)
      : routes_(routes), fewest_(fewest), is_taken_(routes.size()) {}

  /// Empty if the routes have too few people for one.
  std::vector<Cluster> run() {
    using Offer = std::pair<double, std::uint32_t>;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    for (std::uint32_t seed = 0; seed < routes_.size(); ++seed) {
      offers.emplace(around(seed).spread_m, seed);
    }
    while (!offers.empty()) {
      const auto [offered_m, seed] = offers.top();
      offers.pop();
      Cluster cluster = is_taken_[seed] ? Cluster() : around(seed);
      if (cluster.members.empty()) {
        continue;
      }
      if (cluster.spread_m > offered_m) {
        offers.emplace(cluster.spread_m, seed);
        continue;
      }
      for (const std::uint32_t member : cluster.members) {
        is_taken_[member] = 1;
      }
      clusters_.push_back(std::move(cluster));
    }
    share_out_the_rest();
    return std::move(clusters_);
  }

 private:
  /// The seed, and each time the free route that is nearest to the centre so far.
  Cluster around(std::uint32_t seed) {
    Cluster cluster;
    std::uint64_t people = 0;
    for (std::uint32_t next = seed; next < routes_.size(); next = nearest_free(cluster.centre)) {
      const Route& route = routes_[next];
      cluster.members.push_back(next);
      is_taken_[next] = 1;
      people += route.people;
      const double share = route.people / static_cast<double>(people);
      for (std::size_t axis = 0; axis < cluster.centre.size(); ++axis) {
        cluster.centre[axis] += share * (route.at[axis] - cluster.centre[axis]);
      }
      if (people >= fewest_) {
        break;
      }
    }
    cluster.spread_m = 0;
    for (const std::uint32_t member : cluster.members) {
      is_taken_[member] = 0;
      cluster.spread_m += routes_[member].people / static_cast<double>(people) *
                          std::sqrt(distance_m2(routes_[member], cluster.centre));
    }
    return people < fewest_ ? Cluster() : cluster;
  }

  std::uint32_t nearest_free(const Centre& centre) const {
    std::pair<double, std::uint32_t> nearest{kEndless, routes_.size()};
    for (std::uint32_t i = 0; i < routes_.size(); ++i) {
      if (is_taken_[i] == 0) {
        nearest = std::min(nearest, {distance_m2(routes_[i], centre), i});
      }
    }
    return nearest.second;
  }

  Cluster& nearest_cluster(std::uint32_t route) {
    return *std::ranges::min_element(clusters_, {}, [&](const Cluster& cluster) {
      return cluster.members.empty() ? kEndless : distance_m2(routes_[route], cluster.centre);
    });
  }

  /// The last clusters are made of what others left, whose trips may do better to join those.
  void share_out_the_rest() {
    for (std::size_t i = clusters_.size(); i-- > 1;) {
      const std::vector<std::uint32_t> members = std::exchange(clusters_[i].members, {});
      double gain_m = 0;
      for (const std::uint32_t member : members) {
        gain_m += std::sqrt(distance_m2(routes_[member], clusters_[i].centre)) -
                  std::sqrt(distance_m2(routes_[member], nearest_cluster(member).centre));
      }
      for (const std::uint32_t member : members) {
        (gain_m > 0 ? nearest_cluster(member) : clusters_[i]).members.push_back(member);
      }
    }
    for (std::uint32_t route = 0; route < routes_.size() && !clusters_.empty(); ++route) {
      if (is_taken_[route] == 0) {
        nearest_cluster(route).members.push_back(route);
      }
    }
  }

  std::span<const Route> routes_;
  std::uint64_t fewest_;
  std::vector<std::uint8_t> is_taken_;
  std::vector<Cluster> clusters_;
};

}  // namespace

std::vector<std::span<Route>> take_tightest_clusters(std::span<Route> routes,
                                                     std::uint64_t fewest) {
  std::ranges::sort(routes, {}, &Route::at);
  // Between routes within a metre of each other, their order would decide.
  if (std::ranges::adjacent_find(routes, {}, &Route::at) != routes.end()) {
    return cut_into_clusters(routes, fewest);
  }
  const std::vector<Route> sorted(routes.begin(), routes.end());
  std::vector<std::span<Route>> clusters;
  auto next = routes.begin();
  for (const Cluster& cluster : Taker(sorted, fewest).run()) {
    if (!cluster.members.empty()) {
      clusters.emplace_back(next, cluster.members.size());
    }
    for (const std::uint32_t member : cluster.members) {
      *next++ = sorted[member];
    }
  }
  return clusters.empty() ? std::vector{routes} : clusters;
}

}  // namespace ashtrace::detail
