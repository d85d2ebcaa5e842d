#include "ashtrace/audit/audit_json.hpp"

#include <functional>
#include <nlohmann/json.hpp>

#include "ashtrace/audit/findings.hpp"
#include "ashtrace/audit/release_command.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/link_json.hpp"
#include "ashtrace/report/membership_json.hpp"
#include "ashtrace/report/risk_json.hpp"
#include "ashtrace/report/score_json.hpp"
#include "ashtrace/report/unicity_json.hpp"

namespace ashtrace {
namespace {

template <typename Items, typename Convert>
Json list_json(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

/// Null for an empty optional or pointer.
template <typename Maybe, typename Convert>
Json maybe_json(const Maybe& maybe, const Convert& convert) {
  return maybe ? Json(convert(*maybe)) : Json();
}

Json brief_score_json(const Score& score) {
  const auto paired = static_cast<double>(score.people - score.unpaired_people);
  return {{"headline", score.headline()},
          {"of_all_people", score.headline() * paired / static_cast<double>(score.people)},
          {"accuracy", score.accuracy},
          {"away_accuracy", score.away_accuracy},
          {"floor", score.floor_accuracy},
          {"top_k_uniqueness", score.top_k_uniqueness}};
}

Json sweeps_json(const RecoverySweeps& sweeps) {
  const auto entry = [](const RecoveryAt& at) {
    Json json{{"setting", at.setting}};
    json.update(brief_score_json(at.score));
    return json;
  };
  return {{"cells", list_json(sweeps.cells, entry)},
          {"slots", list_json(sweeps.slots, entry)},
          {"people", list_json(sweeps.people, entry)},
          {"days", maybe_json(sweeps.period, std::mem_fn(&DayRun::days))}};
}

Json recovery_json(const RecoveryAudit& recovery, const std::optional<RecoverySweeps>& sweeps) {
  Json json = score_json(recovery.best, recovery.control);
  json.update({{"method", "best"},
               {"headline", recovery.headline()},
               {"attacked", recovery.exact_counts ? "table" : "exact counts"},
               {"resolution", recovery.resolution},
               {"days", maybe_json(recovery.period, std::mem_fn(&DayRun::days))},
               {"notes", recovery.notes},
               {"paper", score_json(recovery.paper, std::nullopt)},
               {"exact_counts", maybe_json(recovery.exact_counts, brief_score_json)},
               {"sweeps", maybe_json(sweeps, sweeps_json)}});
  return json;
}

Json linkability_json(const LinkAudit& link) {
  Json json = to_json(link.linking);
  json["cut"] = format_local_time(link.local_cut);
  json["sample"] = maybe_json(link.sample, std::identity{});
  return json;
}

Json trips_json(const TripAudit& trips) {
  const auto share = [&](const GroupSizes& sizes) { return trips.share_under_k(sizes); };
  const auto at = [&](const GroupsAt& groups) {
    const GroupSizes& sizes = groups.sizes;
    return Json{{"resolution", groups.resolution},
                {"share", share(sizes)},
                {"share_alone",
                 static_cast<double>(sizes.trips_under(2)) / static_cast<double>(sizes.trips)},
                {"trips", sizes.trips},
                {"trips_under_k", sizes.trips_under(trips.k)},
                {"groups", sizes.groups},
                {"smallest_group", sizes.smallest()}};
  };
  Json sweep = Json::array();
  for (std::size_t i = 0; i < trips.grids.size(); ++i) {
    sweep.push_back(
        {{"grid", trips.grids[i].name()}, {"shares", list_json(trips.sweep[i], share)}});
  }
  return {{"k", trips.k},
          {"unit", trips.has_riders ? "rider" : "trip"},
          {"own", at(trips.own)},
          {"audit", at(trips.audited)},
          {"slots", list_json(trips.slots, std::mem_fn(&SlotLength::name))},
          {"sweep", sweep}};
}

Json error_json(const CountError& error) {
  return {{"mean_absolute_error", error.mean_absolute},
          {"error_of_zeros", error.of_zeros},
          {"relative", error.relative()}};
}

Json count_trial_json(const CountTrial& trial) {
  return {{"family", trial.family},
          {"name", trial.defence.name()},
          {"options", trial.defence.options()},
          {"error", error_json(trial.error)},
          {"membership", to_json(trial.membership)},
          {"recovery", maybe_json(trial.recovery, brief_score_json)}};
}

Json trace_trial_json(const TraceTrial& trial) {
  const Interval& unicity = trial.unicity;
  return {
      {"family", trial.family},
      {"name", trial.name},
      {"options", trial.defence.arguments()},
      {"utility", to_json(trial.utility)},
      {"unicity", {{"estimate", unicity.estimate}, {"low", unicity.low}, {"high", unicity.high}}},
      {"linking", maybe_json(trial.linking, [](const auto& linking) { return to_json(linking); })}};
}

Json private_table_json(const PrivateTable& table) {
  return {{"resolution", table.resolution},
          {"epsilon", table.budget.epsilon},
          {"delta", table.budget.delta},
          {"error", error_json(table.error)}};
}

Json defences_json(const Audit& audit, const Subject& subject, const TraceSource& source) {
  const DefenceAudit& defences = *audit.defences;
  const auto counts = [&](const PrivateTable& table) {
    Json json = private_table_json(table);
    json["command"] = release_command(table, source, subject, audit.singling_out.map);
    return json;
  };
  const auto traces = [&](const TraceTrial& trial) {
    return Json{{"name", trial.name}, {"command", release_command(trial, source)}};
  };
  return {{"counts", list_json(defences.counts, count_trial_json)},
          {"traces", list_json(defences.traces, trace_trial_json)},
          {"private_tables", list_json(defences.private_tables, private_table_json)},
          {"most_useful_error", kMostUsefulError},
          {"most_trace_risk", kMostTraceRisk},
          {"recommended_counts", maybe_json(defences.recommended_table(), counts)},
          {"recommended_traces", maybe_json(defences.recommended_traces(), traces)},
          {"notes", defences.notes}};
}

Json finding_json(const Finding& finding) {
  return {{"topic", finding.topic},
          {"figure", finding.figure},
          {"headline", finding.headline},
          {"text", finding.text}};
}

Json cell_widths_json(const SweepAxes& axes) {
  Json widths = Json::object();
  for (const std::optional<Grid>& grid : axes.grids) {
    if (grid && !grid->is_exact()) {
      widths[grid->name()] = grid->width_m();
    }
  }
  return widths;
}

Json skipped_json(const Audit& audit) {
  Json skipped = Json::object();
  for (const auto& [key, why_not] : {std::pair{"linkability", audit.linkability.why_not},
                                     {"trip_groups", audit.trips.why_not},
                                     {"recovery", audit.recovery.why_not},
                                     {"membership", audit.membership.why_not}}) {
    if (!why_not.empty()) {
      skipped[key] = why_not;
    }
  }
  return skipped;
}

}  // namespace

Json audit_json(const Audit& audit, const Subject& subject, const Provenance& provenance) {
  const SinglingOut& singling_out = audit.singling_out;
  const Unicity* headline = headline_unicity(singling_out.own_unicity);
  const auto hash = [](const InputHash& input) {
    return Json{{"name", input.name}, {"sha256", maybe_json(input.sha256, std::identity{})}};
  };
  const auto left_out = [](const auto& entry) {
    return Json{{"rows", entry.second}, {"cause", describe_cause(entry.first)}};
  };
  return {
      {"confidential", true},
      {"version", ASHTRACE_VERSION},
      {"seed", subject.settings().seed},
      {"findings", list_json(list_findings(audit, subject), finding_json)},
      {"input", input_json(provenance.summary, subject.traces())},
      {"left_out", list_json(provenance.summary.left_out, left_out)},
      {"hashes", list_json(provenance.hashes, hash)},
      {"resolution", subject.resolution()},
      {"known", provenance.source.known},
      {"points", (headline != nullptr ? *headline : singling_out.own_unicity.front()).points},
      {"unicity", unicity_json(singling_out.unicity)},
      {"own_resolution", subject.own_resolution()},
      {"own_unicity", unicity_json(singling_out.own_unicity)},
      {"trip_groups", maybe_json(audit.trips.result, trips_json)},
      {"sweep", sweep_json(singling_out.sweep)},
      {"cell_widths_m", cell_widths_json(singling_out.sweep.axes)},
      {"population", population_json(singling_out.population)},
      {"risk", list_json(singling_out.risks, risk_json)},
      {"exposure", exposure_json(singling_out.exposure)},
      {"map", exposure_json(singling_out.map)["places"]},
      {"linkability", maybe_json(audit.linkability.result, linkability_json)},
      {"recovery", audit.recovery.result
                       ? recovery_json(*audit.recovery.result, audit.recovery_sweeps)
                       : Json()},
      {"membership", audit.membership.result ? to_json(*audit.membership.result) : Json()},
      {"defences", audit.defences ? defences_json(audit, subject, provenance.source) : Json()},
      {"skipped", skipped_json(audit)},
      {"sampling", list_sampling(audit, subject)},
  };
}

}  // namespace ashtrace
