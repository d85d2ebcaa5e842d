#pragma once

#include <mutex>
#include <optional>
#include <semaphore>
#include <string>

#include "ashtrace/server/folder.hpp"
#include "ashtrace/server/sandbox.hpp"
#include "ashtrace/server/store.hpp"

namespace ashtrace::server {

struct Admission {
  Id team = 0;
  /// Shown this once; only its hash is kept.
  std::string token;
};

struct Receipt {
  Id submission = 0;
  /// The same file had been accepted before, and is not counted again.
  bool is_repeat = false;
};

/// Decides what is allowed when, and judges submissions. One is stored, with its scores, in a
/// single step at the very end, so whatever goes wrong before uses no quota.
///
/// A no is thrown as Refusal, or as contest::Refusal for a file that breaks the rules; any other
/// exception is the judge's own failure. Safe on any thread, given one submission of a team at a
/// time.
class Referee {
 public:
  /// Throws if programs are to be run and the sandbox can't be set up.
  Referee(const Folder& folder, const Settings& settings, Store& store);

  void advance(Phase phase);
  void set_frozen(bool is_frozen);

  /// The organiser may add a team after the defences have closed.
  Admission join(const std::string& name, bool is_by_organiser);
  Admission renew_token(Id team);
  void remove_team(Id team);

  /// `upload` is the defended data, or the program that makes it.
  Receipt defend(Id team, const std::string& upload);
  Receipt guess(Id team, Id target, contest::Goal goal, const std::string& upload);

  /// Whether releases can be fetched, and attacked until the close.
  bool are_releases_out(const History& history) const;

  /// Throws Refusal unless `id` is a defence that is published now.
  const Submission& published(const History& history, Id id) const;

 private:
  using Seats = std::counting_semaphore<>;

  std::unique_ptr<const contest::Judge> judge_of(Id dataset);
  contest::Utility measure(const contest::Judge& judge, const contest::File& defended) const;
  ProgramRun run(const std::string& program, Id dataset);
  contest::File run_on_unseen_data(Submission attempt, const std::string& upload);
  Team known_team(Id team) const;

  const Settings& settings_;
  Store& store_;
  std::optional<Sandbox> sandbox_;
  std::mutex teams_mutex_;
  /// Guesses are quick, and don't wait behind defences. Programs run one at a time, so that each
  /// has the same machine.
  Seats defence_seats_;
  Seats guess_seats_;
  Seats program_seat_{1};
};

Seconds now();

/// The phase that the clock alone would give.
Phase scheduled_phase(const Schedule& schedule);

/// Makes the changes whose time has come.
void follow_schedule(Store& store, const Schedule& schedule);

}  // namespace ashtrace::server
