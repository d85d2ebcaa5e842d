#include "ashtrace/commands/contest_rank.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/rules/pws2019/ranking.hpp"
#include "ashtrace/contest/separators.hpp"
#include "ashtrace/contest/sheet.hpp"
#include "ashtrace/io/text_file.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {
namespace {

contest::pws2019::RoundSheets read_round(const std::string& folder, std::string_view round) {
  const std::size_t colon = round.rfind(':');
  const double weight =
      colon == std::string_view::npos ? 1 : contest::to_number(round.substr(colon + 1)).value_or(0);
  if (weight <= 0) {
    throw UsageError(
        formatted("--rounds takes NAME:WEIGHT, with a weight above 0, not '{}'", round));
  }
  const auto read = [&](std::string_view sheet) {
    const std::string path = formatted("{}/{}_{}.csv", folder, round.substr(0, colon), sheet);
    return contest::with_commas_between({path, read_text_file(path, contest::kMaxFileBytes)});
  };
  return {weight, read("utility"), read("id"), read("trace")};
}

}  // namespace

Outcome run_contest_rank(const ContestRankOptions& options) {
  std::vector<contest::pws2019::RoundSheets> rounds;
  rounds.reserve(options.rounds.size());
  for (const std::string& round : options.rounds) {
    rounds.push_back(read_round(options.folder, round));
  }
  Json json = {{"teams", Json::array()}, {"sample_attacks", Json::array()}};
  std::string text =
      "             privacy kept                  privacy left to others\n"
      "team         identity    trace    total    identity    trace\n";
  for (const auto& standing : contest::pws2019::rank(rounds)) {
    Json entry = {{"name", standing.name},
                  {"identity_left", standing.identity_left},
                  {"trace_left", standing.trace_left}};
    if (standing.is_team) {
      entry["identity_privacy"] = standing.identity_privacy;
      entry["trace_privacy"] = standing.trace_privacy;
      entry["total"] = standing.total();
      entry["awards"] = standing.awards;
      text += formatted("{:<12} {:8.4f} {:8.4f} {:8.4f}    {:8.3f} {:8.3f}{}{}\n", standing.name,
                        standing.identity_privacy, standing.trace_privacy, standing.total(),
                        standing.identity_left, standing.trace_left,
                        standing.awards.empty() ? "" : "  ", join_words(standing.awards, "and"));
    }
    json[standing.is_team ? "teams" : "sample_attacks"].push_back(std::move(entry));
  }
  return {text, to_text(json)};
}

}  // namespace ashtrace
