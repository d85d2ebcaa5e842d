#include "ashtrace/server/standings.hpp"

#include <algorithm>
#include <span>
#include <tuple>

namespace ashtrace::server {
namespace {

/// Sums that differ only by rounding are a tie.
bool is_above(double score, double other) { return score > other + 1e-12; }

}  // namespace

void Best::add(const contest::AttackScore& scored) {
  std::optional<double>& best = scored.goal == contest::Goal::kIdentity ? identity : attribute;
  best = std::max(best.value_or(0), scored.score.success);
}

std::vector<Standing> standings(const History& history, Id last, const Settings& settings) {
  std::vector<Standing> all;
  all.reserve(history.teams.size());
  for (const Team& team : history.teams) {
    all.push_back({.team = &team});
  }
  std::vector<std::map<Id, Best>> against_rivals(all.size());
  for (const auto& sent : std::span(history.submissions).first(last)) {
    if (history.team(sent->team).is_removed || sent->kind == Kind::kUnseenFailure) {
      continue;
    }
    const bool is_guess = sent->kind == Kind::kGuess;
    const Submission& defence = is_guess ? history.submission(sent->target) : *sent;
    Standing& defender = all[defence.team - 1];
    if (!is_guess) {
      defender = {.team = defender.team, .defence = &defence};
    }
    for (const contest::AttackScore& scored : sent->scores) {
      if (defender.defence == &defence) {
        defender.by_attacker[is_guess ? sent->team : kBuiltIn].add(scored);
        defender.worst.add(scored);
      }
      if (is_guess && !defender.team->is_removed) {
        against_rivals[sent->team - 1][defence.team].add(scored);
      }
    }
  }

  std::erase_if(all, [](const Standing& standing) { return standing.team->is_removed; });
  for (Standing& standing : all) {
    if (standing.defence) {
      standing.safety = contest::safety(standing.worst.identity.value_or(0),
                                        standing.worst.attribute.value_or(0));
      standing.total = contest::total(settings.description(), settings.utility_floor,
                                      standing.defence->utility.value, standing.safety);
    }
    for (const auto& [rival, best] : against_rivals[standing.team->id - 1]) {
      standing.identity_points += best.identity.value_or(0);
      standing.attribute_points += best.attribute.value_or(0);
    }
  }
  for (Standing& standing : all) {
    const bool has_attacked = !against_rivals[standing.team->id - 1].empty();
    standing.rank = standing.defence ? 1 : 0;
    standing.attack_rank = has_attacked ? 1 : 0;
    for (const Standing& other : all) {
      standing.rank += standing.defence && is_above(other.total, standing.total);
      standing.attack_rank +=
          has_attacked && is_above(other.attack_points(), standing.attack_points());
    }
  }
  std::ranges::sort(all, {}, [](const Standing& standing) {
    return std::tuple(standing.rank == 0, standing.rank, standing.team->id);
  });
  return all;
}

}  // namespace ashtrace::server
