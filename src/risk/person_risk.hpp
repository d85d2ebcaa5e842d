#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/model/records.hpp"
#include "ashtrace/model/timeline.hpp"

namespace ashtrace {

/// What the adversary knows of a person (Pellungrini et al., 2018); see docs/commands/risk.md.
enum class Attack {
  kLocation,
  kLocationSequence,
  kLocationTime,
  kUniqueLocation,
  kLocationFrequency,
  kLocationProbability,
  kLocationProportion,
  kHomeWork,
};

/// "location", "location-sequence" and so on. Throws UsageError.
Attack parse_attack(std::string_view text);
std::string_view attack_name(Attack attack);

struct RiskOptions {
  Attack attack = Attack::kLocation;
  /// How many items the adversary knows, from 1 to 100.
  int points = 2;
  /// For the frequency, probability and proportion attacks, from 0 to 1.
  double tolerance = 0;
  /// For the location-time attack.
  SlotLength slot;
  /// The most combinations of items that are tried for one person.
  std::uint64_t work_limit = 100'000'000;
  /// Whom to assess, in ascending order; everybody if unset. All people are candidates either way.
  std::optional<std::vector<PersonId>> targets;
  bool finds_give_aways = false;

  /// Throws UsageError.
  void check() const;
};

/// The smallest crowd that a person can be narrowed down to, themselves included, lies in
/// [least_crowd, found_crowd]. The two differ only where the work limit ended the search.
struct PersonRisk {
  PersonId person = 0;
  std::uint32_t least_crowd = 1;
  std::uint32_t found_crowd = 1;

  bool is_exact() const { return least_crowd == found_crowd; }
  /// The upper bound, so that risk is never understated.
  double risk() const { return 1.0 / least_crowd; }
  double risk_low() const { return 1.0 / found_crowd; }
};

struct KnownItem {
  PlaceId place = 0;
  /// For the location-time attack, a slot of Risks::timeline.
  SlotId slot = 0;

  auto operator<=>(const KnownItem&) const = default;
};

struct Risks {
  /// One for each target, in their order.
  std::vector<PersonRisk> people;
  /// Beside `people` if asked for: the fewest items that narrow the person down to `found_crowd`.
  Groups<KnownItem> give_aways;
  Timeline timeline;
};

/// The people with these IDs, in ascending order. Throws InputError if there are none, or if any
/// is not among the records.
std::vector<PersonId> find_targets(const Records& records, const std::vector<std::string>& ids);

/// Each target's worst case over all that the adversary may know.
Risks assess_risk(const Records& records, const RiskOptions& options);

/// The people whose least crowd is from `smallest` to `largest`.
struct CrowdBand {
  std::uint32_t smallest = 0;
  /// Unset for the last band.
  std::optional<std::uint32_t> largest;
  std::uint64_t people = 0;
};

/// The distribution of personal risk, which holds nothing of any one person.
struct RiskSummary {
  Attack attack = Attack::kLocation;
  int points = 0;
  std::uint64_t people = 0;
  /// People whose risk is 1.
  std::uint64_t singled_out = 0;
  /// People whose risk is an upper bound.
  std::uint64_t not_exact = 0;
  double mean_risk = 0;
  /// Crowds of 1, 2, 3-4, 5-9, 10-19, 20-99 and 100 or more.
  std::vector<CrowdBand> bands;
};

RiskSummary summarise_risks(const Risks& risks, const RiskOptions& options);

}  // namespace ashtrace
