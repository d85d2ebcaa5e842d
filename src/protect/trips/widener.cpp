#include "ashtrace/protect/trips/widener.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ashtrace/base/random.hpp"

namespace ashtrace::detail {
namespace {

/// Each round clusters what the last left, which lies farther apart.
constexpr int kMostRounds = 8;

}  // namespace

void Widener::find_routes() {
  constexpr std::uint32_t kFree = ~0U;
  homes_.assign(std::bit_ceil(2 * members_.size()), kFree);
  const std::size_t mask = homes_.size() - 1;
  next_.resize(members_.size());
  route_trips_.clear();
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    const Ends& cells = members_[member].cells;
    std::size_t home = mix(std::bit_cast<std::uint64_t>(cells)) & mask;
    while (homes_[home] != kFree && route_trips_[homes_[home]].cells != cells) {
      home = (home + 1) & mask;
    }
    if (homes_[home] == kFree) {
      homes_[home] = route_trips_.size();
      route_trips_.push_back({cells, member, 0});
    }
    RouteTrips& trips = route_trips_[homes_[home]];
    next_[member] = std::exchange(trips.first, member);
    ++trips.count;
  }
  routes_.resize(route_trips_.size());
  for (std::uint32_t number = 0; number < routes_.size(); ++number) {
    const RouteTrips& trips = route_trips_[number];
    Route& route = routes_[number] = {{}, trips.count, number};
    for (std::size_t end = 0; end < 2 && cells_.are_located(); ++end) {
      if (trips.cells[end] != kUnseen) {
        std::ranges::copy(cells_.flat[trips.cells[end]], route.at.begin() + 2 * end);
      }
    }
    if (trips.count > 1) {
      route.people = count_people({&route, 1});
    }
  }
}

std::uint64_t Widener::count_people(std::span<const Route> routes) {
  std::uint64_t people = 0;
  if (!trips_.has_riders) {
    for (const Route& route : routes) {
      people += route.people;
    }
    return people;
  }
  if (++count_number_ <= 1) {
    met_in_.assign(trips_.people.size(), 0);
    count_number_ = 1;
  }
  for (const Route& route : routes) {
    for_each_member(route, [&](const Member& member) {
      const bool is_new = member.rider == kNoRider ||
                          std::exchange(met_in_[member.rider], count_number_) != count_number_;
      people += is_new ? 1 : 0;
    });
  }
  return people;
}

Ends Widener::meeting_places(std::span<const Route> cluster) {
  const auto k = static_cast<std::uint32_t>(defence_.k);
  // A route that is common enough stays as it is, and the rare ones come to it.
  const Route& busiest = *std::ranges::max_element(cluster, {}, [&](const Route& route) {
    return std::pair(route.people >= k, route_trips_[route.number].cells);
  });
  Ends ends = route_trips_[busiest.number].cells;
  for (std::size_t end = 0; end < 2 && busiest.people < k; ++end) {
    end_cells_.clear();
    for (const Route& route : cluster) {
      end_cells_.insert(end_cells_.end(), route.people, route_trips_[route.number].cells[end]);
    }
    std::ranges::sort(end_cells_);
    if (end_cells_.front() != end_cells_.back()) {
      ends[end] = spots.among(end_cells_, 1.0 / std::min(defence_.k, 4));
    }
  }
  return ends;
}

bool Widener::put_farthest_last(std::span<Route> cluster, const Ends& ends) const {
  const double limit_m2 = defence_.max_shift_m * defence_.max_shift_m;
  Route* farthest = nullptr;
  std::pair<double, Ends> most{limit_m2, {kUnseen, kUnseen}};
  for (std::size_t end = 0; end < 2; ++end) {
    if (ends[end] == kUnseen) {
      continue;
    }
    const Spot spot = spots[ends[end]];
    for (Route& route : cluster) {
      const Ends& cells = route_trips_[route.number].cells;
      const double shift_m2 = spot.distance_m2(cells_.places.positions[cells[end]]);
      if (shift_m2 > limit_m2 && std::pair(shift_m2, cells) > most) {
        most = {shift_m2, cells};
        farthest = &route;
      }
    }
  }
  if (farthest != nullptr) {
    std::swap(*farthest, cluster.back());
  }
  return farthest != nullptr;
}

void Widener::release(std::span<const Route> cluster, const Ends& ends) {
  const auto& [start, end] = members_.front().slots;
  TripGroup& group = groups.emplace_back(Trip{{start, ends[0]}, {end, ends[1]}}, 0);
  for (const Route& route : cluster) {
    const RouteTrips& trips = route_trips_[route.number];
    group.size += trips.count;
    widened += trips.cells != ends ? trips.count : 0;
  }
  for (std::size_t side = 0; side < 2 && cells_.are_located(); ++side) {
    if (ends[side] == kUnseen) {
      continue;
    }
    const Spot spot = spots[ends[side]];
    for (const Route& route : cluster) {
      for_each_member(route, [&](const Member& member) {
        shifts.add(std::sqrt(spot.distance_m2(trips_.places.positions[member.places[side]])));
      });
    }
  }
}

bool Widener::settle(std::span<Route> cluster) {
  const auto k = static_cast<std::uint64_t>(defence_.k);
  for (; count_people(cluster) >= k; cluster = cluster.first(cluster.size() - 1)) {
    const Ends ends = meeting_places(cluster);
    if (cluster.size() == 1 || !put_farthest_last(cluster, ends)) {
      release(cluster, ends);
      return true;
    }
    unplaced_.push_back(cluster.back());
  }
  std::uint64_t counted_apart = 0;
  for (const Route& route : cluster) {
    unplaced_.push_back(route);
    counted_apart += route.people;
  }
  return counted_apart < k;
}

void Widener::group(std::span<const Member> members) {
  members_ = members;
  find_routes();
  auto fewest = static_cast<std::uint64_t>(defence_.k);
  if (!cells_.are_located() || defence_.max_shift_m == 0) {
    unplaced_.clear();
    for (Route& route : routes_) {
      settle({&route, 1});
    }
    std::swap(routes_, unplaced_);
  } else {
    for (int round = 0; round < kMostRounds && !routes_.empty(); ++round) {
      unplaced_.clear();
      bool were_people_enough = true;
      for (const std::span<Route> cluster : cut_into_clusters(routes_, fewest)) {
        were_people_enough &= settle(cluster);
      }
      std::swap(routes_, unplaced_);
      // Larger clusters also give those that lost a member the room to lose one.
      fewest += were_people_enough ? (defence_.k + 1) / 2 : fewest;
    }
  }
  for (const Route& route : routes_) {
    for_each_member(route, [&](const Member& member) { left_over.push_back(member.row); });
  }
}

}  // namespace ashtrace::detail
