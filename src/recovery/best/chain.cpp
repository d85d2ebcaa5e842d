#include "ashtrace/recovery/best/chain.hpp"

#include <algorithm>
#include <bit>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/recovery/best/first_guess.hpp"
#include "ashtrace/recovery/best/partners.hpp"

namespace ashtrace::best {
namespace {

/// For each track and day, in one sweep.
constexpr std::size_t kOffers = 8;

}  // namespace

/// Calls `visit(team, track)` on all threads.
template <typename Visit>
void Chain::for_each_track(const Visit& visit) const {
  parallel_tasks(teams_, [&](std::size_t team) {
    for (TrackId track = town_.people * team / teams_; track < town_.people * (team + 1) / teams_;
         ++track) {
      visit(team, track);
    }
  });
}

/// Sets the parties up for each day in turn, calls `work(day)`, and in the end learns from how they
/// moved.
template <typename Work>
void Chain::pass_days(const Work& work) {
  std::vector<Movement::Tally> tallies(teams_);
  for (std::size_t day = 0; day < town_.days.size(); ++day) {
    for_each_track([&](std::size_t team, TrackId track) {
      const PlaceId home = town_.homes[track];
      const std::span<const Itinerary> days = itineraries_[track];
      auto& [routine, start, itinerary, next_place] = parties_[track];
      routine.learn(town_, days, day, home, routes_[home]);
      if (day == 0) {
        start = {home, home, Walker::kSettled};
      } else {
        SlotId first = town_.days.starts[day - 1];
        for (const Stay& stay : days[day - 1]) {
          start = start.after(stay.place, 0, stay.end - first);
          first = stay.end;
        }
      }
      start.haunt = routine.haunt_at(start.place);
      itinerary = days[day];
      next_place = day + 1 < days.size() ? days[day + 1][0].place : kUnseen;
      movement_.observe(start, itinerary, routine, town_.days.starts[day], tallies[team]);
    });
    work(day);
  }
  for (const Movement::Tally& part : std::span(tallies).subspan(1)) {
    tallies[0] += part;
  }
  movement_.learn(tallies[0]);
}

Chain::Chain(const Town& town, Routes routes)
    : town_(town),
      routes_(std::move(routes)),
      itineraries_(first_guess(town, routes_)),
      movement_(town),
      teams_(std::bit_floor(std::clamp<std::size_t>(town.people / 1024, 1, 32))),
      parties_(town.people) {
  // A model that knew nothing would scatter the first guess.
  for (int step = 0; step < 2; ++step) {
    pass_days([](std::size_t) {});
  }
}

void Chain::sweep(bool is_pinned, std::uint64_t seed) {
  pass_days([&](std::size_t day) {
    trade(day, is_pinned && day + 1 < town_.days.size(), mix(seed, day));
    for_each_track(
        [&](std::size_t, TrackId track) { itineraries_[track][day] = parties_[track].itinerary; });
  });
}

/// Grouped by round and then by the lower team. In round r, team t meets only team t xor r, so the
/// groups of a round share no track.
Groups<Chain::Offer> Chain::draw_offers(std::size_t day, std::uint64_t seed) const {
  const Partners partners(town_, itineraries_, day);
  std::vector<Offer> offers(town_.people * kOffers);
  for_each_track([&](std::size_t, TrackId track) {
    SeededRandom random(mix(seed, track));
    const auto own = std::span(offers).subspan(track * kOffers, kOffers);
    for (auto offer = own.begin(); offer != own.end(); ++offer) {
      const TrackId partner = partners.suggest(track, parties_[track].routine, random);
      const bool is_repeat =
          std::ranges::find(own.begin(), offer, partner, &Offer::partner) != offer;
      *offer = {track, is_repeat ? track : partner};
    }
  });
  const auto team_of = [&](TrackId track) { return track * teams_ / town_.people; };
  return gather_groups<Offer>(teams_ * teams_, [&](const auto& add) {
    for (const Offer& offer : offers) {
      if (offer.track != offer.partner) {
        const std::size_t own = team_of(offer.track);
        const std::size_t other = team_of(offer.partner);
        add((own ^ other) * teams_ + std::min(own, other), offer);
      }
    }
  });
}

void Chain::trade(std::size_t day, bool is_pinned, std::uint64_t seed) {
  const Groups<Offer> offers = draw_offers(day, seed);
  for (std::size_t round = 0; round < teams_; ++round) {
    parallel_tasks(teams_, [&](std::size_t team) {
      const std::size_t group = round * teams_ + team;
      Exchange exchange(movement_, town_.days.starts[day], town_.days.starts[day + 1], is_pinned);
      SeededRandom random(mix(~seed, group));
      for (const Offer& offer : offers[group]) {
        exchange.run(parties_[offer.track], parties_[offer.partner], random);
      }
    });
  }
}

}  // namespace ashtrace::best
