#include "ashtrace/commands/contest_play.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/engine.hpp"
#include "ashtrace/contest/separators.hpp"
#include "ashtrace/io/memory_files.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/text_file.hpp"
#include "ashtrace/io/toml_file.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {
namespace {

using namespace contest;

/// A rule set, with what a contest's organiser may change.
struct Terms {
  const RuleSet& rules;
  double utility_floor = rules.description().utility_floor;
  double knowledge_share = rules.description().knowledge_share;
  /// Empty for all.
  std::vector<std::string> attacks;
  /// The TOML file, if there is one.
  std::string path;

  const Description& description() const { return rules.description(); }
};

Terms read_terms(const std::string& rules) {
  const bool is_name = std::ranges::any_of(
      rule_sets(), [&](const RuleSet* known) { return known->description().name == rules; });
  std::error_code absent;
  if (is_name || !std::filesystem::exists(rules, absent)) {
    return {find_rule_set(rules)};
  }
  const std::string path = std::filesystem::is_directory(rules) ? rules + "/contest.toml" : rules;
  const TomlTable file = TomlTable::read(path);
  if (!file.has("rules")) {
    file.refuse("rules", "must name a rule set");
  }
  Terms terms{.rules = find_rule_set(file.text("rules").value_or("")),
              .attacks = file.texts("attacks"),
              .path = path};
  for (const auto& [key, share] : {std::pair("utility_floor", &terms.utility_floor),
                                   std::pair("knowledge_share", &terms.knowledge_share)}) {
    *share = file.number(key).value_or(*share);
    if (*share < 0 || *share > 1) {
      file.refuse(key, "must be from 0 to 1");
    }
  }
  return terms;
}

/// No path gives an empty file.
File read(const std::string& path) {
  return with_commas_between({path, path.empty() ? "" : read_text_file(path, kMaxFileBytes)});
}

std::unique_ptr<const Judge> load(const Terms& terms, const ContestPlayOptions& options) {
  return terms.rules.load({read(options.original), read(options.knowledge)});
}

void check_outputs(const ContestPlayOptions& options, const Terms& terms,
                   const std::vector<std::string>& outputs) {
  std::vector<std::string> inputs = options.source;
  inputs.insert(inputs.end(), {options.original, options.submission, options.release,
                               options.knowledge, terms.path});
  for (const std::string& output : outputs) {
    if (output.ends_with(".parquet") || output.ends_with(".gz") || output.ends_with(".zst")) {
      throw UsageError(formatted("a contest's files are plain CSV, so {} would mislead", output));
    }
    check_output(output, inputs);
  }
}

/// Both are whole before either appears.
void write_pair(const std::string& first_path, const File& first, const std::string& second_path,
                const File& second) {
  OutputFile first_output(first_path, Access::kOwnerOnly);
  OutputFile second_output(second_path, Access::kOwnerOnly);
  first_output.write(first.bytes);
  second_output.write(second.bytes);
  first_output.commit();
  second_output.commit();
}

RandomSource random_source(const ContestPlayOptions& options) {
  return options.seed ? RandomSource::seeded(*options.seed) : RandomSource::secure();
}

void add_measures(const std::vector<Measure>& measures, Json& json, std::string& text) {
  for (const Measure& measure : measures) {
    json[measure.name] = measure.value;
    text += formatted("  {:<16} {:.6f}\n", measure.name, measure.value);
  }
}

/// Returns whether it meets the floor.
bool add_utility(const Terms& terms, const Utility& utility, Json& json, std::string& text) {
  const bool meets_floor = utility.value >= terms.utility_floor;
  json["utility"] = utility.value;
  json["utility_floor"] = terms.utility_floor;
  json["meets_floor"] = meets_floor;
  text += formatted("Utility is {:.6f}, which {} the floor of {}.\n", utility.value,
                    meets_floor ? "meets" : "is below", terms.utility_floor);
  add_measures(utility.measures, json, text);
  return meets_floor;
}

void add_score(Goal goal, const Score& score, Json& json, std::string& text) {
  json["goal"] = goal_name(goal);
  json["rate"] = score.rate;
  json["baseline"] = score.baseline;
  json["success"] = score.success;
  add_measures(score.measures, json, text);
}

void add_methods(const std::vector<Method>& methods, Json& json, std::string& text) {
  json = Json::array();
  for (const Method& method : methods) {
    std::string usage = method.name;
    Json parameters = Json::object();
    for (const Parameter& parameter : method.parameters) {
      usage += formatted("{}{}", parameters.empty() ? ':' : ',', parameter.usual);
      parameters[parameter.name] = parameter.usual;
    }
    json.push_back({{"name", method.name}, {"help", method.help}, {"parameters", parameters}});
    text += formatted("- `{}`: {}\n", usage, method.help);
  }
}

}  // namespace

