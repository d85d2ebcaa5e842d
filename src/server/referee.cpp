#include "ashtrace/server/referee.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/separators.hpp"
#include "ashtrace/server/http.hpp"

namespace ashtrace::server {
namespace {

constexpr int kLongestName = 40;

/// Waits for one of a few places at the judge's table, or until the server stops.
class Seat {
 public:
  explicit Seat(std::counting_semaphore<>& seats) : seats_(seats) {
    while (!seats_.try_acquire_for(std::chrono::milliseconds(100))) {
      check_cancelled();
    }
  }
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;
  ~Seat() { seats_.release(); }

 private:
  std::counting_semaphore<>& seats_;
};

/// For work on the judge's own files, where a broken rule is no fault of the team's.
template <typename Work>
auto as_judge(const Work& work) {
  try {
    return work();
  } catch (const contest::Refusal& refusal) {
    throw std::runtime_error(refusal.what());
  }
}

bool is_due(std::optional<Seconds> time) { return time && *time <= now(); }

void check_name(const std::string& name, const History& history) {
  const auto letters = std::ranges::count_if(name, [](char byte) { return (byte & 0xc0) != 0x80; });
  if (letters > kLongestName || !is_plain_line(name)) {
    throw Refusal(Status::kInvalid,
                  formatted("a team's name is 1 to {} visible characters", kLongestName));
  }
  for (const Team& team : history.teams) {
    if (!team.is_removed && lower_case(team.name) == lower_case(name)) {
      throw Refusal(Status::kConflict,
                    "that name is taken; if it is yours, the organiser can give you a new token");
    }
  }
}

/// As the system can start it, whichever editor saved it.
std::string as_script(std::string_view upload) {
  if (upload.starts_with("\xef\xbb\xbf")) {
    upload.remove_prefix(3);
  }
  if (!upload.starts_with("#!") || upload.find('\0') != std::string_view::npos) {
    throw Refusal(Status::kInvalid,
                  "this contest takes a program: one text file whose first line names its "
                  "interpreter, as in #!/usr/bin/env python3");
  }
  std::string script;
  for (const char byte : upload) {
    if (byte == '\n' && script.ends_with('\r')) {
      script.pop_back();
    }
    script += byte;
  }
  return script;
}

[[noreturn]] void refuse_unseen() {
  throw Refusal(Status::kInvalid,
                "the program passed on the practice data and failed on the unseen data; the cause "
                "could give that data away, and so is not told");
}

void check_scores(const Submission& submission) {
  const auto is_share = [](double value) { return value > -1e-9 && value < 1 + 1e-9; };
  if (!is_share(submission.utility.value) ||
      !std::ranges::all_of(submission.scores,
                           [&](const auto& scored) { return is_share(scored.score.success); })) {
    throw std::runtime_error("a score is not between 0 and 1");
  }
}

}  // namespace

Seconds now() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

Phase scheduled_phase(const Schedule& schedule) {
  if (is_due(schedule.close)) {
    return Phase::kClosed;
  }
  return is_due(schedule.attack) ? Phase::kAttack : Phase::kDefend;
}

void follow_schedule(Store& store, const Schedule& schedule) {
  const State state = store.history()->state;
  if (is_due(schedule.freeze) && state.freeze_done != *schedule.freeze) {
    store.change_state([&](State& next, Id last) {
      next = {next.phase, next.frozen_after.value_or(last), *schedule.freeze};
    });
  }
  const Phase due = scheduled_phase(schedule);
  if (due > state.phase) {
    store.change_state([&](State& next, Id) { next.phase = std::max(next.phase, due); });
  }
}

Referee::Referee(const Folder& folder, const Settings& settings, Store& store)
    : settings_(settings),
      store_(store),
      defence_seats_(static_cast<std::ptrdiff_t>(thread_count())),
      guess_seats_(static_cast<std::ptrdiff_t>(thread_count())) {
  if (settings.open_source) {
    try {
      sandbox_.emplace(settings.sandbox, settings.upload_bytes(), folder.judge());
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(formatted(
          "this contest runs the teams' programs, and the sandbox can't be set up here: {}",
          error.what()));
    }
  }
}

void Referee::advance(Phase phase) {
  store_.change_state([&](State& state, Id) {
    if (phase < state.phase) {
      throw Refusal(Status::kConflict, "a contest can't go back to an earlier phase");
    }
    state.phase = phase;
  });
}

void Referee::set_frozen(bool is_frozen) {
  store_.change_state([&](State& state, Id last) {
    state.frozen_after =
        is_frozen ? std::optional(state.frozen_after.value_or(last)) : std::nullopt;
  });
}

Admission Referee::join(const std::string& name, bool is_by_organiser) {
  const std::scoped_lock lock(teams_mutex_);
  check_cancelled();
  const auto history = store_.history();
  if (history->state.phase > (is_by_organiser ? Phase::kAttack : Phase::kDefend)) {
    throw Refusal(Status::kConflict, "it is too late to join");
  }
  check_name(name, *history);
  // A removed team has seen its data set, so that is not handed on.
  const Id id = std::ssize(history->teams) + 1;
  if (std::ranges::count(history->teams, false, &Team::is_removed) >= settings_.teams ||
      (settings_.people == 0 && !store_.has_dataset(id))) {
    throw Refusal(Status::kConflict, "the contest is full");
  }
  if (!store_.has_dataset(id)) {
    store_.add_dataset(id, as_judge([&] { return simulate_dataset(settings_); }));
  }
  const std::string token = new_token();
  store_.put_team({id, name, sha256_base64(token)});
  return {id, token};
}

Team Referee::known_team(Id team) const {
  const auto history = store_.history();
  if (team < 1 || team > std::ssize(history->teams) || history->team(team).is_removed) {
    throw Refusal(Status::kNotFound, "there is no such team");
  }
  return history->team(team);
}

Admission Referee::renew_token(Id team) {
  const std::scoped_lock lock(teams_mutex_);
  Team renewed = known_team(team);
  const std::string token = new_token();
  renewed.token_hash = sha256_base64(token);
  store_.put_team(renewed);
  return {team, token};
}

void Referee::remove_team(Id team) {
  const std::scoped_lock lock(teams_mutex_);
  Team removed = known_team(team);
  removed.is_removed = true;
  store_.put_team(removed);
}

std::unique_ptr<const contest::Judge> Referee::judge_of(Id dataset) {
  return as_judge(
      [&] { return settings_.rules->load({store_.original(dataset), store_.knowledge(dataset)}); });
}

contest::Utility Referee::measure(const contest::Judge& judge,
                                  const contest::File& defended) const {
  contest::Utility utility = judge.utility(defended);
  if (utility.value < settings_.utility_floor) {
    contest::refuse(defended, 0, "utility-floor",
                    formatted("its utility is {}, and must be at least {}",
                              std::floor(utility.value * 1e6) / 1e6, settings_.utility_floor));
  }
  return utility;
}

ProgramRun Referee::run(const std::string& program, Id dataset) {
  contest::File original = store_.original(dataset);
  const Supervisor* supervisor = Supervisor::current();
  ProgramRun result = sandbox_->run(program, {{original.name, std::move(original.bytes)}},
                                    [&] { return supervisor && supervisor->is_cancelled(); });
  check_cancelled();
  return result;
}

contest::File Referee::run_on_unseen_data(Submission attempt, const std::string& upload) {
  const std::string program = as_script(upload);
  const auto failures = store_.history()->sent_by(attempt.team, Kind::kUnseenFailure);
  if (std::ranges::count(failures, attempt.digest, &Submission::digest) > 0) {
    refuse_unseen();
  }
  if (std::ssize(failures) >= settings_.quotas.unseen_failures) {
    throw Refusal(Status::kConflict, "too many of your programs have failed on the unseen data");
  }

  const Seat seat(program_seat_);
  ProgramRun practice = run(program, kPractice);
  if (!practice.fault.empty()) {
    throw Refusal(Status::kInvalid, formatted("on the practice data, the program {}\n{}",
                                              practice.fault, practice.log));
  }
  measure(*judge_of(kPractice), contest::with_commas_between({"the output for the practice data",
                                                              std::move(practice.output)}));

  ProgramRun unseen = run(program, attempt.team);
  try {
    if (unseen.fault.empty()) {
      contest::File defended = contest::with_commas_between(
          {"the output for the unseen data", std::move(unseen.output)});
      measure(*judge_of(attempt.team), defended);
      return defended;
    }
  } catch (const contest::Refusal&) {  // NOLINT(bugprone-empty-catch): its faults must not be told
  }
  attempt.kind = Kind::kUnseenFailure;
  store_.add_submission(std::move(attempt), {{Part::kUpload, upload}});
  refuse_unseen();
}

Receipt Referee::defend(Id team, const std::string& upload) {
  follow_schedule(store_, settings_.schedule);
  const auto history = store_.history();
  Submission defence = {.team = team, .time = now(), .digest = sha256_base64(upload)};
  const auto earlier = history->sent_by(team, Kind::kDefence);
  if (!earlier.empty() && earlier.back()->digest == defence.digest) {
    return {earlier.back()->id, true};
  }
  if (history->state.phase != Phase::kDefend) {
    throw Refusal(Status::kConflict, "the time for defences is over");
  }
  if (std::ssize(earlier) >= settings_.quotas.defences) {
    throw Refusal(Status::kConflict, formatted("you have used your quota of {}",
                                               counted(earlier.size(), "defence", "defences")));
  }

  const contest::File defended =
      sandbox_
          ? run_on_unseen_data(defence, upload)
          : contest::with_commas_between({settings_.description().submission.file_name, upload});
  const Seat seat(defence_seats_);
  const auto judge = judge_of(team);
  defence.utility = measure(*judge, defended);
  RandomSource random = RandomSource::secure();
  const contest::Publication publication =
      as_judge([&] { return judge->publish(defended, random); });
  defence.scores = as_judge([&] {
    return contest::run_built_in_attacks(*settings_.rules, *judge, publication,
                                         store_.knowledge(team), settings_.attacks);
  });
  check_scores(defence);
  return {store_.add_submission(std::move(defence), {{Part::kUpload, upload},
                                                     {Part::kRelease, publication.release.bytes},
                                                     {Part::kSecret, publication.secret.bytes}})};
}

bool Referee::are_releases_out(const History& history) const {
  return settings_.is_continuous || history.state.phase != Phase::kDefend;
}

const Submission& Referee::published(const History& history, Id id) const {
  if (!are_releases_out(history)) {
    throw Refusal(Status::kConflict, "releases are published when the attack phase begins");
  }
  for (const Submission* defence : history.standing_defences()) {
    if (defence->id == id) {
      return *defence;
    }
  }
  throw Refusal(Status::kNotFound, "there is no such release; its team may have replaced it");
}

Receipt Referee::guess(Id team, Id target, contest::Goal goal, const std::string& upload) {
  follow_schedule(store_, settings_.schedule);
  const auto history = store_.history();
  Submission guess = {.team = team,
                      .kind = Kind::kGuess,
                      .time = now(),
                      .digest = sha256_base64(upload),
                      .target = target};
  const auto earlier = history->guesses(team, target, goal);
  if (const auto same = std::ranges::find(earlier, guess.digest, &Submission::digest);
      same != earlier.end()) {
    return {(*same)->id, true};
  }
  if (history->state.phase == Phase::kClosed) {
    throw Refusal(Status::kConflict, "the contest is closed");
  }
  const Id defender = published(*history, target).team;
  if (defender == team) {
    throw Refusal(Status::kForbidden, "a team can't attack its own release");
  }
  if (std::ssize(earlier) >= settings_.quotas.guesses) {
    throw Refusal(Status::kConflict, formatted("you have used your quota of {} of this kind here",
                                               counted(earlier.size(), "guess", "guesses")));
  }

  const Seat seat(guess_seats_);
  const contest::Description& rules = settings_.description();
  const contest::File guessed = contest::with_commas_between(
      {(goal == contest::Goal::kIdentity ? rules.identity_guess : rules.attribute_guess).file_name,
       upload});
  const contest::File secret = {rules.secret.file_name, store_.file(target, Part::kSecret)};
  guess.scores = {{"", goal, judge_of(defender)->score(goal, guessed, secret)}};
  check_scores(guess);
  return {store_.add_submission(std::move(guess), {{Part::kUpload, upload}})};
}

}  // namespace ashtrace::server
