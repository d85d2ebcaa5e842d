#include "ashtrace/commands/risk.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/io/targets_reader.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/risk_json.hpp"

namespace ashtrace {
namespace {

std::vector<Column> risk_columns(const Records& records, const Risks& risks) {
  Texts users;
  Numbers highs;
  Numbers lows;
  Integers exact;
  for (const PersonRisk& person : risks.people) {
    users.push_back(records.people[person.person]);
    highs.push_back(person.risk());
    lows.push_back(person.risk_low());
    exact.push_back(person.is_exact() ? 1 : 0);
  }
  return {{"user", users}, {"risk", highs}, {"risk_low", lows}, {"exact", exact}};
}

void add_give_aways(const Records& records, const Risks& risks, std::vector<Column>& columns) {
  const bool has_slots = risks.timeline.size() > 0 && !risks.timeline.length.is_none();
  Integers sizes;
  Texts lists;
  for (std::size_t i = 0; i < risks.give_aways.size(); ++i) {
    std::string& list = lists.emplace_back();
    for (const KnownItem& item : risks.give_aways[i]) {
      list += (list.empty() ? "" : "; ") + records.places.name(item.place) +
              (has_slots ? " at " + risks.timeline.label(item.slot) : "");
    }
    sizes.push_back(risks.give_aways[i].size());
  }
  columns.push_back({"give_away_points", sizes});
  columns.push_back({"give_away", lists});
}

std::string risk_text(const RiskSummary& summary, const std::string& output) {
  std::string text = formatted(
      "At worst, the {} attack with {} singles out {} of {} ({}); the mean risk is {:.3f}.\n",
      attack_name(summary.attack), counted(summary.points, "known item", "known items"),
      with_commas(summary.singled_out), counted(summary.people, "person", "people"),
      percent(static_cast<double>(summary.singled_out) / summary.people), summary.mean_risk);
  if (summary.not_exact > 0) {
    text +=
        formatted("For {}, the risk is an upper bound; a larger --work-limit would narrow it.\n",
                  counted(summary.not_exact, "person", "people"));
  }
  return text + formatted("Wrote each person's risk to {}.\n", output);
}

}  // namespace

Outcome run_risk(const RiskCommandOptions& options) {
  RiskOptions risk = options.risk;
  risk.attack = parse_attack(options.attack);
  risk.slot = SlotLength::parse(options.slot);
  risk.check();
  if (options.traces.amount) {
    throw UsageError("no attack of risk knows amounts; unicity --amount measures what they add");
  }
  std::vector<std::string> inputs = options.traces.inputs();
  std::ranges::copy_if(options.targets, std::back_inserter(inputs), is_targets_file);
  check_output(options.output, inputs);
  const std::vector<std::string> targets = read_targets(options.targets, options.traces);

  // A sequence takes the rows' own times, and no slots.
  const auto slot = risk.attack == Attack::kLocationSequence ? std::nullopt
                    : risk.attack == Attack::kLocationTime   ? std::optional(risk.slot)
                                                             : SlotLength::parse("none");
  TraceSource source = options.traces;
  source.needs_times = !slot || !slot->is_none();
  const auto [records, summary] = read_traces(source);
  if (!options.targets.empty()) {
    risk.targets = find_targets(records, targets);
  }

  const Risks risks = assess_risk(records, risk);
  std::vector<Column> columns = risk_columns(records, risks);
  if (risk.finds_give_aways) {
    add_give_aways(records, risks, columns);
  }
  write_table(options.output, columns, Access::kOwnerOnly);

  const RiskSummary overall = summarise_risks(risks, risk);
  Json json = risk_json(overall);
  json["tolerance"] = risk.tolerance;
  json["work_limit"] = risk.work_limit;
  json["output"] = options.output;
  json["input"] = input_json(summary, records, slot);
  return {input_text(summary, records, slot) + risk_text(overall, options.output), to_text(json)};
}

}  // namespace ashtrace
