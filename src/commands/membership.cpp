#include "ashtrace/commands/membership.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/protect/flow_membership.hpp"
#include "ashtrace/report/flows_json.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/membership_json.hpp"

namespace ashtrace {
namespace {

CountDefence defence_of(const MembershipCommandOptions& options) {
  CountDefence defence = CountDefence::hiding(options.hide_below, options.round_to);
  if (options.epsilon.has_value() != options.delta.has_value()) {
    throw UsageError("--epsilon and --delta go together, as in --epsilon 1 --delta 1e-6");
  }
  if (options.epsilon) {
    defence.budget = {*options.epsilon, *options.delta};
  }
  defence.check();
  return defence;
}

std::string describe(std::string_view adversary, const MembershipScore& score) {
  const Interval& found = score.true_positive_rate;
  return formatted("  {:<30} AUC {:.2f} ({:.2f} to {:.2f}); finds {} of members ({} to {})\n",
                   adversary, score.auc.estimate, score.auc.low, score.auc.high,
                   percent(found.estimate), percent(found.low), percent(found.high));
}

/// The game as it was played on one kind of table.
struct Played {
  /// "counts" or "flows".
  std::string table;
  Membership result;
  CountError error;
  bool are_targets_trips;
  Json input;
  std::string input_text;
};

Played play_on_counts(const MembershipCommandOptions& options, const CountDefence& defence,
                      SlotLength length, Gaps gaps) {
  TraceSource source = options.traces;
  source.needs_times = !length.is_none();
  const auto [records, summary] = read_traces(source);
  const CountQuery query{records, length, gaps};
  const Membership result = membership(query, defence, options.game);
  RandomSource random = RandomSource::seeded(options.game.seed);
  const CountError error = defend_counts(query, defence, random).error;
  const Traces traces = to_traces(records, length);
  return {"counts",
          result,
          error,
          summary.are_people_trips(),
          input_json(summary, traces),
          input_text(summary, traces)};
}

Played play_on_flows(const MembershipCommandOptions& options, const CountDefence& defence,
                     SlotLength length) {
  const MovesReading reading = read_moves(options.traces, length, options.flows.stays);
  RandomSource random = RandomSource::seeded(options.game.seed);
  return {"flows",
          membership(reading.moves, defence, options.game),
          flow_error(reading.moves, defence, random),
          !reading.moves.has_ids,
          input_json(reading),
          input_text(reading)};
}

}  // namespace

Outcome run_membership(const MembershipCommandOptions& options) {
  const CountDefence defence = defence_of(options);
  const SlotLength length = SlotLength::parse(options.slot);
  const Gaps gaps = parse_gaps(options.gaps);
  options.flows.check(gaps);
  const Played played = options.flows.is_wanted ? play_on_flows(options, defence, length)
                                                : play_on_counts(options, defence, length, gaps);
  const std::string target = played.are_targets_trips ? "trip" : "person";
  Json json = to_json(played.result);
  json["table"] = played.table;
  json["target"] = target;
  json["defence"] = defence.name();
  json["mean_absolute_error"] = played.error.mean_absolute;
  json["error_of_zeros"] = played.error.of_zeros;
  json["input"] = played.input;
  return {
      played.input_text +
          formatted("Defence: {}. Mean absolute error: {:.2f}, where zeros would give {:.2f}.\n",
                    defence.name(), played.error.mean_absolute, played.error.of_zeros) +
          formatted("Is a {} in the {}? Tried on {}, with 1% false alarms, by one who\n", target,
                    played.table, counted(played.result.targets, "target", "targets")) +
          describe("knows everybody else:", played.result.informed) +
          describe("knows only the target's trace:", played.result.uninformed) +
          "An AUC of 0.5 is a coin's, and 1 is never wrong.\n" +
          (played.are_targets_trips
               ? "With no IDs, each target is one trip; a person with several is easier to find.\n"
               : ""),
      to_text(json)};
}

}  // namespace ashtrace
