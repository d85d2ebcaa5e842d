#include "ashtrace/recovery/best/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/recovery/pairing.hpp"
#include "ashtrace/solve/overlap_matching.hpp"

namespace ashtrace::best {
namespace {

struct Outing {
  PlaceId home;
  PlaceId place;
  SlotId first;
  SlotId end;

  auto operator<=>(const Outing&) const = default;
};

/// Sorted.
std::vector<Outing> list_outings(const Town& town, const Sample& sample) {
  std::vector<Outing> outings;
  for (TrackId track = 0; track < town.people; ++track) {
    for_each_stay(sample[track], [&](PlaceId place, SlotId first, SlotId end) {
      if (place != town.homes[track]) {
        outings.push_back({town.homes[track], place, first, end});
      }
    });
  }
  std::ranges::sort(outings);
  return outings;
}

/// The tracks [first, end) of a sample.
Paths paths_of(const Sample& sample, TrackId first, TrackId end) {
  return {end - first, [&sample, first](std::size_t track, SlotId, std::span<PlaceId> places) {
            SlotId slot = 0;
            for (const Stay& stay : sample[first + track]) {
              std::ranges::fill(places.subspan(slot, stay.end - slot), stay.place);
              slot = stay.end;
            }
          }};
}

}  // namespace

double share_of_agreed_outings(const Town& town, const Sample& own, const Sample& other) {
  std::vector<double> people(town.sites.size());
  std::vector<double> slots(town.sites.size());
  for (const PlaceCount& cell : town.cells.items) {
    people[cell.place] += cell.count;
    slots[cell.place] += 1;
  }
  const std::vector<Outing> outings = list_outings(town, own);
  std::vector<Outing> agreed;
  std::ranges::set_intersection(outings, list_outings(town, other), std::back_inserter(agreed));
  double sum = 0;
  for (const Outing& outing : agreed) {
    sum += std::sqrt(slots[outing.place] / people[outing.place] / town.residents(outing.home));
  }
  return sum / std::max<std::size_t>(outings.size(), 1);
}

std::vector<TrackId> match_tracks(const Town& town, const Sample& own, const Sample& other) {
  constexpr std::size_t kNeighbours = 2048;
  const std::size_t blocks = (town.people + kNeighbours - 1) / kNeighbours;
  const auto block_start = [&](std::size_t block) -> TrackId {
    return block == blocks ? town.people
                           : std::ranges::lower_bound(town.homes, town.homes[block * kNeighbours]) -
                                 town.homes.begin();
  };
  std::vector<TrackId> order(town.people);
  parallel_tasks(blocks, [&](std::size_t block) {
    const TrackId first = block_start(block);
    const TrackId end = block_start(block + 1);
    if (first < end) {
      std::vector<TrackId> matches = pair_paths(
          paths_of(own, first, end), paths_of(other, first, end), 0, town.slots(), Pairing::kBest);
      pair_the_rest(matches, matches.size());
      std::ranges::transform(matches, &order[first], [&](TrackId match) { return first + match; });
    }
  });
  return order;
}

}  // namespace ashtrace::best
