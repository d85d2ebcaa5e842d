#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/contest/engine.hpp"
#include "ashtrace/model/clock.hpp"

namespace ashtrace::server {

/// Teams and submissions are each numbered from 1, in order of arrival.
using Id = std::int64_t;

/// A contest only ever moves forward through these. Their numbers are stored.
enum class Phase {
  /// In continuous play, guesses are taken too.
  kDefend = 0,
  kAttack = 1,
  kClosed = 2,
};

struct Team {
  Id id = 0;
  std::string name;
  std::string token_hash;
  /// By the organiser. Nothing that it did counts.
  bool is_removed = false;
};

/// Their numbers are stored.
enum class Kind {
  kDefence = 0,
  kGuess = 1,
  /// A program that failed on the unseen data.
  kUnseenFailure = 2,
};

struct Submission {
  Id id = 0;
  Id team = 0;
  Kind kind = Kind::kDefence;
  Seconds time = 0;
  /// Of the upload, by which a retry is known.
  std::string digest;
  /// The defence at which a guess is aimed.
  Id target = 0;
  contest::Utility utility;
  /// A guess's one, or those of the built-in attacks on a defence.
  std::vector<contest::AttackScore> scores;
};

struct State {
  Phase phase = Phase::kDefend;
  /// The last submission that the board shows, if it is frozen.
  std::optional<Id> frozen_after;
  /// The scheduled freeze that has been carried out, so that it stays undone once lifted.
  Seconds freeze_done = 0;
};

/// All that has happened, but for the files.
struct History {
  State state;
  std::vector<Team> teams;
  std::vector<std::shared_ptr<const Submission>> submissions;

  const Team& team(Id id) const { return teams.at(id - 1); }
  const Submission& submission(Id id) const { return *submissions.at(id - 1); }
  Id last_submission() const { return std::ssize(submissions); }
  Id last_shown() const { return state.frozen_after.value_or(last_submission()); }

  /// Oldest first.
  std::vector<const Submission*> sent_by(Id team, Kind kind) const;
  std::vector<const Submission*> guesses(Id team, Id target, contest::Goal goal) const;

  /// The latest defence of each team that is still in.
  std::vector<const Submission*> standing_defences() const;
};

}  // namespace ashtrace::server
