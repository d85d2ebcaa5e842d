#include "ashtrace/server/views.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/report/page.hpp"
#include "ashtrace/server/standings.hpp"

namespace ashtrace::server {
namespace {

template <typename Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json measures_json(const std::vector<contest::Measure>& measures) {
  Json json = Json::object();
  for (const auto& [name, value] : measures) {
    json[name] = value;
  }
  return json;
}

Json score_json(const contest::Score& score) {
  return {{"success", score.success},
          {"rate", score.rate},
          {"baseline", score.baseline},
          {"measures", measures_json(score.measures)}};
}

Json best_json(const Best& best) {
  return {{"identity", or_null(best.identity)}, {"attribute", or_null(best.attribute)}};
}

/// The success of a guess that ignores the release.
Json baseline_json(const Submission& defence) {
  Best blind = {.attribute = 0};
  for (const contest::AttackScore& scored : defence.scores) {
    if (scored.goal == contest::Goal::kIdentity) {
      blind.identity = scored.score.baseline;
    }
  }
  return best_json(blind);
}

Json defence_json(const Standing& standing) {
  Json attackers = Json::object();
  for (const auto& [attacker, best] : standing.by_attacker) {
    attackers[attacker == kBuiltIn ? "built_in" : std::to_string(attacker)] = best_json(best);
  }
  return {{"id", standing.defence->id},
          {"rank", standing.rank},
          {"total", standing.total},
          {"utility", standing.defence->utility.value},
          {"safety", standing.safety},
          {"worst", best_json(standing.worst)},
          {"baseline", baseline_json(*standing.defence)},
          {"attackers", attackers}};
}

Json attack_json(const Standing& standing) {
  return {{"rank", standing.attack_rank},
          {"points", standing.attack_points()},
          {"identity", standing.identity_points},
          {"attribute", standing.attribute_points}};
}

Json sources_json(const History& history, const Settings& settings) {
  Json sources = Json::array();
  if (settings.open_source && history.state.phase == Phase::kClosed) {
    for (const Submission* defence : history.standing_defences()) {
      sources.push_back({{"id", defence->id}, {"name", history.team(defence->team).name}});
    }
  }
  return sources;
}

int left(int quota, std::size_t used) { return std::max(0, quota - static_cast<int>(used)); }

}  // namespace

std::string phase_name(Phase phase, const Settings& settings) {
  if (phase == Phase::kDefend) {
    return settings.is_continuous ? "open" : "defend";
  }
  return phase == Phase::kAttack ? "attack" : "closed";
}

Json board_json(const History& history, Id last, const Settings& settings) {
  Json teams = Json::array();
  for (const Standing& standing : standings(history, last, settings)) {
    teams.push_back({{"id", standing.team->id},
                     {"name", standing.team->name},
                     {"defence", standing.defence ? defence_json(standing) : Json()},
                     {"attack", standing.attack_rank > 0 ? attack_json(standing) : Json()}});
  }
  return {{"title", settings.title},
          {"rules", settings.description().name},
          {"open_source", settings.open_source},
          {"utility_floor", settings.utility_floor},
          {"utility_weight", settings.description().utility_weight},
          {"upload_bytes", settings.upload_bytes()},
          {"schedule",
           {{"attack", or_null(settings.schedule.attack)},
            {"freeze", or_null(settings.schedule.freeze)},
            {"close", or_null(settings.schedule.close)}}},
          {"phase", phase_name(history.state.phase, settings)},
          {"frozen", history.state.frozen_after.has_value()},
          {"teams", teams},
          {"sources", sources_json(history, settings)}};
}

Json submission_json(const History& history, const Submission& submission) {
  Json json = {{"id", submission.id}, {"time", submission.time}};
  if (submission.kind == Kind::kUnseenFailure) {
    json["kind"] = "unseen_failure";
  } else if (submission.kind == Kind::kGuess) {
    const contest::AttackScore& scored = submission.scores.at(0);
    json["kind"] = contest::goal_name(scored.goal);
    json["release"] = submission.target;
    json["defender"] = history.team(history.submission(submission.target).team).name;
    json["score"] = submission.id <= history.last_shown() ? score_json(scored.score) : Json();
  } else {
    json["kind"] = "defence";
    json["utility"] = submission.utility.value;
    json["measures"] = measures_json(submission.utility.measures);
    json["safety"] = contest::safety(submission.scores);
    for (const auto& [attack, goal, score] : submission.scores) {
      json["attacks"].push_back(
          {{"attack", attack}, {"goal", contest::goal_name(goal)}, {"score", score_json(score)}});
    }
  }
  return json;
}

Json releases_json(const History& history, Id team, const Settings& settings) {
  std::map<std::pair<Id, contest::Goal>, std::size_t> used;
  for (const Submission* guess : history.sent_by(team, Kind::kGuess)) {
    ++used[{guess->target, guess->scores.at(0).goal}];
  }
  Json releases = Json::array();
  for (const Submission* defence : history.standing_defences()) {
    if (defence->team == team) {
      continue;
    }
    Json guesses_left;
    for (const contest::Goal goal : kGoals) {
      guesses_left[contest::goal_name(goal)] =
          left(settings.quotas.guesses, used[{defence->id, goal}]);
    }
    releases.push_back({{"id", defence->id},
                        {"team", defence->team},
                        {"name", history.team(defence->team).name},
                        {"guesses_left", guesses_left}});
  }
  return releases;
}

Json team_json(const History& history, Id team, const Settings& settings) {
  Json submissions = Json::array();
  for (const auto& sent : history.submissions) {
    if (sent->team == team) {
      submissions.push_back(submission_json(history, *sent));
    }
  }
  return {{"role", "team"},
          {"id", team},
          {"name", history.team(team).name},
          {"defences_left",
           left(settings.quotas.defences, history.sent_by(team, Kind::kDefence).size())},
          {"unseen_failures_left", left(settings.quotas.unseen_failures,
                                        history.sent_by(team, Kind::kUnseenFailure).size())},
          {"submissions", submissions}};
}

std::string contest_page(const Settings& settings, const Json& board) {
  return render_page("contest", {{"title", settings.title},
                                 {"rules", settings.description().title},
                                 {"live", board.is_null()},
                                 {"board", board}});
}

}  // namespace ashtrace::server
