#include "ashtrace/recovery/best/movement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace ashtrace::best {
namespace {

/// How many observations a situation needs before they outweigh those of situations like it.
constexpr float kPriorWeight = 10;

/// Each rate, drawn toward that of its run of `run` neighbours, and that toward `prior`.
void shrink_rates(std::span<const float> events, std::span<const float> chances, float prior,
                  std::span<const std::size_t> runs, std::span<float> rates) {
  const float rate = (std::reduce(events.begin(), events.end()) + kPriorWeight * prior) /
                     (std::reduce(chances.begin(), chances.end()) + kPriorWeight);
  if (runs.empty()) {
    rates[0] = rate;
    return;
  }
  for (std::size_t first = 0; first < rates.size(); first += runs[0]) {
    shrink_rates(events.subspan(first, runs[0]), chances.subspan(first, runs[0]), rate,
                 runs.subspan(1), rates.subspan(first, runs[0]));
  }
}

/// For each four bits, a 0 or 1 for each.
constexpr auto kBitsAsFloats = [] {
  std::array<FourFloats, 16> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    const auto bit = [&](int which) { return static_cast<float>(bits >> which & 1); };
    table[bits] = FourFloats{bit(0), bit(1), bit(2), bit(3)};
  }
  return table;
}();

constexpr unsigned as_bits(bool first, bool second, bool third, bool fourth) {
  return unsigned{first} | unsigned{second} << 1 | unsigned{third} << 2 | unsigned{fourth} << 3;
}

FourFloats draws_at(const Haunt& haunt, unsigned phase) {
  static constexpr std::array<FourFloats, Haunt::kLevels> kByLevel{
      {{1, 1, 1, 0}, {1, 1, 1, 1}, {1, 1, 1, 2}, {1, 1, 1, 3}}};
  return haunt.draws * kByLevel[haunt.levels[phase]];
}

}  // namespace

void Movement::Tally::operator+=(const Tally& other) {
  const auto add = [](auto& sums, const auto& more) {
    std::ranges::transform(sums, more, sums.begin(), std::plus());
  };
  add(slots, other.slots);
  add(departures, other.departures);
  for (std::size_t occasion = 0; occasion < kOccasions; ++occasion) {
    choices[occasion].chosen.add(other.choices[occasion].chosen);
    choices[occasion].offered.add(other.choices[occasion].offered);
    choices[occasion].onward += other.choices[occasion].onward;
    choices[occasion].turns += other.choices[occasion].turns;
  }
}

Movement::Movement(const Town& town) : town_(town) {
  set_leaving(std::vector(kStates, 0.1F));
  const FourFloats even = FourFloats{} + 1.0F / ByMotive::kMotives;
  leanings_.fill({{even, even, even}, 0.3F});
}

void Movement::set_leaving(std::span<const float> by_state) {
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    for (std::size_t watch = 0; watch < kWatches; ++watch) {
      for (std::size_t level = 0; level < Haunt::kLevels; ++level) {
        ByDwell& staying = staying_[kind][watch][level];
        for (std::size_t dwell = 0; dwell < staying.size(); ++dwell) {
          staying[dwell] =
              1 - std::clamp(by_state[state_of(kind, dwell, level, watch)], 1e-3F, 0.99F);
        }
      }
    }
  }
}

std::size_t Movement::occasion_of(const Walker& walker, const Routine& routine, SlotId slot) const {
  return (routine.haunts[walker.haunt].kind * 2 + (walker.dwell > 0 ? 1 : 0)) * kWatches +
         town_.watch[slot];
}

[[gnu::always_inline]] inline Movement::Prospects Movement::list_prospects(const Walker& walker,
                                                                           const Routine& routine,
                                                                           PlaceId to,
                                                                           std::uint8_t to_haunt,
                                                                           SlotId slot) const {
  const Haunt& here = routine.haunts[walker.haunt];
  const bool is_unseen = walker.place == kUnseen;
  const unsigned open_ways =
      as_bits(walker.haunt != Routine::kAtHome, walker.origin != routine.places[0], !is_unseen,
              here.sequels != 0) |
      as_bits(false, is_unseen, false, false);
  const unsigned fitting_ways = as_bits(to_haunt == Routine::kAtHome, to == walker.origin,
                                        to == kUnseen, (here.sequels >> to_haunt & 1) != 0);
  const FourFloats ways =
      kBitsAsFloats[open_ways & fitting_ways] * FourFloats{1, 1, 1, here.per_sequel};

  const unsigned phase = town_.phase[slot];
  const FourFloats ones = FourFloats{} + 1;
  FourFloats others = routine.draws;
  others[3] = routine.levels[phase];
  others -= draws_at(here, phase);
  // The draws are whole numbers.
  const FourFloats habits =
      draws_at(routine.haunts[to_haunt], phase) / (others > ones ? others : ones);

  const PlaceId from = is_unseen ? walker.origin : walker.place;
  const ByRange trips = to == kUnseen || to == from ? ByRange{} : town_.trip_chances(from, to);
  return {{ways, habits, trips}, {kBitsAsFloats[open_ways], others < ones ? others : ones, ones}};
}

