#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "ashtrace/model/records.hpp"

namespace ashtrace {

/// The time of a trip's end that has none.
inline constexpr std::uint32_t kNoTime = std::numeric_limits<std::uint32_t>::max();

/// The rider of a trip whose ID is blank.
inline constexpr PersonId kNoRider = std::numeric_limits<PersonId>::max();

/// Whether an end of a trip has both a time and a place.
constexpr bool is_point(Record end) { return end.time != kNoTime && end.place != kUnseen; }

/// At least one end is a point. The other may lack its time (kNoTime), its place (kUnseen) or both,
/// as where a rider didn't tap out.
struct Trip {
  Record start;
  Record end;

  bool is_whole() const { return is_point(start) && is_point(end); }
  auto operator<=>(const Trip&) const = default;
};

/// The usable rows of a table of trips.
struct Trips {
  Places places;
  Clock clock;
  /// In no fixed order, so no result may depend on it.
  std::vector<Trip> rows;
  /// Whether the table has a column of riders' IDs, which its header alone decides.
  bool has_riders = false;
  /// Beside `rows` if has_riders, else empty: an index into `people`, or kNoRider.
  std::vector<PersonId> riders;
  /// IDs as they were written, in byte order. Some may have no trip.
  std::vector<std::string> people;
};

}  // namespace ashtrace
