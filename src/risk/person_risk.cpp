#include "ashtrace/risk/person_risk.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/detail/worst_case.hpp"

namespace ashtrace {
namespace {

using detail::WorstCase;

/// In the order of Attack.
constexpr std::array<std::string_view, 8> kAttackNames{
    "location",           "location-sequence",    "location-time",       "unique-location",
    "location-frequency", "location-probability", "location-proportion", "home-work"};

int known_items(const RiskOptions& options) {
  return options.attack == Attack::kHomeWork ? 2 : options.points;
}

std::vector<PersonId> list_targets(const Records& records, const RiskOptions& options) {
  if (!options.targets) {
    std::vector<PersonId> everybody(records.people.size());
    std::iota(everybody.begin(), everybody.end(), 0);
    return everybody;
  }
  for (const PersonId person : *options.targets) {
    check_range("a target's number", person, 0, records.people.size() - 1.0);
  }
  return *options.targets;
}

/// Swaps each witness for one of the fewest items that leave as small a crowd.
void shorten_witnesses(const detail::AttackFacts& facts, const RiskOptions& options,
                       std::vector<WorstCase>& cases) {
  for (int known = 1; known < known_items(options); ++known) {
    std::vector<WorstCase> shorter(cases.size());
    for (PersonId person = 0; person < cases.size(); ++person) {
      if (std::cmp_greater(cases[person].witness.size(), known)) {
        shorter[person] = {.floor = cases[person].best, .best = cases[person].best + 1};
      }
    }
    detail::search_worst_cases(facts, options, known, shorter);
    for (PersonId person = 0; person < cases.size(); ++person) {
      if (!shorter[person].witness.empty()) {
        cases[person].witness = std::move(shorter[person].witness);
      }
    }
  }
}

void add_give_away(const detail::AttackFacts& facts, Attack attack, const WorstCase& worst,
                   Groups<KnownItem>& give_aways) {
  for (const detail::FactId id : worst.witness) {
    const detail::Fact& fact = facts.holdings.facts[id];
    give_aways.items.push_back({fact.place, attack == Attack::kLocationTime ? fact.when : 0});
  }
  give_aways.close_group();
  if (attack != Attack::kLocationSequence) {
    std::ranges::sort(give_aways[give_aways.size() - 1], {},
                      [](const KnownItem& item) { return std::pair(item.slot, item.place); });
  }
}

}  // namespace

Attack parse_attack(std::string_view text) {
  const auto* name = std::ranges::find(kAttackNames, text);
  if (name == kAttackNames.end()) {
    refuse_choice("--attack", text, {kAttackNames.begin(), kAttackNames.end()});
  }
  return static_cast<Attack>(name - kAttackNames.begin());
}

std::string_view attack_name(Attack attack) { return kAttackNames.at(static_cast<int>(attack)); }

void RiskOptions::check() const {
  check_range("--points", points, 1, 100);
  check_range("--tolerance", tolerance, 0, 1);
  check_range("--work-limit", work_limit, 1, 1e18);
}

std::vector<PersonId> find_targets(const Records& records, const std::vector<std::string>& ids) {
  std::vector<PersonId> people;
  for (const std::string& id : ids) {
    const auto found = std::ranges::lower_bound(records.people, id);
    if (found != records.people.end() && *found == id) {
      people.push_back(found - records.people.begin());
    }
  }
  if (ids.empty()) {
    throw InputError("--targets names nobody");
  }
  if (people.size() < ids.size()) {
    throw InputError(formatted(
        "{} of the {} in --targets can't be found, as a person with a usable row or as a file; IDs "
        "are matched as text, so 7, 007 and 7.0 differ",
        with_commas(ids.size() - people.size()), counted(ids.size(), "ID", "IDs")));
  }
  std::ranges::sort(people);
  people.erase(std::ranges::unique(people).begin(), people.end());
  return people;
}

Risks assess_risk(const Records& records, const RiskOptions& options) {
  options.check();
  const std::vector<PersonId> targets = list_targets(records, options);
  const detail::AttackFacts facts = detail::list_facts(records, options);
  std::vector<WorstCase> cases(records.people.size());
  for (const PersonId person : targets) {
    cases[person].floor = 1;
  }
  detail::search_worst_cases(facts, options, known_items(options), cases);

  Risks risks{.timeline = facts.timeline};
  for (const PersonId person : targets) {
    WorstCase& worst = cases[person];
    // With a work limit too small for one combination, all that is known is the number of people.
    worst.best = std::min<std::size_t>(worst.best, cases.size());
    const std::uint32_t least = std::min(worst.best, std::max(worst.floor, worst.untried));
    risks.people.push_back({person, least, worst.best});
  }
  if (options.finds_give_aways) {
    shorten_witnesses(facts, options, cases);
    for (const PersonId person : targets) {
      add_give_away(facts, options.attack, cases[person], risks.give_aways);
    }
  }
  return risks;
}

RiskSummary summarise_risks(const Risks& risks, const RiskOptions& options) {
  RiskSummary summary{
      .attack = options.attack,
      .points = known_items(options),
      .people = risks.people.size(),
      .bands = {{1, 1}, {2, 2}, {3, 4}, {5, 9}, {10, 19}, {20, 99}, {100, std::nullopt}}};
  for (const PersonRisk& person : risks.people) {
    summary.not_exact += person.is_exact() ? 0 : 1;
    summary.mean_risk += person.risk();
    const auto above =
        std::ranges::upper_bound(summary.bands, person.least_crowd, {}, &CrowdBand::smallest);
    ++std::prev(above)->people;
  }
  summary.singled_out = summary.bands.front().people;
  summary.mean_risk /= std::max<std::uint64_t>(summary.people, 1);
  return summary;
}

}  // namespace ashtrace