/// How much likelier the change of heading is on a journey than at random. Negative unless the
/// walker has only just come, and goes on to a third place.
[[gnu::always_inline]] inline float Movement::onward_ratio(const Walker& walker, PlaceId to) const {
  if (walker.dwell > 0 || walker.place == kUnseen || to == kUnseen || to == walker.origin ||
      walker.place == walker.origin) {
    return -1;
  }
  const Town::Spot& origin = town_.spots[walker.origin];
  const Town::Spot& via = town_.spots[walker.place];
  const float ax = via.x - origin.x;
  const float ay = via.y - origin.y;
  const float bx = town_.spots[to].x - via.x;
  const float by = town_.spots[to].y - via.y;
  const float lengths = std::sqrt((ax * ax + ay * ay) * (bx * bx + by * by));
  const float ahead = (1 + (ax * bx + ay * by) / (lengths + 1e-9F)) / 2;
  // The fourth power has a mean of 35/128 around the circle.
  return ahead * ahead * ahead * ahead * (128.0F / 35);
}

float Movement::chance_of_move(const Walker& walker, const Routine& routine, PlaceId to,
                               std::uint8_t to_haunt, SlotId slot) const {
  const Leaning& leaning = leanings_[occasion_of(walker, routine, slot)];
  const auto [chances, open] = list_prospects(walker, routine, to, to_haunt, slot);
  const float chance =
      ((leaning.motives * chances).sum() + 1e-20F) / (leaning.motives * open).sum();
  const float onward = onward_ratio(walker, to);
  return onward < 0 ? chance : chance * (1 + leaning.onward * (onward - 1));
}

void Movement::observe(Walker walker, const Itinerary& itinerary, const Routine& routine,
                       SlotId first, Tally& tally) const {
  const auto state_at = [&](std::uint8_t haunt, std::size_t dwell, SlotId slot) {
    const Haunt& here = routine.haunts[haunt];
    return state_of(here.kind, dwell, here.levels[town_.phase[slot]], town_.watch[slot]);
  };
  for (const auto [place, end] : itinerary) {
    const std::size_t state = state_at(walker.haunt, walker.dwell, first);
    const std::uint8_t haunt = routine.haunt_at(place);
    tally.slots[state] += 1;
    if (place != walker.place) {
      tally.departures[state] += 1;
      const std::size_t occasion = occasion_of(walker, routine, first);
      const Leaning& leaning = leanings_[occasion];
      const auto [chances, open] = list_prospects(walker, routine, place, haunt, first);
      const ByMotive fits = leaning.motives * chances;
      Tally::Choices& choices = tally.choices[occasion];
      choices.chosen.add(fits, 1 / (fits.sum() + 1e-30F));
      choices.offered.add(open, 1 / (leaning.motives * open).sum());
      if (const float onward = leaning.onward * onward_ratio(walker, place); onward >= 0) {
        choices.onward += onward / (onward + 1 - leaning.onward);
        choices.turns += 1;
      }
    }
    std::size_t dwell = walker.after(place, haunt, 1).dwell;
    for (SlotId slot = first + 1; slot < end; ++slot) {
      tally.slots[state_at(haunt, dwell++, slot)] += 1;
    }
    walker = walker.after(place, haunt, end - first);
    first = end;
  }
}

void Movement::learn(const Tally& tally) {
  std::array<float, kStates> leaving{};
  constexpr std::array<std::size_t, 4> kStateRuns{kStates / kKinds, Haunt::kLevels * kWatches,
                                                  kWatches, 1};
  shrink_rates(tally.departures, tally.slots, 0.1F, kStateRuns, leaving);
  set_leaving(leaving);

  constexpr std::array<std::size_t, 2> kOccasionRuns{kWatches, 1};
  const auto learn_rate = [&](float prior, const auto& events_and_chances, const auto& set) {
    std::array<float, kOccasions> events{};
    std::array<float, kOccasions> chances{};
    std::array<float, kOccasions> rates{};
    for (std::size_t occasion = 0; occasion < kOccasions; ++occasion) {
      std::tie(events[occasion], chances[occasion]) = events_and_chances(tally.choices[occasion]);
    }
    shrink_rates(events, chances, prior, kOccasionRuns, rates);
    for (std::size_t occasion = 0; occasion < kOccasions; ++occasion) {
      set(leanings_[occasion], rates[occasion]);
    }
  };
  for (std::size_t motive = 0; motive < ByMotive::kMotives; ++motive) {
    learn_rate(
        1.0F / ByMotive::kMotives,
        [&](const Tally::Choices& seen) {
          return std::pair(seen.chosen[motive], seen.offered[motive]);
        },
        [&](Leaning& leaning, float rate) { leaning.motives.set(motive, std::max(rate, 1e-3F)); });
  }
  learn_rate(
      0.3F, [](const Tally::Choices& seen) { return std::pair(seen.onward, seen.turns); },
      [](Leaning& leaning, float rate) { leaning.onward = std::clamp(rate, 0.01F, 0.95F); });
  for (Leaning& leaning : leanings_) {
    const ByMotive rates = std::exchange(leaning.motives, {});
    leaning.motives.add(rates, 1 / rates.sum());
  }
}

}  // namespace ashtrace::best
