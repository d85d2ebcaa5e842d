#pragma once

#include <span>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/model/tracks.hpp"

namespace ashtrace::best {

/// A track is at `place` from the end of its stay before until the slot `end`.
struct Stay {
  PlaceId place;
  SlotId end;
};

/// One draw of all tracks, each as its stays.
using Sample = Groups<Stay>;

/// A track's stays in one day, of which the last ends with the day.
using Itinerary = std::vector<Stay>;

/// Adds a stay, or lengthens the last if it is at that place.
inline void stay_until(Itinerary& itinerary, PlaceId place, SlotId end) {
  if (!itinerary.empty() && itinerary.back().place == place) {
    itinerary.back().end = end;
  } else {
    itinerary.push_back({place, end});
  }
}

/// For each track, an itinerary for each day.
class Itineraries {
 public:
  Itineraries(std::size_t tracks, std::size_t days) : days_(days), all_(tracks * days) {}

  std::size_t size() const { return all_.size() / days_; }

  std::span<const Itinerary> operator[](std::size_t track) const {
    return {all_.data() + track * days_, days_};
  }
  std::span<Itinerary> operator[](std::size_t track) {
    return {all_.data() + track * days_, days_};
  }

 private:
  std::size_t days_;
  std::vector<Itinerary> all_;
};

Sample to_sample(const Tracks& tracks);
Sample to_sample(const Itineraries& itineraries);

/// Track i of the result is `sample[order[i]]`.
Sample reordered(const Sample& sample, std::span<const TrackId> order);

/// Calls `visit(place, first slot, end)` for each stay in which a track is seen. The stays begin at
/// `first`.
template <typename Visit>
void for_each_stay(std::span<const Stay> stays, const Visit& visit, SlotId first = 0) {
  for (const Stay& stay : stays) {
    if (stay.place != kUnseen) {
      visit(stay.place, first, stay.end);
    }
    first = stay.end;
  }
}

}  // namespace ashtrace::best
