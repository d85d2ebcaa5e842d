#include "ashtrace/model/moves.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/model/trip_slots.hpp"

namespace ashtrace {
namespace {

Seconds parse_span(std::string_view option, const std::string& text) {
  const double seconds = text == "0" ? 0 : parse_seconds(option, text);
  check_range(option, seconds, 0, 1e10);
  return std::llround(seconds);
}

void find_moves(std::span<const Record> rows, const SlotIndex& index, const StayRule& rule,
                std::vector<Move>& moves) {
  const Record* left = nullptr;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    const Record arrival = rows[first];
    while (end < rows.size() && rows[end].place == arrival.place) {
      ++end;
    }
    if (left != nullptr && end < rows.size() && rows[end].time - arrival.time < rule.min_stay) {
      continue;
    }
    if (left != nullptr && left->place != arrival.place &&
        arrival.time - left->time <= rule.max_gap) {
      moves.push_back({index.slot_of(left->time), left->place, arrival.place});
    }
    left = &rows[end - 1];
  }
}

/// For each slot, its moves as sorted keys, for origin_of and destination_of.
template <typename ForEachMove>
Groups<std::uint64_t> pairs_by_slot(std::size_t slots, const ForEachMove& for_each_move) {
  auto pairs = gather_groups<std::uint64_t>(slots, [&](const auto& add) {
    for_each_move([&](const Move& move) {
      add(move.slot, std::uint64_t{move.origin} << 32 | move.destination);
    });
  });
  parallel_ranges(slots, [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      hwy::VQSort(pairs[slot].data(), pairs[slot].size(), hwy::SortAscending());
    }
  });
  return pairs;
}

PlaceId origin_of(std::uint64_t pair) { return pair >> 32; }
PlaceId destination_of(std::uint64_t pair) { return static_cast<PlaceId>(pair); }

}  // namespace

StayRule StayRule::parse(const std::optional<std::string>& min_stay,
                         const std::optional<std::string>& max_gap) {
  StayRule rule;
  rule.min_stay = min_stay ? parse_span("--min-stay", *min_stay) : rule.min_stay;
  rule.max_gap = max_gap ? parse_span("--max-gap", *max_gap) : rule.max_gap;
  return rule;
}

void Moves::drop_unidentified() {
  if (has_ids) {
    people.starts.resize(identified + 1);
    people.items.resize(people.starts.back());
  }
}

Moves to_moves(const Records& records, SlotLength length, const StayRule& rule) {
  const SlotIndex index(records, length);
  return {.places = records.places,
          .timeline = index.timeline(),
          .people = parallel_groups<Move>(records.rows.size(),
                                          [&](std::size_t person, std::vector<Move>& moves) {
                                            find_moves(records.rows[person], index, rule, moves);
                                          }),
          .identified = records.rows.size(),
          .rule = rule};
}

Moves to_moves(const Trips& trips, SlotLength length) {
  const auto for_each_trip = [&](const auto& visit) {
    for (std::size_t i = 0; i < trips.rows.size(); ++i) {
      if (const Trip& trip = trips.rows[i]; is_point(trip.start) && trip.end.place != kUnseen) {
        visit(trip, trips.has_riders ? trips.riders[i] : kNoRider);
      }
    }
  };
  const SlotIndex index = index_slots(trips, length);
  const auto move_of = [&](const Trip& trip) {
    return Move{index.slot_of(trip.start.time), trip.start.place, trip.end.place};
  };

  Moves moves{.places = trips.places,
              .timeline = index.timeline(),
              .identified = trips.people.size(),
              .has_ids = trips.has_riders};
  Groups<Move>& people = moves.people;
  people = gather_groups<Move>(moves.identified, [&](const auto& add) {
    for_each_trip([&](const Trip& trip, PersonId rider) {
      if (rider != kNoRider) {
        add(rider, move_of(trip));
      }
    });
  });
  parallel_ranges(people.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t person = begin; person < end; ++person) {
      std::ranges::sort(people[person]);
    }
  });
  const auto unidentified = pairs_by_slot(moves.timeline.size(), [&](const auto& add) {
    for_each_trip([&](const Trip& trip, PersonId rider) {
      if (rider == kNoRider) {
        add(move_of(trip));
      }
    });
  });
  for (SlotId slot = 0; slot < unidentified.size(); ++slot) {
    for (const std::uint64_t pair : unidentified[slot]) {
      people.items.push_back({slot, origin_of(pair), destination_of(pair)});
      people.close_group();
    }
  }
  return moves;
}

Flows aggregate(const Moves& moves) {
  const auto pairs = pairs_by_slot(moves.timeline.size(), [&](const auto& add) {
    std::ranges::for_each(moves.people.items, add);
  });
  return {moves.places, moves.timeline,
          parallel_groups<Flow>(pairs.size(), [&](std::size_t slot, std::vector<Flow>& flows) {
            for (const std::uint64_t pair : pairs[slot]) {
              if (flows.empty() || flows.back().origin != origin_of(pair) ||
                  flows.back().destination != destination_of(pair)) {
                flows.push_back({origin_of(pair), destination_of(pair), 0});
              }
              ++flows.back().count;
            }
          })};
}

}  // namespace ashtrace
