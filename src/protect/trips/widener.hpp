#pragma once

#include <span>
#include <vector>

#include "ashtrace/protect/trip_defence.hpp"
#include "ashtrace/protect/trips/clusters.hpp"
#include "ashtrace/protect/trips/shifts.hpp"
#include "ashtrace/protect/trips/spots.hpp"

namespace ashtrace::detail {

using Ends = std::array<PlaceId, 2>;

/// A trip that is still to be placed in a group.
struct TripMember {
  /// Each is kNoTime where the end has no time.
  std::array<SlotId, 2> slots;
  Ends cells;
  /// From the centre of each end's cell, north and east.
  std::array<std::array<float, 2>, 2> offsets;
  PersonId rider;
  /// Its row among the trips.
  std::uint32_t row;
};

/// Makes the groups of one thread.
class alignas(64) Widener {
 public:
  Widener(const Trips& trips, const FinestCells& cells, const TripDefence& defence)
      : spots(cells), trips_(trips), cells_(cells), defence_(defence) {}

  /// The members agree in their slots, and in which of their ends have a cell.
  void group(std::span<const TripMember> members);

  Spots spots;
  /// Their places are among `spots`. Some may be alike.
  std::vector<TripGroup> groups;
  /// The rows that are in no group.
  std::vector<std::uint32_t> left_over;
  std::uint64_t widened = 0;
  ShiftTally shifts;

 private:
  /// What there is to a Route besides what is cut by.
  struct RouteTrips {
    Ends cells;
    /// Its members are a chain through `next_`.
    std::uint32_t first;
    std::uint32_t count = 0;
    /// Its members whose rider was met before, on any route.
    std::uint32_t repeats = 0;
    bool is_released = false;
    /// Where it is written, if it is released.
    Ends written;
  };

  struct Meeting {
    Ends ends;
    /// No end is farther than this from where it is put.
    double most_shift_m;
  };

  struct Middle {
    Position centre;
    std::array<double, 2> flat;
    /// To the farthest route.
    double radius_m;
    std::int64_t weight;

    double distance_m2(const Route& route, std::size_t end) const {
      const double x = route.at[2 * end] - flat[0];
      const double y = route.at[2 * end + 1] - flat[1];
      return x * x + y * y;
    }
  };

  void find_routes();
  void begin_count();
  bool is_newly_met(PersonId rider);
  std::uint64_t count_people(std::span<const Route> routes);
  bool has_enough_people(std::span<const Route> routes);
  /// Returns false if the cluster has too few people only because some are on several routes.
  bool settle(std::span<Route> cluster);
  /// The mean of one end of the routes, in which each counts as `weight_of` says.
  template <typename WeightOf>
  Middle middle_of(std::span<const Route> cluster, std::size_t end,
                   const WeightOf& weight_of) const;
  Meeting meet(std::span<const Route> cluster);
  /// Moves the route that is farthest beyond the limit to the back; false if none is beyond it.
  bool put_farthest_last(std::span<Route> cluster, const Ends& ends) const;
  void release(std::span<const Route> cluster, const Ends& ends);
  void account_for_members();

  const Trips& trips_;
  const FinestCells& cells_;
  const TripDefence& defence_;

  std::span<const TripMember> members_;
  std::vector<std::uint32_t> next_;
  std::vector<std::uint32_t> route_of_;
  std::vector<std::uint32_t> homes_;
  std::vector<RouteTrips> route_trips_;
  std::vector<Route> routes_;
  std::vector<Route> unplaced_;
  /// Whether the routes at hand are few enough for the slower, closer ways to place them.
  bool are_few_ = false;
  std::vector<float> shifts_m2_;
  /// For each rider, the last count that they were met in.
  std::vector<std::uint32_t> met_in_;
  std::uint32_t count_number_ = 0;
};

}  // namespace ashtrace::detail
