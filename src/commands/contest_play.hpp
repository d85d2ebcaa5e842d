#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"

namespace ashtrace {

/// The options of the commands that play a contest on files. Each reads those that it declares.
struct ContestPlayOptions {
  /// A rule set's name, a contest's TOML file, or a folder with a contest.toml.
  std::string rules;
  std::string original;
  std::string submission;
  std::string release;
  std::string secret;
  std::string guess;
  std::string knowledge;
  /// For `judge`, which attacks once with each.
  std::vector<std::string> knowledge_levels;
  std::vector<std::string> source;
  std::string output;

  std::string defence;
  std::string attack = "best";
  std::vector<std::string> attacks;
  std::optional<std::string> goal;
  std::optional<std::uint64_t> people;
  std::optional<double> share;
  std::optional<std::uint64_t> seed;
};

Outcome run_contest_rules(const ContestPlayOptions& options);
Outcome run_contest_prepare(const ContestPlayOptions& options);
Outcome run_contest_defend(const ContestPlayOptions& options);
/// A valid submission below the floor is a breach.
Outcome run_contest_check(const ContestPlayOptions& options);
Outcome run_contest_utility(const ContestPlayOptions& options);
Outcome run_contest_publish(const ContestPlayOptions& options);
Outcome run_contest_attack(const ContestPlayOptions& options);
Outcome run_contest_score(const ContestPlayOptions& options);
/// All that the server does when a submission arrives.
Outcome run_contest_judge(const ContestPlayOptions& options);

}  // namespace ashtrace
