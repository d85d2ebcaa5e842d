#include "ashtrace/risk/person_risk.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <bitset>
#include <map>

#include "ashtrace/base/parallel.hpp"
#include "support/records.hpp"

namespace ashtrace {
namespace {

using testing::random_records;

/// A place, and the start of a slot for the location-time attack.
using Item = std::pair<PlaceId, Seconds>;
using Items = std::vector<Item>;

/// The attacks as their definitions read.
class Oracle {
 public:
  Oracle(const Records& records, const RiskOptions& options) : options_(options) {
    for (PersonId person = 0; person < records.people.size(); ++person) {
      Items rows;
      std::map<Item, int> counts;
      for (const Record& row : records.rows[person]) {
        const Seconds slot = options.slot.slot_at(row.time, records.clock).start;
        rows.emplace_back(row.place, options.attack == Attack::kLocationTime ? slot : 0);
        ++counts[rows.back()];
      }
      totals_.push_back(rows.size());
      items_.push_back(takes_rows() ? rows : distinct(counts));
      counts_.push_back(counts);
    }
  }

  std::uint32_t crowd(PersonId person, const Items& known) const {
    std::uint32_t matching = 0;
    for (PersonId other = 0; other < items_.size(); ++other) {
      matching += matches(person, known, other) ? 1 : 0;
    }
    return matching;
  }

  bool has(PersonId person, const Items& known) const { return matches(person, known, person); }

  std::uint32_t smallest_crowd(PersonId person, std::size_t count) const {
    const Items& own = items_[person];
    std::uint32_t smallest = UINT32_MAX;
    for (unsigned mask = 0; mask < 1U << own.size(); ++mask) {
      if (static_cast<std::size_t>(std::popcount(mask)) == std::min(count, own.size())) {
        Items known;
        for (std::size_t i = 0; i < own.size(); ++i) {
          if ((mask >> i & 1) != 0) {
            known.push_back(own[i]);
          }
        }
        smallest = std::min(smallest, crowd(person, known));
      }
    }
    return smallest;
  }

 private:
  bool takes_rows() const { return options_.attack <= Attack::kLocationTime; }

  /// The test's places are numbered in order of position, which settles ties.
  Items distinct(const std::map<Item, int>& counts) const {
    Items items;
    for (const auto& [item, count] : counts) {
      items.push_back(item);
    }
    if (options_.attack == Attack::kHomeWork) {
      std::ranges::stable_sort(items, std::greater(), [&](Item item) { return counts.at(item); });
      items.resize(std::min<std::size_t>(2, items.size()));
    }
    return items;
  }

  double value(PersonId person, const Item& item, const Items& known) const {
    int scale = options_.attack == Attack::kLocationProbability ? totals_[person] : 1;
    if (options_.attack == Attack::kLocationProportion) {
      for (const Item& other : known) {
        scale = std::max(scale, counts_[person].at(other));
      }
    }
    return static_cast<double>(counts_[person].at(item)) / scale;
  }

  bool matches(PersonId person, const Items& known, PersonId other) const {
    const Items& theirs = items_[other];
    if (options_.attack == Attack::kLocationSequence) {
      std::size_t found = 0;
      for (const Item& item : theirs) {
        found += found < known.size() && item == known[found] ? 1 : 0;
      }
      return found == known.size();
    }
    for (const Item& item : known) {
      if (std::ranges::count(theirs, item) < std::ranges::count(known, item)) {
        return false;
      }
    }
    if (options_.attack <= Attack::kUniqueLocation || options_.attack == Attack::kHomeWork) {
      return true;
    }
    return std::ranges::all_of(known, [&](const Item& item) {
      const double a = value(person, item, known);
      const double c = value(other, item, known);
      return c - c * options_.tolerance <= a && a <= c + c * options_.tolerance;
    });
  }

  RiskOptions options_;
  std::vector<Items> items_;
  std::vector<std::map<Item, int>> counts_;
  std::vector<int> totals_;
};

class EveryAttack : public ::testing::TestWithParam<int> {
 protected:
  static Records small_records(std::uint64_t seed) {
    SeededRandom random(seed);
    return random_records(random, 2 + random.below(seed % 4 == 0 ? 90 : 30), 1 + random.below(6),
                          2 * kHour, 7);
  }

  static RiskOptions options_for(std::uint64_t seed) {
    return {.attack = static_cast<Attack>(GetParam()),
            .points = static_cast<int>(1 + seed % 5),
            .tolerance = std::array{0.0, 0.5, 0.2}[seed % 3]};
  }

  static std::size_t known(const RiskOptions& options) {
    return options.attack == Attack::kHomeWork ? 2 : options.points;
  }
};

TEST_P(EveryAttack, AgreesWithBruteForceAndFindsTheSmallestGiveAway) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Records records = small_records(seed);
    RiskOptions options = options_for(seed);
    options.finds_give_aways = true;
    const Oracle oracle(records, options);
    const Risks risks = assess_risk(records, options);
    ASSERT_EQ(risks.people.size(), records.people.size());
    for (const auto& [person, least, found] : risks.people) {
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", person " << person);
      ASSERT_EQ(least, oracle.smallest_crowd(person, known(options)));
      ASSERT_EQ(found, least);
      Items items;
      for (const auto& [place, slot] : risks.give_aways[person]) {
        const bool has_times = options.attack == Attack::kLocationTime;
        items.emplace_back(place, has_times ? risks.timeline.slots[slot].start : 0);
      }
      ASSERT_TRUE(oracle.has(person, items));
      ASSERT_LE(items.size(), known(options));
      ASSERT_LE(oracle.crowd(person, items), found);
      ASSERT_TRUE(items.size() == 1 || oracle.smallest_crowd(person, items.size() - 1) > found);
    }
  }
}

