#include "ashtrace/recovery/best/exchange.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace ashtrace::best {
namespace {

/// A history that falls this far behind the untouched pair is given up.
constexpr double kNegligible = 2e-3;

}  // namespace

void Exchange::run(Party& a, Party& b, SeededRandom& random) {
  const std::size_t count = cut_into_stretches(a, b);
  std::array<Survivors, 2> survivors{{{Survivor{1, a.start, b.start}}}};
  const std::size_t steps = count + (is_pinned_ ? 1 : 0);
  Haunts haunts{};
  for (std::size_t step = 0; step < steps; ++step) {
    Stretch& stretch = stretches_[step];
    if (step == 0 || stretch.places[0] != stretches_[step - 1].places[0]) {
      haunts[0] = a.routine.haunt_at(stretch.places[0]);
      haunts[3] = b.routine.haunt_at(stretch.places[0]);
    }
    if (step == 0 || stretch.places[1] != stretches_[step - 1].places[1]) {
      haunts[1] = b.routine.haunt_at(stretch.places[1]);
      haunts[2] = a.routine.haunt_at(stretch.places[1]);
    }
    advance(survivors[step % 2], survivors[1 - step % 2], a, b, haunts, stretch, random);
  }

  const Survivors& last = survivors[steps % 2];
  const double switched = last[kSwitched].weight;
  const double draw = random.uniform() * (1 + switched + last[kRestored].weight);
  if (draw <= 1) {
    return;
  }
  State state = draw <= 1 + switched ? kSwitched : kRestored;
  for (std::size_t step = steps; step-- > 0;) {
    stretches_[step].is_traded = state == kSwitched;
    state = stretches_[step].sources[state];
  }
  a.itinerary.clear();
  b.itinerary.clear();
  for (const Stretch& stretch : std::span(stretches_).first(count)) {
    stay_until(a.itinerary, stretch.places[stretch.is_traded ? 1 : 0], stretch.end);
    stay_until(b.itinerary, stretch.places[stretch.is_traded ? 0 : 1], stretch.end);
  }
}

std::size_t Exchange::cut_into_stretches(const Party& a, const Party& b) {
  const Stay* own = a.itinerary.data();
  const Stay* other = b.itinerary.data();
  std::size_t count = 0;
  for (SlotId slot = first_; slot < end_;) {
    const SlotId end = std::min(own->end, other->end);
    stretches_[count++] = {{own->place, other->place}, std::exchange(slot, end), end};
    own += own->end == end ? 1 : 0;
    other += other->end == end ? 1 : 0;
  }
  stretches_[count] = {{a.next_place, b.next_place}, end_, end_ + 1};
  return count;
}

[[gnu::always_inline]] inline void Exchange::advance(const Survivors& now, Survivors& next,
                                                     const Party& a, const Party& b,
                                                     const Haunts& haunts, Stretch& stretch,
                                                     SeededRandom& random) const {
  const SlotId slot = stretch.first;
  const SlotId length = stretch.end - slot;
  const auto lingering =
      movement_.chances_of_lingering({&a.routine.haunts[haunts[0]], &b.routine.haunts[haunts[1]],
                                      &a.routine.haunts[haunts[2]], &b.routine.haunts[haunts[3]]},
                                     slot + 1, stretch.end);
  const std::array places{stretch.places[0], stretch.places[1], stretch.places[1],
                          stretch.places[0]};
  // All of a way's chance but the choice of a new place, which is the costly part.
  const auto timing = [&](const Walker& walker, const Routine& routine, std::size_t way) -> double {
    const float staying =
        movement_.chance_of_staying(routine.haunts[walker.haunt], walker.dwell, slot);
    const bool stays = walker.place == places[way];
    const std::size_t dwell = stays ? std::min<SlotId>(walker.dwell + 1, Walker::kSettled) : 0;
    return (stays ? staying : 1 - staying) * lingering[way][dwell] + 1e-30F;
  };
  const auto choice = [&](const Walker& walker, const Routine& routine, std::size_t way) -> double {
    return walker.place == places[way]
               ? 1
               : movement_.chance_of_move(walker, routine, places[way], haunts[way], slot);
  };
  const auto survive = [&](State from, State to, std::size_t way) {
    next[to].a = now[from].a.after(places[way], haunts[way], length);
    next[to].b = now[from].b.after(places[way + 1], haunts[way + 1], length);
    stretch.sources[to] = from;
  };

  const Survivor& untouched = now[kUntouched];
  const double scale = 1 / (timing(untouched.a, a.routine, 0) * timing(untouched.b, b.routine, 1) *
                            choice(untouched.a, a.routine, 0) * choice(untouched.b, b.routine, 1));
  const auto weigh = [&](State from, std::size_t way) __attribute__((always_inline)) {
    const Survivor& survivor = now[from];
    if (survivor.weight == 0) {
      return 0.0;
    }
    double weight = survivor.weight * scale * timing(survivor.a, a.routine, way) *
                    timing(survivor.b, b.routine, way + 1);
    if (weight >= kNegligible) {
      weight *= choice(survivor.a, a.routine, way);
    }
    if (weight >= kNegligible) {
      weight *= choice(survivor.b, b.routine, way + 1);
    }
    return weight >= kNegligible ? std::min(weight, 1e100) : 0;
  };
  // `weights` are by the state that the pair comes from.
  const auto draw = [&](State to, std::size_t way, const std::array<double, 3>& weights) {
    next[to].weight = weights[0] + weights[1] + weights[2];
    if (next[to].weight > 0) {
      const double point = random.uniform() * next[to].weight;
      survive(static_cast<State>((point >= weights[0] ? 1 : 0) +
                                 (point >= weights[0] + weights[1] ? 1 : 0)),
              to, way);
    }
  };
  next[kUntouched].weight = 1;
  survive(kUntouched, kUntouched, 0);
  // Nothing can be traded in the next day, and while both are at one place the state holds.
  const bool is_today = slot < end_;
  const bool are_apart = places[0] != places[1];
  draw(kRestored, 0, {0, are_apart || !is_today ? weigh(kSwitched, 0) : 0, weigh(kRestored, 0)});
  next[kSwitched].weight = 0;
  if (is_today) {
    draw(kSwitched, 2,
         {are_apart ? weigh(kUntouched, 2) : 0, weigh(kSwitched, 2),
          are_apart ? weigh(kRestored, 2) : 0});
  }
}

}  // namespace ashtrace::best
