#pragma once

#include <optional>

#include "ashtrace/model/published_counts.hpp"

namespace ashtrace {

struct PublishedFlow {
  PlaceId origin;
  PlaceId destination;
  /// A cell such as "<5" is kHidden with the value 5, and "0" is kShown with the value 0.
  PublishedCell::Kind kind;
  double value;
};

/// An origin-destination table as its publisher released it.
struct PublishedFlows {
  /// Origins and destinations together.
  Places places;
  /// The slots that have a row. A table with no times has one slot, of the length "none".
  Timeline timeline;
  /// For each slot, the cells that the table lists, by origin and then destination.
  Groups<PublishedFlow> cells;
  /// If set, a cell that a slot doesn't list is hidden under this count; otherwise it is zero.
  std::optional<double> absent_below;
};

}  // namespace ashtrace
