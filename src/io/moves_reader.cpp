#include "ashtrace/io/moves_reader.hpp"

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/trip_reader.hpp"

namespace ashtrace {
namespace {

/// Empty for trips.
std::optional<StayRule> rule_for(const TraceSource& source, const StayOptions& stays) {
  const StayRule rule = StayRule::parse(stays.min_stay, stays.max_gap);
  if (!holds_trips(source)) {
    return rule;
  }
  if (stays.is_given()) {
    throw UsageError("--min-stay and --max-gap find the moves in traces, and these rows are trips");
  }
  return std::nullopt;
}

}  // namespace

MovesReading read_moves(const TraceSource& source, SlotLength length, const StayOptions& stays) {
  if (const auto rule = rule_for(source, stays)) {
    auto [records, summary] = read_traces(source);
    Moves moves = to_moves(records, length, *rule);
    if (moves.people.items.empty()) {
      throw InputError(
          "nobody moves from a stay at one place to a stay at another; check --user, or try a "
          "finer --grid, a shorter --min-stay or a longer --max-gap");
    }
    return {std::move(moves), std::move(summary)};
  }
  auto [trips, summary, partly_read] = read_trips(source);
  Moves moves = to_moves(trips, length);
  if (moves.people.items.empty()) {
    throw InputError("no trip has both a start and a destination");
  }
  if (const std::size_t broken = trips.rows.size() - moves.people.items.size(); broken > 0) {
    summary.notes.push_back(formatted("{} no start or no destination, and so is in no flow.",
                                      counted(broken, "trip has", "trips each have")));
  }
  return {std::move(moves), std::move(summary)};
}

MovesWithin read_moves_within(const TraceSource& source, const Domain& domain,
                              const StayOptions& stays) {
  if (const auto rule = rule_for(source, stays)) {
    const auto [records, user_column] = read_within(source, domain);
    return {to_moves(records, domain.timeline.length, *rule), user_column};
  }
  auto [trips, summary, partly_read] = read_trips(domain.confine(source));
  domain.adopt(trips.places, trips.clock);
  for (Trip& trip : trips.rows) {
    if (trip.start.time < domain.period.from || trip.start.time >= domain.period.to) {
      trip.start.time = kNoTime;
    }
  }
  MovesWithin within{to_moves(trips, domain.timeline.length)};
  within.moves.drop_unidentified();
  if (trips.has_riders) {
    within.user_column = summary.columns.at("user");
  }
  return within;
}

}  // namespace ashtrace
