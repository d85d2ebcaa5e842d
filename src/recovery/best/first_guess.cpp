#include "ashtrace/recovery/best/first_guess.hpp"

#include <algorithm>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/recovery/seating.hpp"

namespace ashtrace::best {
namespace {

/// Carries one day's tracks from slot to slot, starting at home.
class Guess {
 public:
  Guess(const Town& town, const Routes& routes)
      : town_(town),
        routes_(routes),
        seating_(town.sites),
        last_(town.homes),
        place_of_(town.people),
        growth_(town.sites.size()) {}

  std::span<const PlaceId> step(std::span<const PlaceCount> cells) {
    seating_.open(cells);
    for (const PlaceCount& cell : cells) {
      growth_[cell.place] = cell.count;
    }
    for (TrackId track = 0; track < town_.people; ++track) {
      --growth_[last_[track]];
      waiting_.push_back({last_[track], last_[track], track});
    }
    seat([&](PlaceId here, PlaceId home) { return with_the_counts(here, home); });
    for (std::size_t rank = 0; rank < 2; ++rank) {
      seat([&](PlaceId here, PlaceId home) { return with_the_counts(here, work_of(home, rank)); });
    }
    seat([&](PlaceId here, PlaceId home) { return here == home ? home : kUnseen; });
    seat([&](PlaceId here, PlaceId) { return here; });
    seat([&](PlaceId, PlaceId home) { return home; });
    seat([&](PlaceId, PlaceId home) { return work_of(home, 0); });
    seating_.fill(std::exchange(waiting_, {}), place_of_);
    for (const PlaceCount& cell : cells) {
      growth_[cell.place] = 0;
    }
    for (TrackId track = 0; track < town_.people; ++track) {
      growth_[last_[track]] = 0;
      last_[track] = place_of_[track] == kUnseen ? last_[track] : place_of_[track];
    }
    return place_of_;
  }

 private:
  /// Seats those still waiting where `choose(last place, home)` says, if there is room.
  template <typename Choose>
  void seat(const Choose& choose) {
    std::erase_if(waiting_, [&](const Traveller& traveller) {
      const PlaceId place = choose(traveller.last, town_.homes[traveller.track]);
      place_of_[traveller.track] = place;
      return place != kUnseen && seating_.take(place);
    });
  }

  PlaceId work_of(PlaceId home, std::size_t rank) const {
    return rank < routes_[home].size() ? routes_[home][rank].place : kUnseen;
  }

  /// `to`, if a fall at one place and a rise at the other are still to be explained.
  PlaceId with_the_counts(PlaceId from, PlaceId to) {
    if (to == kUnseen || growth_[from] >= 0 || growth_[to] <= 0) {
      return kUnseen;
    }
    ++growth_[from];
    --growth_[to];
    return to;
  }

  const Town& town_;
  const Routes& routes_;
  Seating seating_;
  std::vector<PlaceId> last_;
  std::vector<PlaceId> place_of_;
  /// By place; 0 between steps.
  std::vector<std::int32_t> growth_;
  std::vector<Traveller> waiting_;
};

}  // namespace

Itineraries first_guess(const Town& town, const Routes& routes) {
  Itineraries itineraries(town.people, town.days.size());
  parallel_tasks(town.days.size(), [&](std::size_t day) {
    const SlotId first = town.days.starts[day];
    const SlotId end = town.days.starts[day + 1];
    Guess guess(town, routes);
    std::vector<PlaceId> before;
    for (SlotId slot = first; slot <= end; ++slot) {
      const auto place_of = slot < end ? guess.step(town.cells[slot]) : std::span<PlaceId>();
      for (TrackId track = 0; track < before.size(); ++track) {
        if (slot == end || place_of[track] != before[track]) {
          itineraries[track][day].push_back({before[track], slot});
        }
      }
      before.assign(place_of.begin(), place_of.end());
    }
  });
  return itineraries;
}

}  // namespace ashtrace::best
