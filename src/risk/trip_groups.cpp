#include "ashtrace/risk/trip_groups.hpp"

#include <bit>
#include <boost/unordered/unordered_flat_set.hpp>
#include <mutex>

#include "ashtrace/base/parallel_buckets.hpp"
#include "ashtrace/geo/located_grid.hpp"
#include "ashtrace/model/trip_slots.hpp"

namespace ashtrace {
namespace {

struct Item {
  Trip key;
  PersonId rider;
};

std::uint64_t hash_of(const Trip& key) {
  const auto fold = [](std::uint64_t a, std::uint64_t b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  };
  return fold(fold(std::bit_cast<std::uint64_t>(key.start) ^ 0xa0761d6478bd642f,
                   std::bit_cast<std::uint64_t>(key.end) ^ 0xe7037ed1a0b428db),
              0x9e3779b97f4a7c15);
}

/// Counts the groups of one bucket after another, in tables that stay in the cache.
class Counter {
 public:
  void add(std::span<const Item> items) {
    constexpr std::uint32_t kFree = ~0U;
    homes_.assign(std::bit_ceil(2 * items.size() + 1), kFree);
    const std::size_t mask = homes_.size() - 1;
    groups_.clear();
    later_riders_.clear();
    for (const Item& item : items) {
      std::size_t home = hash_of(item.key) & mask;
      while (homes_[home] != kFree && groups_[homes_[home]].first.key != item.key) {
        home = (home + 1) & mask;
      }
      if (homes_[home] == kFree) {
        homes_[home] = groups_.size();
        groups_.push_back({item, 1, 1});
        continue;
      }
      Group& group = groups_[homes_[home]];
      ++group.trips;
      const bool is_another =
          item.rider == kNoRider ||
          (item.rider != group.first.rider &&
           later_riders_.insert(std::uint64_t{homes_[home]} << 32 | item.rider).second);
      group.people += is_another ? 1 : 0;
    }
    for (const Group& group : groups_) {
      trips_by_size_.resize(std::max<std::size_t>(trips_by_size_.size(), group.people + 1));
      trips_by_size_[group.people] += group.trips;
    }
    group_count_ += groups_.size();
  }

  void add_to(GroupSizes& sizes) const {
    sizes.groups += group_count_;
    for (std::size_t size = 1; size < trips_by_size_.size(); ++size) {
      if (trips_by_size_[size] > 0) {
        sizes.trips_by_size[size] += trips_by_size_[size];
      }
    }
  }

 private:
  struct Group {
    Item first;
    std::uint32_t trips;
    std::uint32_t people;
  };

  std::vector<std::uint32_t> homes_;
  std::vector<Group> groups_;
  boost::unordered_flat_set<std::uint64_t> later_riders_;
  std::vector<std::uint64_t> trips_by_size_;
  std::uint64_t group_count_ = 0;
};

/// Empty if the places stay as they are. One that is in no cell keeps a number of its own.
std::vector<PlaceId> cells_of(const Places& places, const Grid& grid) {
  if (grid.is_exact() || places.frame == Frame::kNone) {
    return {};
  }
  PlaceMap map = lay_grid_where_located(grid, places);
  PlaceId next = map.places.size();
  for (PlaceId& cell : map.place_of) {
    cell = cell == kUnseen ? next++ : cell;
  }
  return std::move(map.place_of);
}

}  // namespace

std::uint64_t GroupSizes::smallest() const {
  return trips_by_size.empty() ? 0 : trips_by_size.begin()->first;
}

std::uint64_t GroupSizes::trips_under(std::uint64_t k) const {
  std::uint64_t total = 0;
  for (const auto& [size, count] : trips_by_size) {
    total += size < k ? count : 0;
  }
  return total;
}

GroupSizes group_sizes(const Trips& trips, const TripResolution& resolution) {
  const std::vector<PlaceId> cell_of = cells_of(trips.places, resolution.grid);
  std::optional<SlotIndex> slots;
  if (resolution.slot) {
    slots = index_slots(trips, *resolution.slot);
  }
  const auto coarsen = [&](Record end) {
    return Record{slots && end.time != kNoTime ? slots->slot_of(end.time) : end.time,
                  cell_of.empty() || end.place == kUnseen ? end.place : cell_of[end.place]};
  };
  const auto key_of = [&](std::size_t i) {
    return Trip{coarsen(trips.rows[i].start), coarsen(trips.rows[i].end)};
  };
  constexpr int kBucketBits = 10;
  const Buckets<Item> buckets(
      trips.rows.size(), 1 << kBucketBits,
      [&](std::size_t i) { return hash_of(key_of(i)) >> (64 - kBucketBits); },
      [&](std::size_t i) {
        return Item{key_of(i), trips.has_riders ? trips.riders[i] : kNoRider};
      });
  GroupSizes sizes{.trips = trips.rows.size()};
  std::mutex mutex;
  parallel_ranges(buckets.size(), [&](std::size_t begin, std::size_t end) {
    Counter counter;
    for (std::size_t bucket = begin; bucket < end; ++bucket) {
      counter.add(buckets[bucket]);
    }
    const std::scoped_lock lock(mutex);
    counter.add_to(sizes);
  });
  return sizes;
}

}  // namespace ashtrace
