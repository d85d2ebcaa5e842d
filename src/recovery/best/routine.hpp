#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ashtrace/recovery/best/routes.hpp"
#include "ashtrace/recovery/best/samples.hpp"
#include "ashtrace/recovery/best/town.hpp"

namespace ashtrace::best {

/// What a place is to a track: a haunt by the usual length of its stays; one that only a route
/// suggests; any other; or none.
enum Kind : std::uint8_t {
  kHome,
  kLongStay,
  kShortStay,
  kPassing,
  kRouted,
  kStrange,
  kAbsence,
  kKinds
};

using ByPhase = std::array<std::uint8_t, 48>;

/// A place that a track visits on other days.
struct Haunt {
  static constexpr std::size_t kLevels = 4;

  /// Its weight among the haunts away from home: 1, the arrivals after the first, the strength of
  /// the route here in percent, and 1 for each level. All 0 for the home.
  FourFloats draws{};
  /// How usual it is to be here: on none of those days, or on at least 1, 2 or 4.
  ByPhase levels{};
  /// A bit for each haunt that the track has moved to from here, and one over their number.
  std::uint32_t sequels = 0;
  float per_sequel = 0;
  Kind kind = kStrange;
};

/// A track's habits, as the days around one day show them. That day is left out, so that what a
/// track does in it can't be its own evidence.
struct Routine {
  static constexpr std::uint32_t kMostHaunts = 24;
  /// The first two haunts stand for all other places, and for none.
  static constexpr std::uint8_t kElsewhere = 0;
  static constexpr std::uint8_t kNowhere = 1;
  static constexpr std::uint8_t kAtHome = 2;

  /// The home's routes become haunts too.
  void learn(const Town& town, std::span<const Itinerary> days, std::size_t day, PlaceId home,
             std::span<const Route> home_routes);

  std::size_t count() const { return haunts.size() - kAtHome; }

  std::uint8_t haunt_at(PlaceId place) const {
    // Without a branch, this compiles to a few vector instructions.
    std::uint32_t found = kElsewhere;
#pragma GCC unroll 6
    for (std::uint32_t rank = 0; rank < kMostHaunts; ++rank) {
      found += places[rank] == place ? kAtHome + rank : 0;
    }
    return place == kUnseen ? kNowhere : found;
  }

  /// Of the haunts from the home on.
  std::array<PlaceId, kMostHaunts> places;
  /// Sums over the haunts away from home.
  FourFloats draws;
  ByPhase levels;
  std::vector<Haunt> haunts;
};

}  // namespace ashtrace::best
