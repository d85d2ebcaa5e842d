#include "ashtrace/protect/private_flows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/protect/flows/totals.hpp"
#include "ashtrace/protect/presence.hpp"
#include "ashtrace/protect/private_counts.hpp"

namespace ashtrace {
namespace {

/// People go one way in the morning and back later, which the blocks for presence would blur.
Levels flow_levels(const Timeline& timeline) {
  if (timeline.length.seconds() >= kDay) {
    return calendar_levels(timeline);
  }
  std::vector<Split> splits{
      {"half of the day", {}, 0.2}, {"three hours", {}, 0.2}, {"time of day", {}, 0.15}};
  for (const Slot& slot : timeline.slots) {
    // A day of travel begins at 4:00, and day 0 was a Thursday.
    const Seconds since_dawn = slot.local_start() - 4 * kHour + kDay;
    const bool is_weekend = (since_dawn / kDay + 2) % 7 >= 5;
    splits[0].keys.push_back(since_dawn % kDay >= 9 * kHour ? 1 : 0);
    splits[1].keys.push_back(since_dawn % kDay / (3 * kHour) * 2 + (is_weekend ? 1 : 0));
    splits[2].keys.push_back(since_dawn % kDay);
  }
  return {timeline.size(), std::move(splits)};
}

/// `rows_of(move)` lists the rows that a move adds to.
template <typename RowsOf>
Contributions contributions_of(const Moves& moves, const PrivateFlows& flows,
                               const RowsOf& rows_of) {
  const std::vector<SlotId> slot_of = match_slots(moves.timeline, flows.timeline);
  const Levels& levels = flows.levels;
  return parallel_groups<std::uint32_t>(
      moves.people.size(), [&](std::size_t person, std::vector<std::uint32_t>& cells) {
        for (const Move& move : moves.people[person]) {
          if (const SlotId slot = slot_of[move.slot]; slot != Presence::kNoSlot) {
            for (const std::size_t row : rows_of(move)) {
              cells.push_back(row * levels.columns() + levels.position_of(slot));
            }
          }
        }
        std::ranges::sort(cells);
      });
}

/// About the most that even a taxi makes. It bears on accuracy only.
double most_moves(const Moves& moves, const Timeline& timeline) {
  constexpr double kMostADay = 100;
  const double days = 1.0 * timeline.size() * timeline.length.seconds() / kDay;
  return moves.has_ids ? kMostADay * std::clamp(days, 1.0, 366.0) : 1;
}

/// When people leave and reach each place is far cheaper to measure than when they travel between
/// each two, and it says most of that.
void measure_ends(const Moves& moves, Meter& meter, PrivateFlows& flows) {
  const std::size_t places = flows.places.size();
  const int percent = flows.timeline.length.seconds() < kDay ? 25 : 6;
  Meter own = meter.split_off(Meter::kParts / 100 * percent);
  const auto rows_of = [&](const Move& move) {
    return std::array<std::size_t, 2>{move.origin, places + move.destination};
  };
  flows.ends = measure_table(contributions_of(moves, flows, rows_of), 2 * places, flows.levels, own,
                             {2 * most_moves(moves, flows.timeline)});
  for (Measurement& measurement : flows.ends->measurements) {
    measurement.name += " of ends";
  }
}

void measure_pairs(const Moves& moves, Meter& meter, PrivateFlows& flows) {
  const std::size_t places = flows.places.size();
  constexpr double kCostOfNoise = 0.22;
  Meter own = meter.split_off(meter.parts_left());
  const auto rows_of = [&](const Move& move) {
    return std::array{move.origin * places + move.destination};
  };
  flows.pairs = measure_table(contributions_of(moves, flows, rows_of), places * places,
                              flows.levels, own, {most_moves(moves, flows.timeline), kCostOfNoise});
}

Neighbours neighbours_of_ends(const Places& places) {
  Neighbours neighbours = nearest_places(places);
  for (std::size_t place = 0, count = neighbours.size(); place < count; ++place) {
    for (std::size_t at = neighbours.starts[place]; at < neighbours.starts[place + 1]; ++at) {
      neighbours.items.push_back(count + neighbours.items[at]);
    }
    neighbours.close_group();
  }
  return neighbours;
}

/// About how often the person behind a move makes that same move in the whole period, on the low
/// side.
double repeats_in(const MeasuredTable& pairs, const Levels& levels) {
  const std::vector<double>& energy = pairs.survey.energy;
  double measured_share = 0;
  for (const Sheet& sheet : pairs.sheets) {
    measured_share += std::pow(1.0 * sheet.gains[0] / kUnit, 2) * levels.width(sheet.level, 0) *
                      std::reduce(energy.begin(), energy.begin() + sheet.level + 1);
  }
  const double norm = pairs.rescale * pairs.measurements.back().sensitivity / kUnit;
  const double squared_totals = norm * norm / measured_share * energy[0] * levels.columns();
  return std::clamp(0.8 * squared_totals / pairs.survey.activity, 1.0, 10.0);
}

/// It sees the measurements and public values alone.
EstimatedFlows estimate_flows(const PrivateFlows& flows, bool has_loops) {
  const std::size_t places = flows.places.size();
  const NoisyTable pairs(flows.pairs, flows.levels);
  const double noise = pairs.noise(0) * std::sqrt(flows.levels.columns());
  Matrix seen(places, places);
  for (std::size_t pair = 0; pair < seen.values.size(); ++pair) {
    seen.values[pair] = pairs.contrasts[pair][0] * noise;
  }
  std::vector<Belief> totals = estimate_totals(
      {std::move(seen), noise * noise, has_loops, repeats_in(flows.pairs, flows.levels)},
      flows.places);
  for (Belief& total : totals) {
    const double by_weighting = flows.pairs.weight_variance;
    total.variance += by_weighting * total.mean * (4 + 0.02 * total.mean);
  }
  return estimate_timing(
      totals, pairs,
      flows.ends ? estimate_table(*flows.ends, flows.levels, neighbours_of_ends(flows.places))
                 : std::vector<EstimatedCell>(),
      places);
}

}  // namespace

void check_flows_size(std::size_t places, std::size_t slots) {
  if (1.0 * places * places * slots > kMostPrivateCells) {
    throw UsageError(formatted(
        "a private table may have {} cells, and this one has a flow between each two of {} in {}; "
        "use fewer or larger places, a longer --slot or a shorter period",
        with_commas(kMostPrivateCells), counted(places, "place", "places"),
        counted(slots, "slot", "slots")));
  }
}

PrivateFlows private_flows(const Moves& moves, const Timeline& timeline, Meter& meter) {
  check_flows_size(moves.places.size(), timeline.size());
  PrivateFlows flows{moves.places, timeline, flow_levels(timeline)};
  if (timeline.size() > 1) {
    measure_ends(moves, meter, flows);
  }
  measure_pairs(moves, meter, flows);
  // Whether the input is trips or traces follows from its header.
  flows.estimate = estimate_flows(flows, !moves.rule);
  return flows;
}

}  // namespace ashtrace
