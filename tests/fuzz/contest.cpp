// The input edits one file of a small, valid round. Its first byte picks the rule set, the second
// the file, the next two where the edit starts, and the fifth how much the rest replaces.
#include <array>

#include "ashtrace/contest/engine.hpp"
#include "fuzz.hpp"

using namespace ashtrace;
using namespace ashtrace::contest;

namespace {

struct Round {
  const RuleSet* rules;
  Dataset dataset;
  std::unique_ptr<const Judge> judge;
  File submission;
  Publication publication;
  Guesses guesses;
};

Round play(const RuleSet* rules) {
  constexpr std::size_t kPeople = 10;
  auto random = RandomSource::seeded(0);
  Round round{rules, rules->prepare(std::array{rules->simulate(kPeople, 0)}, 1, 0.5, random)[0]};
  round.judge = rules->load(round.dataset);
  round.submission = run_defence(*rules, *round.judge, "none", 0);
  round.publication = round.judge->publish(round.submission, random);
  round.guesses = run_attack(*rules, "best", round.publication.release, round.dataset.knowledge, 0);
  return round;
}

File edited(File file, std::string_view edit) {
  const auto byte = [&](std::size_t i) { return std::size_t{static_cast<unsigned char>(edit[i])}; };
  file.bytes.replace((byte(0) << 8 | byte(1)) % (file.bytes.size() + 1), byte(2), edit.substr(3));
  return file;
}

/// A submission that the judge takes must go through every later step.
void submit(const Round& round, const File& submission) {
  std::optional<Utility> utility;
  allowing_refusal([&] { utility = round.judge->utility(submission); });
  if (utility) {
    require(utility->value >= 0 && utility->value <= 1);
    auto random = RandomSource::seeded(0);
    const Publication publication = round.judge->publish(submission, random);
    const double safe = safety(
        run_built_in_attacks(*round.rules, *round.judge, publication, round.dataset.knowledge));
    require(safe >= 0 && safe <= 1);
  }
}

void guess(const Round& round, Goal goal, std::string_view edit) {
  const Score score =
      round.judge->score(goal, edited(*round.guesses[goal], edit), round.publication.secret);
  require(score.success >= 0 && score.success <= 1);
}

}  // namespace

void fuzz(std::string_view bytes) {
  static const std::vector<Round> rounds = [] {
    std::vector<Round> all;
    for (const RuleSet* rules : rule_sets()) {
      all.push_back(play(rules));
    }
    return all;
  }();
  if (bytes.size() < 5) {
    return;
  }
  const Round& round = rounds[static_cast<unsigned char>(bytes[0]) % rounds.size()];
  const std::string_view edit = bytes.substr(2);
  const int file = static_cast<unsigned char>(bytes[1]) % 6;
  if (file == 0) {
    submit(round, edited(round.submission, edit));
    return;
  }
  allowing_refusal([&] {
    const File& release = round.publication.release;
    if (file <= 2) {
      guess(round, file == 1 ? Goal::kIdentity : Goal::kAttribute, edit);
    } else if (file == 3) {
      round.rules->load({edited(round.dataset.original, edit), round.dataset.knowledge});
    } else if (file == 4) {
      run_attack(*round.rules, "best", edited(release, edit), round.dataset.knowledge, 0);
    } else {
      run_attack(*round.rules, "best", release, edited(round.dataset.knowledge, edit), 0);
    }
  });
}