Outcome run_contest_rules(const ContestPlayOptions& options) {
  std::string text;
  Json json;
  if (options.rules.empty()) {
    for (const RuleSet* rules : rule_sets()) {
      json["rule_sets"].push_back(rules->description().name);
      text += formatted("{:<12} {}\n", rules->description().name, rules->description().title);
    }
    return {text, to_text(json)};
  }
  const Terms terms = read_terms(options.rules);
  const Description& rules = terms.description();
  json = {{"name", rules.name},
          {"title", rules.title},
          {"scoring", rules.scoring},
          {"utility_floor", terms.utility_floor},
          {"utility_weight", rules.utility_weight},
          {"knowledge_share", terms.knowledge_share}};
  text = formatted("# {}\n\n## Files\n\n", rules.title);
  for (const auto& [role, format] :
       {std::pair("original", &rules.original), std::pair("knowledge", &rules.knowledge),
        std::pair("submission", &rules.submission), std::pair("release", &rules.release),
        std::pair("secret", &rules.secret), std::pair("identity_guess", &rules.identity_guess),
        std::pair("attribute_guess", &rules.attribute_guess)}) {
    json["files"][role] = {{"name", format->file_name}, {"help", format->help}};
    text += formatted("- {}, `{}`: {}\n", role, format->file_name, format->help);
  }
  text += formatted("\n## Scores\n\n{}\n\nThe floor of utility is {}, and its weight is {}.\n",
                    rules.scoring, terms.utility_floor, rules.utility_weight);
  add_methods(rules.defences, json["defences"], text += "\n## Defences\n\n");
  add_methods(rules.attacks, json["attacks"], text += "\n## Attacks\n\n");
  return {text, to_text(json)};
}

Outcome run_contest_prepare(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  const Description& rules = terms.description();
  if (options.people && !options.source.empty()) {
    throw UsageError("--people is for simulated data; give it or a source, not both");
  }
  const std::uint64_t people = options.people.value_or(rules.people);
  check_range("--people", static_cast<double>(people), 2, 1e6);
  RandomSource random = random_source(options);
  std::vector<File> source;
  std::ranges::transform(options.source, std::back_inserter(source), read);
  if (source.empty()) {
    source.push_back(terms.rules.simulate(people, random()));
  }
  const Dataset dataset =
      terms.rules.prepare(source, 1, options.share.value_or(terms.knowledge_share), random)[0];
  const std::size_t count = terms.rules.load(dataset)->people();

  const std::string original = options.output + '/' + rules.original.file_name;
  const std::string knowledge = options.output + '/' + rules.knowledge.file_name;
  if (!is_in_memory(options.output)) {
    std::filesystem::create_directories(options.output);
  }
  check_outputs(options, terms, {original, knowledge});
  write_pair(original, dataset.original, knowledge, dataset.knowledge);
  return {formatted("Wrote {} to {}, and what attackers know of them to {}.\n",
                    counted(count, "person", "people"), original, knowledge),
          to_text({{"people", count}, {"original", original}, {"knowledge", knowledge}})};
}

Outcome run_contest_defend(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  check_outputs(options, terms, {options.output});
  const auto judge = load(terms, options);
  const File submission = run_defence(terms.rules, *judge, options.defence,
                                      options.seed.value_or(RandomSource::secure()()));
  Json json = {{"output", options.output}};
  std::string text = formatted("Wrote the submission to {}.\n", options.output);
  add_utility(terms, judge->utility(submission), json, text);
  write_text_file(options.output, submission.bytes, Access::kOwnerOnly);
  return {text, to_text(json)};
}

Outcome run_contest_check(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  Json json = {{"valid", true}};
  std::string text = formatted("{} is well formed.\n", options.submission);
  const bool meets_floor =
      add_utility(terms, load(terms, options)->utility(read(options.submission)), json, text);
  return {.summary = text, .json = to_text(json), .is_breach = !meets_floor};
}

