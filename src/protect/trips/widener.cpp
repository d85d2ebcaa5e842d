#include "ashtrace/protect/trips/widener.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "ashtrace/base/random.hpp"
#include "ashtrace/protect/trips/tight_clusters.hpp"

namespace ashtrace::detail {
namespace {

/// Each round clusters what the last left, which lies farther apart.
constexpr int kMostRounds = 8;
/// The slower way to cluster is for few routes, and for fewer the more trips there are in all.
constexpr std::size_t kMostTightRoutes = 300;
constexpr std::size_t kTightWork = 100'000'000;
/// Coordinates are summed as whole multiples of 1 / kScale, so that their order plays no part.
constexpr double kScale = 1 << 20;
/// Keeps the weight of a cluster's nearest route within about three times that of its farthest.
constexpr double kDamping = 0.1;
/// Beyond this many people, weighted sums could overflow.
constexpr std::int64_t kMostReweighted = 5000;
constexpr std::size_t kShiftsAtOnce = 1024;

}  // namespace

void Widener::find_routes() {
  constexpr std::uint32_t kFree = ~0U;
  homes_.assign(std::bit_ceil(2 * members_.size()), kFree);
  const std::size_t mask = homes_.size() - 1;
  next_.resize(members_.size());
  route_of_.resize(members_.size());
  route_trips_.clear();
  begin_count();
  for (std::uint32_t member = 0; member < members_.size(); ++member) {
    const Ends& cells = members_[member].cells;
    std::size_t home = mix(std::bit_cast<std::uint64_t>(cells)) & mask;
    while (homes_[home] != kFree && route_trips_[homes_[home]].cells != cells) {
      home = (home + 1) & mask;
    }
    if (homes_[home] == kFree) {
      homes_[home] = route_trips_.size();
      route_trips_.push_back({cells, member});
    }
    RouteTrips& trips = route_trips_[homes_[home]];
    next_[member] = std::exchange(trips.first, member);
    route_of_[member] = homes_[home];
    ++trips.count;
    trips.repeats += is_newly_met(members_[member].rider) ? 0 : 1;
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
    if (trips.repeats > 0) {
      route.people = count_people({&route, 1});
    }
  }
}

void Widener::begin_count() {
  if (++count_number_ <= 1) {
    met_in_.assign(trips_.people.size(), 0);
    count_number_ = 1;
  }
}

bool Widener::is_newly_met(PersonId rider) {
  return rider == kNoRider || std::exchange(met_in_[rider], count_number_) != count_number_;
}

std::uint64_t Widener::count_people(std::span<const Route> routes) {
  begin_count();
  std::uint64_t people = 0;
  for (const Route& route : routes) {
    const RouteTrips& trips = route_trips_[route.number];
    for (std::uint32_t i = 0, member = trips.first; i < trips.count; ++i, member = next_[member]) {
      people += is_newly_met(members_[member].rider) ? 1 : 0;
    }
  }
  return people;
}

bool Widener::has_enough_people(std::span<const Route> routes) {
  std::int64_t least = 0;
  std::int64_t most = 0;
  for (const Route& route : routes) {
    least += route_trips_[route.number].count - route_trips_[route.number].repeats;
    most += route.people;
  }
  return least >= defence_.k ||
         (most >= defence_.k && std::cmp_greater_equal(count_people(routes), defence_.k));
}

template <typename WeightOf>
Widener::Middle Widener::middle_of(std::span<const Route> cluster, std::size_t end,
                                   const WeightOf& weight_of) const {
  std::array<std::int64_t, 4> sums{};
  std::int64_t weights = 0;
  for (const Route& route : cluster) {
    const Position position = cells_.places.positions[route_trips_[route.number].cells[end]];
    const std::int64_t weight = weight_of(route);
    sums[0] += weight * route.at[2 * end];
    sums[1] += weight * route.at[2 * end + 1];
    sums[2] += weight * static_cast<std::int64_t>(position.north * kScale);
    sums[3] += weight * static_cast<std::int64_t>(position.east * kScale);
    weights += weight;
  }
  const auto mean = [&, share = 1 / static_cast<double>(weights)](std::size_t i) {
    return static_cast<double>(sums[i]) * share;
  };
  Middle middle{{mean(2) / kScale, mean(3) / kScale}, {mean(0), mean(1)}, 0, weights};
  double radius_m2 = 0;
  for (const Route& route : cluster) {
    radius_m2 = std::max(radius_m2, middle.distance_m2(route, end));
  }
  middle.radius_m = std::sqrt(radius_m2);
  return middle;
}

Widener::Meeting Widener::meet(std::span<const Route> cluster) {
  // A route that is common enough stays as it is, and the rare ones come to it.
  std::optional<Ends> common;
  for (const Route& route : cluster) {
    if (std::cmp_greater_equal(route.people, defence_.k)) {
      common = std::max(common.value_or(Ends{}), route_trips_[route.number].cells);
    }
  }
  if (common) {
    return {*common, cluster.size() == 1 ? 0 : std::numeric_limits<double>::infinity()};
  }
  Meeting meeting{route_trips_[cluster.front().number].cells, 0};
  for (std::size_t end = 0; end < 2; ++end) {
    const auto cell_of = [&](const Route& route) { return route_trips_[route.number].cells[end]; };
    if (std::ranges::count(cluster, meeting.ends[end], cell_of) == std::ssize(cluster)) {
      continue;
    }
    Middle middle = middle_of(cluster, end, [](const Route& route) { return route.people; });
    const auto side_for = [&](const Middle& around) {
      // A finer mean would give one cell away to someone who knows the others.
      return spots.side_m(around.radius_m / std::min(defence_.k, 4));
    };
    if (are_few_ && middle.radius_m > 0 && middle.weight <= kMostReweighted) {
      // A step of Weiszfeld's towards the median, damped so that every route still counts.
      const Middle nearer = middle_of(cluster, end, [&](const Route& route) {
        const double far = middle.distance_m2(route, end) / (middle.radius_m * middle.radius_m);
        return static_cast<std::int64_t>(16 * route.people / std::sqrt(far + kDamping));
      });
      if (1.01 * nearer.radius_m + side_for(nearer) <= defence_.max_shift_m) {
        middle = nearer;
      }
    }
    const double side_m = side_for(middle);
    meeting.ends[end] = spots.square_at(middle.centre, side_m);
    // Across the 180th meridian, the mean is far from all of them.
    const double astray_m2 =
        spots[meeting.ends[end]].distance_m2(cells_.places.positions[cell_of(cluster.front())]);
    const double bound_m = 1.01 * middle.radius_m + side_m;
    meeting.most_shift_m =
        std::max(meeting.most_shift_m,
                 astray_m2 > bound_m * bound_m ? std::numeric_limits<double>::infinity() : bound_m);
  }
  return meeting;
}

bool Widener::put_farthest_last(std::span<Route> cluster, const Ends& ends) const {
  const double limit_m2 = defence_.max_shift_m * defence_.max_shift_m;
  Route* farthest = nullptr;
  std::pair<double, Ends> most{limit_m2, {kUnseen, kUnseen}};
  for (std::size_t end = 0; end < 2; ++end) {
    if (ends[end] == kUnseen) {
      continue;
    }
    const Spot& spot = spots[ends[end]];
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
    RouteTrips& trips = route_trips_[route.number];
    group.size += trips.count;
    widened += trips.cells != ends ? trips.count : 0;
    trips.is_released = true;
    trips.written = ends;
  }
}

void Widener::account_for_members() {
  shifts_m2_.resize(kShiftsAtOnce);
  std::size_t count = 0;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    const TripMember& member = members_[i];
    const RouteTrips& trips = route_trips_[route_of_[i]];
    if (!trips.is_released) {
      left_over.push_back(member.row);
      continue;
    }
    for (std::size_t end = 0; end < 2 && cells_.are_located(); ++end) {
      if (member.cells[end] != kUnseen) {
        const Position centre = cells_.places.positions[member.cells[end]];
        const auto [north, east] = member.offsets[end];
        shifts_m2_[count++] = static_cast<float>(
            spots[trips.written[end]].distance_m2({centre.north + north, centre.east + east}));
      }
    }
    if (count + 2 > kShiftsAtOnce) {
      shifts.add({shifts_m2_.data(), std::exchange(count, 0)});
    }
  }
  shifts.add({shifts_m2_.data(), count});
}

bool Widener::settle(std::span<Route> cluster) {
  const auto k = static_cast<std::uint64_t>(defence_.k);
  for (; has_enough_people(cluster); cluster = cluster.first(cluster.size() - 1)) {
    const auto [ends, most_shift_m] = meet(cluster);
    if (most_shift_m <= defence_.max_shift_m || !put_farthest_last(cluster, ends)) {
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

void Widener::group(std::span<const TripMember> members) {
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
      are_few_ = routes_.size() <= std::min(kMostTightRoutes, kTightWork / trips_.rows.size());
      for (const std::span<Route> cluster :
           (are_few_ ? take_tightest_clusters : cut_into_clusters)(routes_, fewest)) {
        were_people_enough &= settle(cluster);
      }
      std::swap(routes_, unplaced_);
      // Larger clusters also give those that lost a member the room to lose one.
      fewest += were_people_enough ? (defence_.k + 1) / 2 : fewest;
    }
  }
  account_for_members();
}

}  // namespace ashtrace::detail
