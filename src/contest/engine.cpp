#include "ashtrace/contest/engine.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest {

// The build defines ASHTRACE_RULE_SETS as RULE_SET(folder) for each folder of rules/.
#define RULE_SET(folder)     \
  namespace folder {         \
  const RuleSet& rule_set(); \
  }
ASHTRACE_RULE_SETS
#undef RULE_SET

namespace {

const Method& find_method(std::string_view option, const std::vector<Method>& methods,
                          std::string_view name) {
  std::vector<std::string_view> names;
  for (const Method& method : methods) {
    if (lower_case(method.name) == lower_case(name)) {
      return method;
    }
    names.emplace_back(method.name);
  }
  refuse_choice(option, name, names);
}

/// The method's usual parameters, with the first replaced by those in "1,0.5".
std::vector<double> read_parameters(const Method& method, std::string_view text) {
  std::vector<double> values;
  for (const auto part : std::views::split(text, ',')) {
    const auto value = to_number(trim(std::string_view(part.begin(), part.end())));
    if (!value || values.size() == method.parameters.size()) {
      throw UsageError(formatted("--defence {} takes {} after a colon, not '{}'", method.name,
                                 counted(method.parameters.size(), "number", "numbers"), text));
    }
    const Parameter& parameter = method.parameters[values.size()];
    check_range(formatted("{} of --defence {}", parameter.name, method.name), *value, parameter.low,
                parameter.high);
    values.push_back(*value);
  }
  while (values.size() < method.parameters.size()) {
    values.push_back(method.parameters[values.size()].usual);
  }
  return values;
}

}  // namespace

Score identity_score(double rate, double baseline, std::vector<Measure> measures) {
  return {rate, baseline, rate, std::move(measures)};
}

Score attribute_score(double rate, double baseline, std::vector<Measure> measures) {
  const double gain = rate > baseline ? (rate - baseline) / (1 - baseline) : 0;
  return {rate, baseline, gain, std::move(measures)};
}

std::vector<Guesses> RuleSet::attack_each(std::span<const std::string> names, const File& release,
                                          const File& knowledge, std::uint64_t seed) const {
  std::vector<Guesses> guesses(names.size());
  parallel_tasks(names.size(),
                 [&](std::size_t i) { guesses[i] = attack(names[i], release, knowledge, seed); });
  return guesses;
}

std::span<const RuleSet* const> rule_sets() {
#define RULE_SET(folder) &folder::rule_set(),
  static const std::vector<const RuleSet*> kAll{ASHTRACE_RULE_SETS};
#undef RULE_SET
  return kAll;
}

const RuleSet& find_rule_set(std::string_view name) {
  std::vector<std::string_view> names;
  for (const RuleSet* rules : rule_sets()) {
    if (rules->description().name == name) {
      return *rules;
    }
    names.emplace_back(rules->description().name);
  }
  refuse_choice("--rules", name, names);
}

std::string_view goal_name(Goal goal) { return goal == Goal::kIdentity ? "identity" : "attribute"; }

Goal parse_goal(std::string_view name) {
  return parse_choice<Goal>("--goal", name,
                            {{"identity", Goal::kIdentity}, {"attribute", Goal::kAttribute}});
}

File run_defence(const RuleSet& rules, const Judge& judge, std::string_view defence,
                 std::uint64_t seed) {
  const std::size_t colon = std::min(defence.find(':'), defence.size());
  const Method& method =
      find_method("--defence", rules.description().defences, defence.substr(0, colon));
  const std::string_view parameters = defence.substr(std::min(colon + 1, defence.size()));
  return judge.defend(method.name, read_parameters(method, parameters), seed);
}

Guesses run_attack(const RuleSet& rules, std::string_view attack, const File& release,
                   const File& knowledge, std::uint64_t seed) {
  const Method& method = find_method("--attack", rules.description().attacks, attack);
  return rules.attack(method.name, release, knowledge, seed);
}

std::vector<AttackScore> run_built_in_attacks(const RuleSet& rules, const Judge& judge,
                                              const Publication& publication, const File& knowledge,
                                              std::span<const std::string> attacks) {
  const std::vector<Method>& methods = rules.description().attacks;
  std::vector<std::string> names;
  for (const std::string& attack : attacks) {
    names.push_back(find_method("--attacks", methods, attack).name);
  }
  for (std::size_t i = 0; attacks.empty() && i < methods.size(); ++i) {
    names.push_back(methods[i].name);
  }
  const auto guesses = rules.attack_each(names, publication.release, knowledge, kAttackSeed);
  std::vector<AttackScore> scores;
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const Goal goal : {Goal::kIdentity, Goal::kAttribute}) {
      if (const auto& guess = guesses[i][goal]) {
        scores.push_back({names[i], goal, judge.score(goal, *guess, publication.secret)});
      }
    }
  }
  return scores;
}

double safety(double best_identity_success, double best_attribute_success) {
  return 1 - std::max(best_identity_success, best_attribute_success);
}

double safety(std::span<const AttackScore> scores) {
  double identity = 0;
  double attribute = 0;
  for (const AttackScore& scored : scores) {
    double& best = scored.goal == Goal::kIdentity ? identity : attribute;
    best = std::max(best, scored.score.success);
  }
  return safety(identity, attribute);
}

double total(const Description& rules, double utility_floor, double utility, double safety) {
  if (utility < utility_floor) {
    return 0;
  }
  return rules.utility_weight * utility + (1 - rules.utility_weight) * safety;
}

}  // namespace ashtrace::contest
