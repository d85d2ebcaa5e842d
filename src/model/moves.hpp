#pragma once

#include <optional>
#include <string>

#include "ashtrace/model/flows.hpp"
#include "ashtrace/model/records.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace {

struct Move {
  /// In which it began.
  SlotId slot;
  PlaceId origin;
  PlaceId destination;

  auto operator<=>(const Move&) const = default;
};

/// How traces are cut into stays and moves. A run of a person's rows at one place is a stay if it
/// is their first or last, or if they are next seen elsewhere at least `min_stay` after it began. A
/// move leads from a stay to the next, if that is at another place and begins at most `max_gap`
/// after the first one's last row, which is when the move begins.
struct StayRule {
  Seconds min_stay = 20 * kMinute;
  Seconds max_gap = kDay;

  /// From the options --min-stay and --max-gap. Throws UsageError.
  static StayRule parse(const std::optional<std::string>& min_stay,
                        const std::optional<std::string>& max_gap);
};

/// What flows count: trips, or the moves in traces.
struct Moves {
  Places places;
  Timeline timeline;
  /// Each person's moves, in order; there may be none. The people come in the order of their IDs.
  /// Then each trip that has no ID stands for a person, in order.
  Groups<Move> people;
  /// How many of `people` have an ID.
  std::size_t identified = 0;
  /// False for trips with no column of IDs.
  bool has_ids = true;
  /// Empty for trips.
  std::optional<StayRule> rule;

  /// Where there is a column of IDs, drops the trips that have none.
  void drop_unidentified();
};

Moves to_moves(const Records& records, SlotLength length, const StayRule& rule);

/// Of the trips that have a start and a destination. One may end where it began.
Moves to_moves(const Trips& trips, SlotLength length);

Flows aggregate(const Moves& moves);

}  // namespace ashtrace
