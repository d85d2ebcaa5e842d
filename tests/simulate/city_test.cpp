#include "ashtrace/simulate/city.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kSlotsADay = 48;

double share_elsewhere(const Records& records, std::size_t slot, std::size_t other_slot) {
  double moved = 0;
  for (std::size_t person = 0; person < records.people.size(); ++person) {
    moved += records.rows[person][slot].place != records.rows[person][other_slot].place;
  }
  return moved / static_cast<double>(records.people.size());
}

TEST(City, HasOneRowForEachPersonAndSlotInTheModelsOrder) {
  const Records records = simulate_city({.people = 120, .places = 40, .days = 2}).records;
  EXPECT_TRUE(std::ranges::is_sorted(records.people));
  EXPECT_TRUE(std::ranges::is_sorted(records.places.positions));
  EXPECT_EQ(records.places.size(), 40U);
  ASSERT_EQ(records.rows.size(), 120U);
  for (std::size_t person = 0; person < 120; ++person) {
    ASSERT_EQ(records.rows[person].size(), 2 * kSlotsADay);
    for (std::size_t slot = 0; slot < 2 * kSlotsADay; ++slot) {
      ASSERT_EQ(records.rows[person][slot].time, kCityStart + slot * 30 * kMinute);
      ASSERT_LT(records.rows[person][slot].place, 40U);
    }
  }
}

TEST(City, AFifthOfPeopleMoveInTheRushHourAndFewAtNight) {
  for (const std::uint64_t places : {300, 8000}) {
    const Records records = simulate_city({.people = 5000, .places = places, .days = 2}).records;
    double busiest = 0;
    for (std::size_t slot = kSlotsADay; slot + 1 < 2 * kSlotsADay; ++slot) {
      busiest = std::max(busiest, share_elsewhere(records, slot, slot + 1));
    }
    EXPECT_NEAR(busiest, 0.2, 0.04) << places;
    EXPECT_LT(share_elsewhere(records, kSlotsADay + 6, kSlotsADay + 7), 0.04);
  }
}

TEST(City, DaysResembleEachOtherWithoutRepeatingAndWeekendsDiffer) {
  const Records records = simulate_city({.people = 2000}).records;
  const auto at = [](std::size_t day, std::size_t hour) { return day * kSlotsADay + 2 * hour; };
  EXPECT_GT(share_elsewhere(records, at(1, 11), at(2, 11)), 0.25);
  EXPECT_LT(share_elsewhere(records, at(1, 11), at(2, 11)), 0.5);
  EXPECT_GT(share_elsewhere(records, at(1, 3), at(1, 10)),
            2 * share_elsewhere(records, at(6, 3), at(6, 10)));
}

TEST(City, DependsOnTheSeedAndNotOnThreads) {
  const CityOptions options{.people = 500, .days = 2, .missed = 0.2, .crowds = 2, .seed = 3};
  Groups<Record> alone;
  with_threads(1, [&] { alone = simulate_city(options).records.rows; });
  EXPECT_EQ(simulate_city(options).records.rows, alone);
  CityOptions other = options;
  other.seed = 4;
  EXPECT_NE(simulate_city(other).records.rows, alone);
}

TEST(City, GapsDropTheirShareOfRowsButNobody) {
  for (const double missed : {0.3, 0.99}) {
    const Records records = simulate_city({.people = 2000, .days = 2, .missed = missed}).records;
    EXPECT_NEAR(static_cast<double>(records.rows.items.size()) / (2000 * 2 * kSlotsADay),
                1 - missed, 0.015);
    EXPECT_EQ(std::ranges::adjacent_find(records.rows.starts), records.rows.starts.end());
  }
}

TEST(City, CrowdsAreWhereTheTruthSays) {
  const City city = simulate_city({.people = 6000, .slot = "1h", .crowds = 20});
  ASSERT_EQ(city.crowds.size(), 20U);
  for (const Crowd& crowd : city.crowds) {
    EXPECT_GE(crowd.people, 100U);
    EXPECT_LE(crowd.people, 1000U);
    EXPECT_EQ(crowd.end - crowd.start, 3 * kHour);
    for (Seconds time = crowd.start; time < crowd.end; time += kHour) {
      std::size_t present = 0;
      for (std::size_t person = 0; person < 6000; ++person) {
        present += city.records.rows[person][(time - kCityStart) / kHour].place == crowd.place;
      }
      EXPECT_GE(present, crowd.people);
    }
  }
}

TEST(City, WorksWithOnePersonAndOnePlace) {
  EXPECT_EQ(
      simulate_city({.people = 1, .places = 1, .days = 1, .crowds = 3}).records.rows[0].size(),
      kSlotsADay);
}

TEST(City, RefusesBadOptions) {
  EXPECT_THROW(simulate_city({.people = 0}), UsageError);
  EXPECT_THROW(simulate_city({.slot = "2d"}), UsageError);
  EXPECT_THROW(simulate_city({.missed = 1}), UsageError);
  EXPECT_THROW(simulate_city({.people = 10'000'000, .days = 100}), UsageError);
}

}  // namespace
}  // namespace ashtrace
