#pragma once

#include <array>
#include <vector>

#include "ashtrace/base/random.hpp"
#include "ashtrace/recovery/best/movement.hpp"

namespace ashtrace::best {

/// One track, as a day's exchanges see it.
struct Party {
  Routine routine;
  Walker start;
  Itinerary itinerary;
  /// Where it is in the slot after the day.
  PlaceId next_place;
};

/// Lets two tracks trade any parts of one day, which leaves the counts as they are. The trade is
/// drawn by its likelihood from all that switch where either track moves: forward filtering with
/// sampled survivors, over three states (untouched, switched, switched back). One for each thread.
class Exchange {
 public:
  /// The day is [first, end). With `is_pinned`, the tracks must go on to their next places.
  Exchange(const Movement& movement, SlotId first, SlotId end, bool is_pinned)
      : movement_(movement),
        first_(first),
        end_(end),
        is_pinned_(is_pinned),
        stretches_(end - first + 1) {}

  void run(Party& a, Party& b, SeededRandom& random);

 private:
  enum State : std::uint8_t { kUntouched, kSwitched, kRestored };

  /// Slots in which neither track moves.
  struct Stretch {
    std::array<PlaceId, 2> places;
    SlotId first;
    SlotId end;
    /// For each state, that in the stretch before.
    std::array<State, 3> sources;
    bool is_traded;
  };

  /// The pair as it stands after one of the histories that lead to a state.
  struct Survivor {
    /// Of all those histories, against that of the untouched pair.
    double weight = 0;
    Walker a;
    Walker b;
  };
  using Survivors = std::array<Survivor, 3>;

  /// For each track, what its own place is to it, and then the other's.
  using Haunts = std::array<std::uint8_t, 4>;

  std::size_t cut_into_stretches(const Party& a, const Party& b);
  void advance(const Survivors& now, Survivors& next, const Party& a, const Party& b,
               const Haunts& haunts, Stretch& stretch, SeededRandom& random) const;

  const Movement& movement_;
  SlotId first_;
  SlotId end_;
  bool is_pinned_;
  /// Those of the day, and then the slot after it.
  std::vector<Stretch> stretches_;
};

}  // namespace ashtrace::best
