#include "ashtrace/report/flows_json.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/report/input_json.hpp"

namespace ashtrace {
namespace {

std::string describe_span(Seconds span) {
  return span % kMinute != 0 || span == 0 ? formatted("{}s", span)
         : span % kHour != 0              ? formatted("{}min", span / kMinute)
                                          : formatted("{}h", span / kHour);
}

}  // namespace

Json moves_json(const std::optional<StayRule>& rule) {
  if (!rule) {
    return {{"from", "trips"}};
  }
  return {
      {"from", "traces"}, {"min_stay_seconds", rule->min_stay}, {"max_gap_seconds", rule->max_gap}};
}

std::string moves_text(const std::optional<StayRule>& rule) {
  if (!rule) {
    return "Each trip is a move, in the slot in which it began.\n";
  }
  return formatted(
      "A move leads from a stay of {} or more to the next, within {}, and is in the slot of the "
      "last row before it.\n",
      describe_span(rule->min_stay), describe_span(rule->max_gap));
}

Json input_json(const MovesReading& reading) {
  const Moves& moves = reading.moves;
  Json json = input_json(reading.summary,
                         Traces{.places = {moves.places.frame}, .timeline = moves.timeline});
  json.erase("points");
  json["people"] = moves.people.size();
  json["places"] = moves.places.size();
  return json;
}

std::string input_text(const MovesReading& reading) {
  const auto& [moves, summary] = reading;
  return formatted(
             "Read {} {}: {} among {} ({}), in slots of {} ({}).\n",
             counted(summary.rows_used, "row", "rows"),
             moves.has_ids ? "of " + counted(moves.identified, "person", "people") : "with no IDs",
             counted(moves.people.items.size(), "move", "moves"),
             counted(moves.places.size(), "place", "places"),
             summary.grid ? "grid " + summary.grid->name() : "as named",
             moves.timeline.length.name(), moves.timeline.clock.name()) +
         caveats_text(summary) + moves_text(moves.rule);
}

}  // namespace ashtrace
