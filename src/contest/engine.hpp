#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/contest/rule_set.hpp"

namespace ashtrace::contest {

/// In order of name.
std::span<const RuleSet* const> rule_sets();

/// Throws a UsageError that lists the names if there is none such.
const RuleSet& find_rule_set(std::string_view name);

/// "identity" or "attribute".
std::string_view goal_name(Goal goal);
Goal parse_goal(std::string_view name);

/// `defence` is "NAME", or "NAME:1,0.5" with the first of its parameters.
File run_defence(const RuleSet& rules, const Judge& judge, std::string_view defence,
                 std::uint64_t seed);

Guesses run_attack(const RuleSet& rules, std::string_view attack, const File& release,
                   const File& knowledge, std::uint64_t seed);

/// What the built-in attacks run with, so that a release gets the same scores everywhere.
inline constexpr std::uint64_t kAttackSeed = 1;

struct AttackScore {
  std::string attack;
  Goal goal = Goal::kIdentity;
  Score score;
};

/// Runs and scores the attacks named, or all of the rule set's if none is.
std::vector<AttackScore> run_built_in_attacks(const RuleSet& rules, const Judge& judge,
                                              const Publication& publication, const File& knowledge,
                                              std::span<const std::string> attacks = {});

/// A release is as safe as its best attack leaves it, whichever the goal. Misreporting who is who
/// sends the first success to 0 and leaves the second as it was, so it gains little.
double safety(double best_identity_success, double best_attribute_success);
double safety(std::span<const AttackScore> scores);

/// What defenders are ranked by, from 0 to 1: 0 below the floor, and otherwise the mean of utility
/// and safety under the rule set's weight.
double total(const Description& rules, double utility_floor, double utility, double safety);

}  // namespace ashtrace::contest
