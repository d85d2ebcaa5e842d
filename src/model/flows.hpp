#pragma once

#include <cstdint>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/model/places.hpp"
#include "ashtrace/model/timeline.hpp"

namespace ashtrace {

struct Flow {
  PlaceId origin;
  PlaceId destination;
  std::uint32_t count;

  bool operator==(const Flow&) const = default;
};

/// Whole numbers of moves by origin, destination and the slot in which they began.
struct Flows {
  Places places;
  Timeline timeline;
  /// For each slot, the flows that aren't zero, by origin and then destination.
  Groups<Flow> cells;
};

}  // namespace ashtrace
