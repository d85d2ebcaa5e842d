#include "ashtrace/audit/verdict_report.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"

namespace ashtrace::release_check {
namespace {

struct StatusWords {
  const char* key;
  const char* text;
};

StatusWords words_for(Status status) {
  constexpr std::array<StatusWords, 4> kWords{{{"met", "Met"},
                                               {"broken", "Broken"},
                                               {"not_checked", "Not checked"},
                                               {"accepted", "Accepted"}}};
  return kWords[static_cast<std::size_t>(status)];
}

std::string date_text(Seconds time) { return format_local_time(time).substr(0, 10); }

std::string contents(const Evidence& evidence) {
  switch (evidence.kind) {
    case ReleaseKind::kTraces:
      return counted(evidence.rows, "row", "rows") + " of people's times and places";
    case ReleaseKind::kTrips:
      return counted(evidence.rows, "trip", "trips") +
             (evidence.has_ids ? ", with riders' IDs" : ", with no riders' IDs");
    case ReleaseKind::kCounts:
      return counted(evidence.rows, "count", "counts") + " of people";
    case ReleaseKind::kFlows:
      return counted(evidence.rows, "count", "counts") + " of trips between places";
  }
  return "";
}

std::string headline(const Verdict& verdict) {
  const auto count = [&](Status status) {
    return std::ranges::count(verdict.lines, status, &Line::status);
  };
  if (verdict.passes()) {
    return count(Status::kAccepted) == 0
               ? "The file meets every limit of the policy."
               : "The file meets every limit, with exceptions that the policy accepts.";
  }
  std::vector<std::string> faults;
  if (count(Status::kBroken) > 0) {
    faults.push_back(counted(count(Status::kBroken), "limit is", "limits are") + " broken");
  }
  if (count(Status::kNotChecked) > 0) {
    faults.push_back(counted(count(Status::kNotChecked), "check", "checks") + " could not be made");
  }
  return formatted("Do not release this file: {}.", join_words(faults, "and"));
}

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace

Json annex_json(const Report& report) {
  const auto& [verdict, evidence, policy, policy_sha256, now] = report;
  Json lines = Json::array();
  for (const Line& line : verdict.lines) {
    const std::optional<Interval>& value = line.figure.value;
    lines.push_back({{"name", line.name},
                     {"status", words_for(line.status).key},
                     {"limit", or_null(line.limit)},
                     {"estimate", value ? Json(value->estimate) : Json()},
                     {"low", value ? Json(value->low) : Json()},
                     {"high", value ? Json(value->high) : Json()},
                     {"note", line.figure.note},
                     {"words",
                      {{"question", line.question},
                       {"limit", line.limit_text},
                       {"result", line.result_text},
                       {"status", words_for(line.status).text}}}});
  }
  return {{"pass", verdict.passes()},
          {"headline", headline(verdict)},
          {"kind", name_of(evidence.kind)},
          {"rows", evidence.rows},
          {"contents", contents(evidence)},
          {"sha256", or_null(evidence.sha256)},
          {"title", policy.title},
          {"audience", policy.audience},
          {"policy_sha256", policy_sha256},
          {"checked_on", date_text(now)},
          {"review_by", date_text(policy.review_by)},
          {"version", ASHTRACE_VERSION},
          {"checks", std::move(lines)},
          {"not_tested", verdict.not_tested}};
}

Json verdict_json(const Report& report) {
  Json json = annex_json(report);
  for (std::size_t i = 0; i < report.verdict.lines.size(); ++i) {
    json["checks"][i].erase("words");
    json["checks"][i]["detail"] = report.verdict.lines[i].figure.detail;
  }
  const Evidence& evidence = report.evidence;
  json["columns_not_assessed"] = evidence.columns_not_assessed;
  json["rows_left_out"] = evidence.rows_left_out;
  json["hashed_ids"] = evidence.hashed_ids ? Json{{"algorithm", evidence.hashed_ids->algorithm},
                                                  {"undone", evidence.hashed_ids->undone}}
                                           : Json();
  json["plain_ids"] = evidence.plain_ids;
  json["notes"] = evidence.notes;
  return json;
}

std::string verdict_text(const Report& report) {
  std::string text = formatted("Read {}.\n", contents(report.evidence));
  for (const std::string& note : report.evidence.notes) {
    text += note + '\n';
  }
  for (const Line& line : report.verdict.lines) {
    text += formatted("  {:<12} {:<15} {}", words_for(line.status).text,
                      line.name == "ids"                              ? "hashed IDs"
                      : line.name == "columns" || line.name == "rows" ? "other " + line.name
                                                                      : line.name,
                      line.result_text);
    text += line.limit ? formatted(" (limit: {})\n", line.limit_text) : "\n";
    for (const std::string& more : {line.figure.note, line.figure.detail}) {
      text += more.empty() ? "" : formatted("{:15}{}\n", "", more);
    }
  }
  return text +
         formatted("{}. {}\n", report.verdict.passes() ? "PASS" : "FAIL", headline(report.verdict));
}

}  // namespace ashtrace::release_check
