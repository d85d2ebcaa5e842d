#include "ashtrace/commands/contest_play.hpp"

#include <memory>

#include "ashtrace/cli/command.hpp"
#include "ashtrace/commands/contest_rank.hpp"

namespace ashtrace::cli {
namespace {

using Options = ContestPlayOptions;

Argument rules_argument(Options& options, bool is_required = true) {
  return {"--rules", &options.rules, "NAME|DIR",
          "A rule set (households, retail, pws2017, pws2019), or a contest's kit or contest.toml",
          is_required};
}

Argument original_argument(Options& options) {
  return {"ORIGINAL", &options.original, "FILE", "The data that a defender is given", true};
}

Argument submission_argument(Options& options) {
  return {"SUBMISSION", &options.submission, "FILE", "The defender's altered copy", true};
}

template <Outcome (*Run)(const Options&)>
std::function<Outcome()> runner(const std::shared_ptr<Options>& options) {
  return [options] { return Run(*options); };
}

}  // namespace

Command contest_rules_command() {
  const auto options = std::make_shared<Options>();
  return {"contest rules",
          "List the rule sets, or show one's files, scores, defences and attacks",
          "ashtrace contest rules --rules pws2019",
          {rules_argument(*options, false)},
          runner<run_contest_rules>(options)};
}

Command contest_prepare_command() {
  const auto options = std::make_shared<Options>();
  return {
      "contest prepare",
      "Make an original and the attackers' knowledge, to practise on",
      "ashtrace contest prepare --rules pws2019 -o practice",
      {{"SOURCE", &options->source, "FILE", "Your own data (default: simulated people)"},
       rules_argument(*options),
       {"-o,--output", &options->output, "DIR", "The folder for the two files", true},
       {"--people", &options->people, "N", "How many to simulate (default: as the rule set says)"},
       {"--share", &options->share, "SHARE",
        "How much attackers know, above 0 and up to 1 (default: as the rules say)"},
       {"--seed", &options->seed, "N", "Makes the same files again (default: secure randomness)"}},
      runner<run_contest_prepare>(options)};
}

Command contest_defend_command() {
  const auto options = std::make_shared<Options>();
  return {
      "contest defend",
      "Make a submission with a sample defence",
      "ashtrace contest defend --rules pws2019 --defence pl:4,1 orgtraces.csv -o anotraces.csv",
      {original_argument(*options),
       rules_argument(*options),
       {"--defence", &options->defence, "NAME[:N,N]",
        "One of the rule set's sample defences, with any parameters after a colon", true},
       {"-o,--output", &options->output, "FILE", "Where to write the submission", true},
       {"--seed", &options->seed, "N",
        "Makes the same file again, also for an attacker who guesses it (default: a secret one)"}},
      runner<run_contest_defend>(options)};
}

Command contest_check_command() {
  const auto options = std::make_shared<Options>();
  return {"contest check",
          "Say whether the judge would take a submission, and why not",
          "ashtrace contest check --rules pws2017 T.csv AT.csv",
          {original_argument(*options), submission_argument(*options), rules_argument(*options)},
          runner<run_contest_check>(options)};
}

Command contest_utility_command() {
  const auto options = std::make_shared<Options>();
  return {"contest utility",
          "Measure how useful a submission still is",
          "ashtrace contest utility --rules pws2017 T.csv AT.csv",
          {original_argument(*options), submission_argument(*options), rules_argument(*options)},
          runner<run_contest_utility>(options)};
}

Command contest_publish_command() {
  const auto options = std::make_shared<Options>();
  return {"contest publish",
          "Shuffle a submission into a release and its secret, as the judge does",
          "ashtrace contest publish --rules pws2017 T.csv AT.csv -o S.csv --secret F.csv",
          {original_argument(*options),
           submission_argument(*options),
           rules_argument(*options),
           {"-o,--output", &options->output, "FILE", "Where to write the release", true},
           {"--secret", &options->secret, "FILE", "Where to write who is who", true},
           {"--seed", &options->seed, "N",
            "Makes the same shuffle again, so only for practice (default: secure randomness)"}},
          runner<run_contest_publish>(options)};
}

Command contest_attack_command() {
  const auto options = std::make_shared<Options>();
  return {
      "contest attack",
      "Guess who is who in a release, or what the knowledge withholds",
      "ashtrace contest attack --rules pws2017 --attack best --knowledge T50.csv S.csv -o Fh.csv",
      {{"RELEASE", &options->release, "FILE", "What the judge published", true},
       rules_argument(*options),
       {"--knowledge", &options->knowledge, "FILE", "What attackers know of its people", true},
       {"-o,--output", &options->output, "FILE", "Where to write the guess", true},
       {"--attack", &options->attack, "NAME", "best, or one of the rule set's sample attacks"},
       {"--goal", &options->goal, "identity|attribute",
        "What to guess (default: identity, if the attack guesses that)"},
       {"--seed", &options->seed, "N", "For attacks that draw at random (default: the judge's)"}},
      runner<run_contest_attack>(options)};
}

Command contest_score_command() {
  const auto options = std::make_shared<Options>();
  return {"contest score",
          "Score a guess, beside one that ignores the release",
          "ashtrace contest score --rules pws2017 T.csv Fh.csv --secret F.csv",
          {original_argument(*options),
           {"GUESS", &options->guess, "FILE", "An attacker's guess", true},
           rules_argument(*options),
           {"--goal", &options->goal, "identity|attribute",
            "What the guess is about (default: identity)"},
           {"--secret", &options->secret, "FILE", "Who is who; an identity guess needs it"},
           {"--knowledge", &options->knowledge, "FILE",
            "What attackers know; the baseline of an attribute guess needs it"}},
          runner<run_contest_score>(options)};
}

Command contest_judge_command() {
  const auto options = std::make_shared<Options>();
  return {"contest judge",
          "Check, publish and attack a submission, and give its utility, safety and total",
          "ashtrace contest judge --rules pws2017 T.csv AT.csv --knowledge T50.csv",
          {original_argument(*options),
           submission_argument(*options),
           rules_argument(*options),
           {"--knowledge", &options->knowledge_levels, "FILE",
            "What attackers know; with several files, every attack runs with each", true},
           {"--attacks", &options->attacks, "NAME,...",
            "The attacks to run (default: the contest's, or all)"},
           {"--release", &options->release, "FILE",
            "The submission as it was published, in place of a practice shuffle"},
           {"--secret", &options->secret, "FILE", "Who is who in that release"},
           {"--seed", &options->seed, "N", "Picks the practice shuffle"}},
          runner<run_contest_judge>(options)};
}

Command contest_rank_command() {
  const auto options = std::make_shared<ContestRankOptions>();
  return {
      "contest rank",
      "Rank teams from result sheets, as the PWS Cup 2019 did",
      "ashtrace contest rank results --rounds prelim:1,final:9",
      {{"SHEETS", &options->folder, "DIR",
        "A folder with ROUND_utility.csv, ROUND_id.csv and ROUND_trace.csv", true},
       {"--rounds", &options->rounds, "NAME:WEIGHT,...", "The rounds, and how much each counts"}},
      [options] { return run_contest_rank(*options); }};
}

}  // namespace ashtrace::cli
