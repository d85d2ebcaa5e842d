#include "ashtrace/server/history.hpp"

namespace ashtrace::server {

std::vector<const Submission*> History::sent_by(Id team, Kind kind) const {
  std::vector<const Submission*> found;
  for (const auto& sent : submissions) {
    if (sent->team == team && sent->kind == kind) {
      found.push_back(sent.get());
    }
  }
  return found;
}

std::vector<const Submission*> History::guesses(Id team, Id target, contest::Goal goal) const {
  std::vector<const Submission*> found = sent_by(team, Kind::kGuess);
  std::erase_if(found, [&](const Submission* guess) {
    return guess->target != target || guess->scores.at(0).goal != goal;
  });
  return found;
}

std::vector<const Submission*> History::standing_defences() const {
  std::vector<const Submission*> latest(teams.size());
  for (const auto& sent : submissions) {
    if (sent->kind == Kind::kDefence && !team(sent->team).is_removed) {
      latest[sent->team - 1] = sent.get();
    }
  }
  std::erase(latest, nullptr);
  return latest;
}

}  // namespace ashtrace::server
