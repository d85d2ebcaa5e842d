#include "ashtrace/server/results.hpp"

#include <limits>

#include "ashtrace/server/standings.hpp"

namespace ashtrace::server {
namespace {

constexpr double kBlank = std::numeric_limits<double>::quiet_NaN();

/// The texts' columns, then the numbers'.
class Table {
 public:
  Table(const Texts& text_names, const Texts& number_names) {
    for (const std::string& name : text_names) {
      columns_.push_back({name, Texts()});
    }
    for (const std::string& name : number_names) {
      columns_.push_back({name, Numbers()});
    }
  }

  void add_row(const Texts& texts, const Numbers& numbers) {
    auto column = columns_.begin();
    for (const std::string& text : texts) {
      std::get<Texts>(column++->values).push_back(text);
    }
    for (const double number : numbers) {
      std::get<Numbers>(column++->values).push_back(number);
    }
  }

  const std::vector<Column>& columns() const { return columns_; }

 private:
  std::vector<Column> columns_;
};

}  // namespace

std::vector<Column> results_table(const History& history, const Settings& settings) {
  Table table({"team"}, {"rank", "total", "utility", "safety", "identity", "attribute",
                         "attack_rank", "attack_points", "defence"});
  for (const Standing& standing : standings(history, history.last_submission(), settings)) {
    const Submission* defence = standing.defence;
    const auto if_defended = [&](double value) { return defence ? value : kBlank; };
    table.add_row(
        {standing.team->name},
        {if_defended(standing.rank), if_defended(standing.total),
         defence ? defence->utility.value : kBlank, if_defended(standing.safety),
         standing.worst.identity.value_or(kBlank), standing.worst.attribute.value_or(kBlank),
         standing.attack_rank > 0 ? standing.attack_rank : kBlank, standing.attack_points(),
         defence ? static_cast<double>(defence->id) : kBlank});
  }
  return table.columns();
}

std::vector<Column> scores_table(const History& history) {
  Table table({"time", "defender", "attacker", "built_in", "goal"},
              {"defence", "utility", "success", "rate", "baseline"});
  for (const auto& sent : history.submissions) {
    const bool is_guess = sent->kind == Kind::kGuess;
    const Submission& defence = is_guess ? history.submission(sent->target) : *sent;
    const Team& sender = history.team(sent->team);
    const Team& defender = history.team(defence.team);
    if (sender.is_removed || defender.is_removed) {
      continue;
    }
    for (const auto& [attack, goal, score] : sent->scores) {
      table.add_row({format_local_time(sent->time) + 'Z', defender.name,
                     is_guess ? sender.name : "", attack, std::string(contest::goal_name(goal))},
                    {static_cast<double>(defence.id), defence.utility.value, score.success,
                     score.rate, score.baseline});
    }
  }
  return table.columns();
}

}  // namespace ashtrace::server
