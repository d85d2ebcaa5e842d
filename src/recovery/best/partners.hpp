#pragma once

#include <span>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/recovery/best/routine.hpp"

namespace ashtrace::best {

/// Suggests tracks that may hold a part of another's day: those that come to or leave its haunts,
/// and those that move when and near where it does.
class Partners {
 public:
  Partners(const Town& town, const Itineraries& itineraries, std::size_t day);

  /// May give the track itself.
  TrackId suggest(TrackId track, const Routine& routine, SeededRandom& random) const;

 private:
  /// A track's arrival at a place or departure from it. Each day starts with an arrival.
  struct Event {
    SlotId slot;
    PlaceId place;
    TrackId track;
  };

  static std::span<const Event> around(std::span<const Event> events, PlaceId place,
                                       SeededRandom& random);

  SlotId first_;
  Groups<Event> by_track_;
  Groups<Event> by_place_;
  /// In place order, which keeps near places together.
  Groups<Event> by_slot_;
};

}  // namespace ashtrace::best