Outcome run_contest_utility(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  Json json;
  std::string text;
  add_utility(terms, load(terms, options)->utility(read(options.submission)), json, text);
  return {text, to_text(json)};
}

Outcome run_contest_publish(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  check_outputs(options, terms, {options.output, options.secret});
  const auto real = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  if (real(options.output) == real(options.secret)) {
    throw UsageError("--output and --secret must be different files");
  }
  RandomSource random = random_source(options);
  const Publication publication = load(terms, options)->publish(read(options.submission), random);
  write_pair(options.secret, publication.secret, options.output, publication.release);
  return {
      formatted("Wrote the release to {}, and who is who to {}.\n", options.output, options.secret),
      to_text({{"release", options.output}, {"secret", options.secret}})};
}

Outcome run_contest_attack(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  Goal goal = parse_goal(options.goal.value_or("identity"));
  check_outputs(options, terms, {options.output});
  const Guesses guesses = run_attack(terms.rules, options.attack, read(options.release),
                                     read(options.knowledge), options.seed.value_or(kAttackSeed));
  if (!options.goal && !guesses.identity) {
    goal = Goal::kAttribute;
  }
  const std::optional<File>& guess = guesses[goal];
  if (!guess) {
    throw UsageError(
        formatted("--attack {} makes no guess for --goal {}", options.attack, goal_name(goal)));
  }
  write_text_file(options.output, guess->bytes, Access::kOwnerOnly);
  return {formatted("Wrote an {} guess to {}.\n", goal_name(goal), options.output),
          to_text({{"goal", goal_name(goal)}, {"output", options.output}})};
}

Outcome run_contest_score(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  const Goal goal = parse_goal(options.goal.value_or("identity"));
  if (goal == Goal::kIdentity && options.secret.empty()) {
    throw UsageError("give the --secret that an identity guess is scored by, or --goal attribute");
  }
  const Score score = load(terms, options)->score(goal, read(options.guess), read(options.secret));
  Json json;
  std::string text = formatted(
      "The {} rate is {}, and {} for a guess that ignores the release: a success of {:.4f}.\n",
      goal_name(goal), percent(score.rate), percent(score.baseline), score.success);
  add_score(goal, score, json, text);
  return {text, to_text(json)};
}

Outcome run_contest_judge(const ContestPlayOptions& options) {
  const Terms terms = read_terms(options.rules);
  if (options.release.empty() != options.secret.empty()) {
    throw UsageError("--release and --secret go together");
  }
  const File original = read(options.original);
  const File submission = read(options.submission);
  Json json;
  std::string text;
  Utility utility;
  Publication publication{read(options.release), read(options.secret)};
  std::vector<AttackScore> all;
  for (const std::string& path : options.knowledge_levels) {
    const File knowledge = read(path);
    const auto judge = terms.rules.load({original, knowledge});
    if (&path == options.knowledge_levels.data()) {
      utility = judge->utility(submission);
      add_utility(terms, utility, json, text);
      if (options.release.empty()) {
        RandomSource random = RandomSource::seeded(options.seed.value_or(0));
        publication = judge->publish(submission, random);
      }
    }
    text += formatted("\nWith {}:\n  {:<12} {:<10} {:>8} {:>8} {:>8}\n", path, "attack", "goal",
                      "rate", "baseline", "success");
    for (const AttackScore& scored :
         run_built_in_attacks(terms.rules, *judge, publication, knowledge,
                              options.attacks.empty() ? terms.attacks : options.attacks)) {
      Json entry = {{"attack", scored.attack}, {"knowledge", path}};
      std::string unshown;
      add_score(scored.goal, scored.score, entry, unshown);
      json["attacks"].push_back(std::move(entry));
      text += formatted("  {:<12} {:<10} {:8.4f} {:8.4f} {:8.4f}\n", scored.attack,
                        goal_name(scored.goal), scored.score.rate, scored.score.baseline,
                        scored.score.success);
      all.push_back(scored);
    }
  }
  const double overall =
      total(terms.description(), terms.utility_floor, utility.value, safety(all));
  json["safety"] = safety(all);
  json["total"] = overall;
  text += formatted("\nSafety is {:.4f} against these attacks, and the total {:.4f}.\n",
                    safety(all), overall);
  return {text, to_text(json)};
}

}  // namespace ashtrace
