#pragma once

// A contest's rules. One round, in the words used throughout:
//
//   source --prepare--> original + knowledge          the organiser
//   original --defend--> submission                   a defender
//   submission --check, utility, publish--> release + secret        the judge
//   release + knowledge --attack--> guesses           an attacker
//   guess + secret --score--> success                 the judge
//
// Each of these is one text file. Any function that is given a file throws Refusal if the file
// breaks the rules, in time and memory bounded by the file's size, whatever its bytes. Bad names
// and parameters throw UsageError. Every const member is safe on several threads at once.
//
// A rule set is a folder src/contest/rules/NAME that defines
//   const RuleSet& ashtrace::contest::NAME::rule_set();
// The build finds it.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/base/random_source.hpp"
#include "ashtrace/contest/file.hpp"

namespace ashtrace::contest {

/// What a guess is about.
enum class Goal {
  /// Who is behind each pseudonym or row of the release.
  kIdentity,
  /// A value of each person that the knowledge withholds: an amount, an item, a place.
  kAttribute,
};

/// One group of people. Whoever holds the original knows every withheld value, so a contest gives
/// each team a data set of its own, and the other teams only its knowledge.
struct Dataset {
  /// For the defender and the judge.
  File original;
  /// For the attackers. It may be empty for every job but scoring an attribute guess.
  File knowledge;
};

struct Measure {
  /// A JSON key, such as "E1".
  std::string name;
  double value = 0;
};

struct Utility {
  /// The headline, from 0 to 1; the unaltered original has 1.
  double value = 0;
  /// The rule set's own measures. None is called "utility".
  std::vector<Measure> measures;
};

struct Publication {
  /// For everyone: the submission, in an order that says nothing.
  File release;
  /// For the judge only: who is who.
  File secret;
};

/// How well one guess did. All shares run from 0 to 1, and higher is better for the attacker.
struct Score {
  /// The share of people re-identified, or the accuracy of the estimates.
  double rate = 0;
  /// The rate of a guess that ignores the release.
  double baseline = 0;
  /// What counts against the defender. Make a Score with one of the two functions below.
  double success = 0;
  /// Other views of the same guess, such as the share of pseudonyms.
  std::vector<Measure> measures;
};

/// Its success is the rate, as in every PWS Cup. A judge that sees through swaps may raise it.
Score identity_score(double rate, double baseline, std::vector<Measure> measures = {});

/// Its success is the gain: the share of the way from the baseline to 1, and no less than 0.
Score attribute_score(double rate, double baseline, std::vector<Measure> measures = {});

/// What an attack makes: a guess for either goal, or for both.
struct Guesses {
  std::optional<File> identity;
  std::optional<File> attribute;

  const std::optional<File>& operator[](Goal goal) const {
    return goal == Goal::kIdentity ? identity : attribute;
  }
};

struct Parameter {
  std::string name;
  double usual = 0;
  /// The engine refuses a value outside these.
  double low = 0;
  double high = 1;
};

/// A sample defence or an attack.
struct Method {
  std::string name;
  /// One sentence.
  std::string help;
  /// A defence is asked for as "NAME" or "NAME:1,0.5". Attacks have none.
  std::vector<Parameter> parameters;
};

struct Format {
  /// The usual name of such a file, such as "AT.csv".
  std::string file_name;
  /// Its columns and rules, in a paragraph of Markdown.
  std::string help;
};

/// All that a starter kit says of a rule set.
struct Description {
  /// As the folder is called.
  std::string name;
  /// One line.
  std::string title;

  Format original;
  Format knowledge;
  Format submission;
  Format release;
  Format secret;
  Format identity_guess;
  Format attribute_guess;
  /// How utility and the two goals are measured, in Markdown.
  std::string scoring;

  /// Among them are "none" and "swap", the swap cheat.
  std::vector<Method> defences;
  /// The samples, then "best", which guesses for both goals.
  std::vector<Method> attacks;

  /// Defaults for an organiser: people in a simulated data set, the attackers' share of knowledge,
  /// and the least utility that counts.
  std::size_t people = 0;
  double knowledge_share = 0.5;
  double utility_floor = 0;
  /// Utility's part in the total. With 0, the safest release above the floor wins.
  double utility_weight = 0;
};

/// Holds one data set, read once.
class Judge {
 public:
  virtual ~Judge() = default;

  virtual std::size_t people() const = 0;

  /// Throws Refusal unless the submission is valid. The floor is not its concern.
  virtual void check(const File& submission) const = 0;

  /// Checks too.
  virtual Utility utility(const File& submission) const = 0;

  /// Checks too. `random` is the secure source in a contest.
  virtual Publication publish(const File& submission, RandomSource& random) const = 0;

  /// Checks and scores a guess. Whether a guess is refused, and why, must not depend on what the
  /// secret or the original hides: a refusal costs no quota, and would be an oracle. For
  /// `kAttribute` the secret may be empty, and the knowledge is needed for the baseline.
  virtual Score score(Goal goal, const File& guess, const File& secret) const = 0;

  /// A valid submission. `name` is one of the description's defences, and `parameters` has a value
  /// in range for each of its parameters: call it through `run_defence` in engine.hpp.
  virtual File defend(std::string_view name, std::span<const double> parameters,
                      std::uint64_t seed) const = 0;
};

class RuleSet {
 public:
  virtual ~RuleSet() = default;

  virtual const Description& description() const = 0;

  /// A source for an organiser who has none. The seed gives away every row, so in a contest it is
  /// drawn from the secure source. Another seed gives other people: unseen data.
  virtual File simulate(std::size_t people, std::uint64_t seed) const = 0;

  /// Deals the people of the source, at random, into `parts` data sets of about equal size: one for
  /// each team, or one to show and one to keep unseen. Each has knowledge of `share` (above 0, up
  /// to 1) of its original. The source is one file, or several with the same columns.
  virtual std::vector<Dataset> prepare(std::span<const File> source, std::size_t parts,
                                       double share, RandomSource& random) const = 0;

  /// The judge keeps its own copy of the data set.
  virtual std::unique_ptr<const Judge> load(Dataset dataset) const = 0;

  /// `name` is one of the description's attacks: call it through `run_attack` in engine.hpp. It
  /// lives here and not in the judge, so that it can't see the original or the secret. It must give
  /// valid guesses for any release that `publish` can make, in bounded time.
  virtual Guesses attack(std::string_view name, const File& release, const File& knowledge,
                         std::uint64_t seed) const = 0;

  /// `attack` for each name. Override it where attacks can share the work of reading.
  virtual std::vector<Guesses> attack_each(std::span<const std::string> names, const File& release,
                                           const File& knowledge, std::uint64_t seed) const;
};

}  // namespace ashtrace::contest
