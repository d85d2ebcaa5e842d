#include "ashtrace/protect/trace_defences.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/geo/distance.hpp"
#include "support/records.hpp"

namespace ashtrace {
namespace {

using Where = std::tuple<std::uint32_t, double, double>;

DefendedTraces defend(const Records& records, const TraceDefence& defence, std::uint64_t seed = 1) {
  RandomSource random = RandomSource::seeded(seed);
  return defend_traces(records, defence, random);
}

Records crowd() {
  SeededRandom random(1);
  return testing::random_records(random, 203, 12, 3 * kDay, 60);
}

std::set<Where> points_of(const Records& records, PersonId person) {
  std::set<Where> points;
  for (const Record& row : records.rows[person]) {
    const Position at = records.places.positions[row.place];
    points.emplace(floor_to(row.time, kHour), at.north, at.east);
  }
  return points;
}

std::map<Where, int> counts_of(const Records& records) {
  std::map<Where, int> counts;
  for (PersonId person = 0; person < records.people.size(); ++person) {
    for (const Where& point : points_of(records, person)) {
      ++counts[point];
    }
  }
  return counts;
}

/// Everyone at the first place, once.
Records one_point_each(std::size_t people, Places places) {
  std::vector<testing::Row> rows;
  rows.reserve(people);
  for (std::size_t person = 0; person < people; ++person) {
    rows.push_back({std::to_string(person), 0, 0});
  }
  return testing::make_records(rows, std::move(places));
}

TEST(TraceDefences, PseudonymsKeepTheTracesButNeitherIdsNorOrder) {
  const Records records = crowd();
  const auto [release, true_ids, utility] = defend(records, {});
  EXPECT_TRUE(std::ranges::is_sorted(release.people));
  EXPECT_FALSE(std::ranges::is_sorted(true_ids));
  for (PersonId pseudonym = 0; pseudonym < release.people.size(); ++pseudonym) {
    const auto person =
        std::ranges::find(records.people, true_ids[pseudonym]) - records.people.begin();
    EXPECT_EQ(points_of(release, pseudonym), points_of(records, person));
    EXPECT_FALSE(std::ranges::binary_search(records.people, release.people[pseudonym]));
  }
  EXPECT_EQ(utility.loss, 0);
  EXPECT_EQ(utility.count_error, 0);
  EXPECT_EQ(utility.steps_kept, 1);
  EXPECT_NEAR(utility.mean_time_error_seconds, kHour / 2.0, 60);
}

TEST(TraceDefences, PseudonymsAgreeOnlyUnderOneKey) {
  const Records records = crowd();
  EXPECT_NE(defend(records, {}, 1).release.people, defend(records, {}, 2).release.people);
  const TraceDefence keyed{.key = Secret{7}};
  EXPECT_EQ(defend(records, keyed, 1).release.people, defend(records, keyed, 2).release.people);
}

TEST(TraceDefences, ARotatedPseudonymLastsOnePeriod) {
  const auto [release, true_ids, utility] = defend(crowd(), {.rotate = SlotLength::parse("1d")});
  std::set<std::pair<std::string, Seconds>> person_days;
  for (PersonId pseudonym = 0; pseudonym < release.people.size(); ++pseudonym) {
    const Seconds day = release.rows[pseudonym].front().time / kDay;
    EXPECT_EQ(release.rows[pseudonym].back().time / kDay, day);
    EXPECT_TRUE(person_days.emplace(true_ids[pseudonym], day).second);
  }
  EXPECT_LT(utility.steps_kept, 1);
}

TEST(TraceDefences, HidingDropsExactlyTheRarePoints) {
  std::map<Where, int> expected = counts_of(crowd());
  std::erase_if(expected, [](const auto& cell) { return cell.second < 8; });
  const DefendedTraces defended = defend(crowd(), {.hide_below = 8});
  EXPECT_EQ(counts_of(defended.release), expected);
  EXPECT_GT(defended.utility.hidden, 0.2);
}

TEST(TraceDefences, AHiddenPlaceIsNotListed) {
  const Records records = testing::make_records({{"a", 0, 0}, {"b", 0, 0}, {"b", kHour, 1}},
                                                {.names = {"clinic", "home of b"}});
  EXPECT_EQ(defend(records, {.hide_below = 2}).release.places.names,
            std::vector<std::string>{"clinic"});
}

TEST(TraceDefences, SwappingKeepsTheCountsAndBreaksTheTraces) {
  const DefendedTraces defended = defend(crowd(), {.swap = 1});
  EXPECT_EQ(counts_of(defended.release), counts_of(crowd()));
  EXPECT_EQ(defended.utility.count_error, 0);
  EXPECT_LT(defended.utility.steps_kept, 0.5);
  EXPECT_EQ(defend(crowd(), {.swap = 0}).utility.steps_kept, 1);
}

TEST(TraceDefences, MergingLeavesNoTraceWithFewerThanKPeopleWhateverElseIsDone) {
  for (const int k : {2, 5, 100}) {
    const Records release = defend(crowd(), {.noise_m = 300,
                                             .grid = Grid::square(2000),
                                             .slot = SlotLength::parse("6h"),
                                             .swap = 0.1,
                                             .merge = k,
                                             .hide_below = k + 1,
                                             .rotate = SlotLength::parse("1d")})
                                .release;
    std::map<std::set<Where>, int> alike;
    for (PersonId pseudonym = 0; pseudonym < release.people.size(); ++pseudonym) {
      ++alike[points_of(release, pseudonym)];
    }
    EXPECT_FALSE(alike.empty());
    for (const auto& [trace, people] : alike) {
      EXPECT_GE(people, k);
    }
  }
  EXPECT_TRUE(defend(crowd(), {.merge = 204}).release.people.empty());
}

TEST(TraceDefences, MergingGroupsLikeTraces) {
  SeededRandom random(1);
  std::vector<testing::Row> rows;
  rows.reserve(64);
  for (PlaceId person = 0; person < 64; ++person) {
    rows.push_back({std::to_string(mix(person)), 0, person / 4});
  }
  const Records records = testing::make_records(rows, testing::random_places(16, random));
  EXPECT_EQ(defend(records, {.merge = 4}).utility.loss, 0);
}

TEST(TraceDefences, NoiseFollowsThePlanarLaplaceLaw) {
  for (const Frame frame : {Frame::kMetres, Frame::kDegrees}) {
    const Position origin{65, 179.999};
    const auto [release, true_ids, utility] =
        defend(one_point_each(8000, {frame, {}, {origin}}), {.noise_m = 1000});
    double within_mean = 0;
    double north = 0;
    for (const Record& row : release.rows.items) {
      const Position at = release.places.positions[row.place];
      within_mean += distance_m(origin, at, frame) < 1000 ? 1 : 0;
      north += at.north > origin.north ? 1 : 0;
    }
    EXPECT_NEAR(within_mean / 8000, 1 - 3 * std::exp(-2), 0.02);
    EXPECT_NEAR(north / 8000, 0.5, 0.025);
    EXPECT_NEAR(*utility.mean_error_m, 1000, 30);
  }
}

TEST(TraceDefences, RandomisedResponseHasOddsOfExpEpsilon) {
  const Records release =
      defend(one_point_each(12000, {.names = {"a", "b", "c"}}), {.response = std::log(4)}).release;
  std::array<double, 3> counts{};
  for (const Record& row : release.rows.items) {
    ++counts.at(row.place);
  }
  EXPECT_NEAR(counts[0], 8000, 200);
  EXPECT_NEAR(counts[1], 2000, 160);
}

TEST(TraceDefences, ASeededResultDoesNotDependOnTheThreads) {
  std::set<std::map<Where, int>> results;
  for (const std::size_t threads : {1, 3}) {
    with_threads(threads, [&] {
      results.insert(
          counts_of(defend(crowd(), {.noise_m = 500, .response = 8, .merge = 2}).release));
    });
  }
  EXPECT_EQ(results.size(), 1);
}

TEST(TraceDefences, RefusesWhatTheDataCantTake) {
  EXPECT_THROW(defend(one_point_each(2, {.names = {"a"}}), {.noise_m = 100}), UsageError);
  EXPECT_THROW(defend(crowd(), {.rotate = SlotLength::parse("30min")}), UsageError);
  EXPECT_THROW(defend(crowd(), {.merge = 1}), UsageError);
}

}  // namespace
}  // namespace ashtrace