TEST_P(EveryAttack, BoundsTheRiskWhenTheBudgetRunsOut) {
  std::size_t inexact = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    SeededRandom random(seed);
    const Records records = random_records(random, 300, 9, 2 * kHour, 25);
    RiskOptions options = options_for(seed);
    const Risks exact = assess_risk(records, options);
    options.work_limit = 1 + random.below(60);
    for (const PersonRisk& bounds : assess_risk(records, options).people) {
      ASSERT_TRUE(exact.people[bounds.person].is_exact());
      ASSERT_GE(bounds.risk(), exact.people[bounds.person].risk()) << seed;
      ASSERT_LE(bounds.risk_low(), exact.people[bounds.person].risk()) << seed;
      inexact += bounds.is_exact() ? 0 : 1;
    }
  }
  EXPECT_EQ(inexact > 0, GetParam() != static_cast<int>(Attack::kHomeWork));
}

TEST_P(EveryAttack, DependsNeitherOnThreadsNorOnTheOtherTargets) {
  SeededRandom random(3);
  const Records records = random_records(random, 2500, 12, 2 * kHour, 20);
  for (const std::uint64_t seed : {2, 3, 7}) {
    RiskOptions options = options_for(seed);
    options.work_limit = 200;
    options.finds_give_aways = true;
    Risks all;
    Risks some;
    with_threads(5, [&] { all = assess_risk(records, options); });
    options.targets = sample_people(records.people, 100, seed);
    with_threads(1, [&] { some = assess_risk(records, options); });
    for (std::size_t i = 0; i < some.people.size(); ++i) {
      const PersonId person = options.targets->at(i);
      EXPECT_EQ(some.people[i].least_crowd, all.people[person].least_crowd);
      EXPECT_EQ(some.people[i].found_crowd, all.people[person].found_crowd);
      EXPECT_TRUE(std::ranges::equal(some.give_aways[i], all.give_aways[person]));
    }
  }
}

TEST_P(EveryAttack, SettlesTwinsWithLongTraces) {
  std::vector<testing::Row> rows;
  for (PlaceId place = 0; place < 300; ++place) {
    rows.push_back({"twin 1", place * kHour, place});
    rows.push_back({"twin 2", place * kHour, place});
  }
  SeededRandom random(1);
  const Records records = testing::make_records(rows, testing::random_places(300, random));
  RiskOptions options = options_for(1);
  options.points = 10;
  for (const PersonRisk& twin : assess_risk(records, options).people) {
    EXPECT_TRUE(twin.is_exact());
    EXPECT_EQ(twin.risk(), 0.5);
  }
}

INSTANTIATE_TEST_SUITE_P(Risk, EveryAttack, ::testing::Range(0, 8));

TEST(Risk, CountsLargeCrowdsAsPlainSetsDo) {
  SeededRandom random(9);
  const Records records = random_records(random, 6000, 5, kHour, 6);
  const RiskOptions options{.attack = Attack::kLocation, .points = 3, .targets = {{0, 1, 2, 3, 4}}};
  const Oracle oracle(records, options);
  for (const PersonRisk& risk : assess_risk(records, options).people) {
    EXPECT_EQ(risk.least_crowd, oracle.smallest_crowd(risk.person, 3));
  }
}

/// Long traces of people who share a few routines, where bounds close most searches early.
TEST(Risk, AgreesWithEveryCombinationOnRoutines) {
  constexpr int kPeople = 256;
  constexpr int kHours = 36;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SeededRandom random(seed);
    std::vector<testing::Row> rows;
    std::vector<std::vector<PlaceId>> paths(kPeople);
    std::map<std::pair<int, PlaceId>, std::bitset<kPeople>> holders;
    for (int person = 0; person < kPeople; ++person) {
      for (int hour = 0; hour < kHours; ++hour) {
        const PlaceId place = random.chance(0.02 + 0.06 * seed) ? 2 : person % 2;
        rows.push_back({std::to_string(1000 + person), hour * kHour, place});
        paths[person].push_back(place);
        holders[{hour, place}].set(person);
      }
    }
    const Records records = testing::make_records(rows, testing::random_places(3, random));
    const Risks risks = assess_risk(records, {.attack = Attack::kLocationTime, .points = 3});
    for (int person = 0; person < kPeople; person += 9) {
      std::vector<std::bitset<kPeople>> own;
      for (const PlaceId place : paths[person]) {
        own.push_back(holders[{own.size(), place}]);
      }
      std::size_t least = kPeople;
      for (int a = 0; a < kHours; ++a) {
        for (int b = 0; b < a; ++b) {
          for (int c = 0; c < b; ++c) {
            least = std::min(least, (own[a] & own[b] & own[c]).count());
          }
        }
      }
      ASSERT_EQ(risks.people[person].least_crowd, least) << seed << ' ' << person;
    }
  }
}

TEST(Risk, IsSummarisedByItsUpperBound) {
  const Risks risks{.people = {{0, 1, 1}, {1, 1, 3}, {2, 4, 4}, {3, 100, 100}}};
  const RiskSummary summary = summarise_risks(risks, {});
  EXPECT_EQ(summary.singled_out, 2U);
  EXPECT_EQ(summary.not_exact, 1U);
  EXPECT_DOUBLE_EQ(summary.mean_risk, 2.26 / 4);
  EXPECT_EQ(summary.bands[2].people, 1U);
  EXPECT_EQ(summary.bands.back().people, 1U);
}

}  // namespace
}  // namespace ashtrace
