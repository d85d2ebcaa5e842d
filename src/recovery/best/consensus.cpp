#include "ashtrace/recovery/best/consensus.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/recovery/seating.hpp"
#include "ashtrace/solve/matching.hpp"

namespace ashtrace::best {
namespace {

/// How many of a track's most visited places it is offered in every slot.
constexpr std::size_t kFavourites = 6;
/// The gain of a place at which a track spends all its time.
constexpr double kWholeGain = 1e5;
/// What time elsewhere weighs against time at home.
constexpr float kOuting = 1.5F;

struct Weight {
  PlaceId place;
  float weight;
};

void add_weight(std::vector<Weight>& weights, PlaceId place, float weight) {
  const auto known = std::ranges::find(weights, place, &Weight::place);
  (known == weights.end() ? weights.emplace_back(place) : *known).weight += weight;
}

/// For each track, its most visited places and their shares of its time.
Groups<Weight> list_favourites(const Town& town, std::span<const Sample> samples,
                               const Tracks& earlier) {
  const Sample leaning = to_sample(earlier);
  Groups<Weight> favourites;
  std::vector<Weight> own;
  std::vector<std::uint32_t> rank_of(town.sites.size());
  for (std::size_t track = 0; track < samples[0].size(); ++track) {
    own.clear();
    float total = 0;
    const auto add = [&](const Sample& sample, float weight) {
      for_each_stay(sample[track], [&](PlaceId place, SlotId first, SlotId end) {
        if (std::uint32_t& rank = rank_of[place]; rank >= own.size() || own[rank].place != place) {
          rank = own.size();
          own.emplace_back(place);
        }
        own[rank_of[place]].weight += weight * (end - first);
        total += weight * (end - first);
      });
    };
    std::ranges::for_each(samples, [&](const Sample& sample) { add(sample, 1); });
    if (leaning.size() > 0) {
      add(leaning, 2 * samples.size());
    }
    const auto most = std::span(own).first(std::min(own.size(), kFavourites));
    std::ranges::partial_sort(own, own.begin() + most.size(), {},
                              [](const Weight& w) { return std::pair(-w.weight, w.place); });
    for (const auto [place, weight] : most) {
      favourites.items.push_back({place, weight / total});
    }
    favourites.close_group();
  }
  return favourites;
}

/// Seats all tracks in one slot after another.
class Election {
 public:
  Election(const Town& town, std::span<const Sample> samples, const Groups<Weight>& favourites,
           const Workplaces& workplaces, SlotId first)
      : town_(town),
        samples_(samples.size()),
        favourites_(favourites),
        workplaces_(workplaces),
        seating_(town.sites),
        column_of_(town.sites.size()),
        last_(town.homes),
        place_of_(town.people) {
    for (std::size_t track = 0; track < town.people; ++track) {
      for (const Sample& sample : samples) {
        stays_.push_back(&*std::ranges::upper_bound(sample[track], first, {}, &Stay::end));
      }
    }
  }

  std::span<const PlaceId> hold(SlotId slot) {
    const auto cells = town_.cells[slot];
    std::vector<std::uint32_t> capacities;
    for (const PlaceCount& cell : cells) {
      column_of_[cell.place] = capacities.size();
      capacities.push_back(cell.count);
    }
    Groups<Gain> gains;
    for (TrackId track = 0; track < town_.people; ++track) {
      for (const auto [place, weight] : wishes_of(track, slot)) {
        if (column_of_[place] < cells.size() && cells[column_of_[place]].place == place) {
          gains.items.push_back(
              {column_of_[place], static_cast<std::int32_t>(kWholeGain * weight)});
        }
      }
      gains.close_group();
    }
    const std::vector<std::uint32_t> seats = best_seating(gains, capacities);

    seating_.open(cells);
    std::vector<Traveller> unseated;
    for (TrackId track = 0; track < town_.people; ++track) {
      if (seats[track] == kUnmatched) {
        unseated.push_back({last_[track], last_[track], track});
      } else {
        seating_.take(place_of_[track] = cells[seats[track]].place);
      }
    }
    seating_.fill(std::move(unseated), place_of_);
    for (TrackId track = 0; track < town_.people; ++track) {
      last_[track] = place_of_[track] == kUnseen ? last_[track] : place_of_[track];
    }
    return place_of_;
  }

 private:
  /// A track is scored against the one person whom it fits best, so where the samples are unsure,
  /// it does best to keep to its own few places: the same resident is always the one who is out.
  /// Only a vote that is all but unanimous outweighs that.
  std::span<const Weight> wishes_of(TrackId track, SlotId slot) {
    wishes_.clear();
    for (const Stay*& stay : std::span(stays_).subspan(track * samples_, samples_)) {
      stay += stay->end == slot ? 1 : 0;
      if (stay->place != kUnseen && stay->place != town_.homes[track]) {
        add_weight(wishes_, stay->place, 1.0F / samples_);
      }
    }
    for (Weight& wish : wishes_) {
      const float cube = wish.weight * wish.weight * wish.weight;
      wish.weight = 0.05F * wish.weight + 0.5F * cube * cube;
    }
    const Job job = workplaces_.jobs.empty() ? Job{} : workplaces_.jobs[track];
    // In working hours, a job takes the place of other outings as far as the samples are in doubt.
    float duty = 0;
    if (job.place != kUnseen) {
      duty = workplaces_.bustle[slot] * job.doubt;
      add_weight(wishes_, job.place, kOuting * duty * job.chance);
    }
    for (const auto [place, share] : favourites_[track]) {
      const float outing = kOuting * (place == job.place ? 1 : 1 - duty);
      add_weight(wishes_, place, share * (place == town_.homes[track] ? 1 : outing));
    }
    add_weight(wishes_, last_[track], 0.001F);
    return wishes_;
  }

  const Town& town_;
  std::size_t samples_;
  const Groups<Weight>& favourites_;
  const Workplaces& workplaces_;
  Seating seating_;
  /// For each track and sample, the stay in hand.
  std::vector<const Stay*> stays_;
  std::vector<std::uint32_t> column_of_;
  std::vector<PlaceId> last_;
  std::vector<PlaceId> place_of_;
  std::vector<Weight> wishes_;
};

/// The first slot of each thread's task, and the end: days or, so that one day of a crowd doesn't
/// fall to one thread, their quarters.
std::vector<SlotId> cut_into_shifts(const Town& town) {
  constexpr std::size_t kCrowd = 20'000;
  if (town.people < kCrowd) {
    return town.days.starts;
  }
  std::vector<SlotId> starts;
  for (SlotId slot = 0; slot < town.slots(); ++slot) {
    if (slot == 0 || town.watch[slot] / 2 != town.watch[slot - 1] / 2) {
      starts.push_back(slot);
    }
  }
  starts.push_back(town.slots());
  return starts;
}

}  // namespace

void find_consensus(const Town& town, std::span<const Sample> samples, const Workplaces& workplaces,
                    Tracks& tracks) {
  const Groups<Weight> favourites = list_favourites(town, samples, tracks);
  tracks.path.resize(town.people * town.slots());
  const std::vector<SlotId> starts = cut_into_shifts(town);
  parallel_tasks(starts.size() - 1, [&](std::size_t shift) {
    Election election(town, samples, favourites, workplaces, starts[shift]);
    for (SlotId slot = starts[shift]; slot < starts[shift + 1]; ++slot) {
      const auto place_of = election.hold(slot);
      for (TrackId track = 0; track < town.people; ++track) {
        tracks[track][slot] = place_of[track];
      }
    }
  });
}

}  // namespace ashtrace::best
