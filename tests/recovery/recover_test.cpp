#include "ashtrace/recovery/recover.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/model/track_counts.hpp"
#include "ashtrace/recovery/best/agreement.hpp"
#include "ashtrace/recovery/days.hpp"
#include "ashtrace/recovery/score.hpp"
#include "ashtrace/recovery/seating.hpp"
#include "support/dense_assignment.hpp"
#include "support/records.hpp"

namespace ashtrace {
namespace {

using namespace testing;

Counts counts_of(const Records& records, Gaps gaps = Gaps::kKeep) {
  return aggregate(to_traces(records, SlotLength()), gaps);
}

/// Everybody is seen in every hour, and moves now and then.
Records wanderers(SeededRandom& random, std::size_t people, std::size_t places, Seconds hours) {
  std::vector<Row> rows;
  for (std::size_t person = 0; person < people; ++person) {
    PlaceId place = random.below(places);
    for (Seconds hour = 0; hour < hours; ++hour) {
      place = random.chance(0.3) ? random.below(places) : place;
      rows.push_back({"u" + std::to_string(person), hour * kHour, place});
    }
  }
  return make_records(rows, random_places(places, random));
}

TEST(Recover, TracksAddUpToTheCounts) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    SeededRandom random(seed);
    const Records records = random_records(random, 1 + random.below(25), 1 + random.below(40),
                                           1 + random.below(3 * kDay), 1 + random.below(90));
    const Counts counts = counts_of(records, seed % 3 == 0 ? Gaps::kHold : Gaps::kKeep);
    for (const RecoveryMethod method : {RecoveryMethod::kPaper, RecoveryMethod::kBest}) {
      const Tracks tracks = recover(counts, method, seed).tracks;
      EXPECT_EQ(tracks.size(), counts.largest_total());
      EXPECT_EQ(count_tracks(tracks).cells, counts.cells);
    }
  }
}

TEST(Recover, EachOfThePapersStepsCostsWhatADenseSolverFinds) {
  SeededRandom random(5);
  const Counts counts = counts_of(wanderers(random, 60, 90, 24));
  const Tracks tracks = recover(counts, RecoveryMethod::kPaper, 0).tracks;
  const std::vector<Site> sites = lay_out(counts.places);
  constexpr std::int64_t kWorth = 1'000'000;
  for (SlotId slot = 1; slot < counts.timeline.size(); ++slot) {
    Matrix gains(tracks.size());
    std::int64_t total = 0;
    for (std::size_t track = 0; track < tracks.size(); ++track) {
      const Site& last = sites[tracks[track][slot - 1]];
      const Site& before = slot < 6 ? last : sites[tracks[track][slot - 2]];
      const Site expected{2 * last.x - before.x, 2 * last.y - before.y};
      for (std::size_t other = 0; other < tracks.size(); ++other) {
        gains[track].push_back(kWorth - whole_distance(expected, sites[tracks[other][slot]]));
      }
      total += gains[track][track];
    }
    EXPECT_EQ(total, dense_best_gain(gains)) << "slot " << slot;
  }
}

TEST(Recover, ThePaperJoinsDaysByTheirVisits) {
  // Two people trade homes at midnight, so only their days can join them.
  std::vector<Row> rows;
  for (Seconds hour = 0; hour < 48; ++hour) {
    const bool has_moved_in = hour == 24;
    rows.push_back({"a", hour * kHour, has_moved_in ? 1U : 0U});
    rows.push_back({"b", hour * kHour, has_moved_in ? 2U : 3U});
  }
  const Places line{.frame = Frame::kMetres, .positions = {{0, 0}, {0, 90}, {0, 9000}, {0, 9090}}};
  const Traces truth = to_traces(make_records(rows, line), SlotLength());
  const Tracks tracks = recover(aggregate(truth, Gaps::kKeep), RecoveryMethod::kPaper, 0).tracks;
  EXPECT_EQ(score(tracks, truth).accuracy, 1);
}

TEST(Recover, BestIsTheSameOnAnyNumberOfThreadsWhenTracksFormTeams) {
  SeededRandom random(2);
  const Counts counts = counts_of(wanderers(random, 2100, 300, 3));
  Tracks one;
  Tracks four;
  with_threads(1, [&] { one = recover(counts, RecoveryMethod::kBest, 7).tracks; });
  with_threads(4, [&] { four = recover(counts, RecoveryMethod::kBest, 7).tracks; });
  EXPECT_EQ(one.path, four.path);
  EXPECT_EQ(one.confidence, four.confidence);
  EXPECT_EQ(count_tracks(one).cells, counts.cells);
}

TEST(Recover, BestIsNotSureOfPeopleHeldAtTheirLastPlace) {
  // Each roams for three days, at a time of their own, and is then counted where they stopped.
  SeededRandom random(6);
  std::vector<Row> rows;
  for (PlaceId person = 0; person < 30; ++person) {
    const Seconds start = person * 6 * kHour;
    for (Seconds hour = 0; hour < 72; hour += 6) {
      rows.push_back({"u" + std::to_string(person), start + hour * kHour,
                      static_cast<PlaceId>(person * 12 + hour / 6)});
    }
  }
  rows.push_back({"u0", 30 * kDay, 11});
  const Counts counts = counts_of(make_records(rows, random_places(360, random)), Gaps::kHold);
  const Tracks tracks = recover(counts, RecoveryMethod::kBest, 0).tracks;
  const std::size_t slots = tracks.timeline.size();
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    EXPECT_LT(tracks.confidence[track * slots + slots - 48], 30) << "track " << track;
  }
}

TEST(Agreement, FindsEachTrackAmongItsNeighbours) {
  // More than are matched at once. Each is at a place of their own in the second slot.
  constexpr PlaceId kPeople = 5000;
  constexpr PlaceId kHomes = 7;
  SeededRandom random(7);
  std::vector<Row> rows;
  for (PlaceId person = 0; person < kPeople; ++person) {
    rows.push_back({"u" + std::to_string(person), 0, person % kHomes});
    rows.push_back({"u" + std::to_string(person), 12 * kHour, kHomes + person});
  }
  const Counts counts = counts_of(make_records(rows, random_places(kHomes + kPeople, random)));
  const Days days(counts);
  const best::Town town(counts, days);
  best::Sample sample;
  for (TrackId track = 0; track < kPeople; ++track) {
    sample.add_group(
        std::vector<best::Stay>{{town.homes[track], 1}, {town.cells[1][track].place, 2}});
  }
  std::vector<TrackId> order(kPeople);
  std::iota(order.begin(), order.end(), 0);
  for (TrackId first = 0; first < kPeople; first += town.residents(town.homes[first])) {
    random.shuffle(std::span(order).subspan(first, town.residents(town.homes[first])));
  }
  const best::Sample shuffled = best::reordered(sample, order);
  EXPECT_EQ(best::match_tracks(town, shuffled, sample), order);
  EXPECT_NEAR(best::share_of_agreed_outings(town, shuffled, sample),
              std::sqrt(1.0 * kHomes / kPeople), 1e-4);
  for (TrackId track = 0; track < kPeople; ++track) {
    sample[track][1].place = town.cells[1][(track + kPeople / 2) % kPeople].place;
  }
  EXPECT_EQ(best::share_of_agreed_outings(town, shuffled, sample), 0);
}

TEST(Days, TheNightOfCountsInUtcIsTheirQuietestSixHours) {
  SeededRandom random(3);
  std::vector<Row> rows;
  for (PlaceId person = 0; person < 30; ++person) {
    for (Seconds hour = 0; hour < 72; ++hour) {
      const bool is_asleep = hour % 24 >= 15 && hour % 24 <= 21;
      const auto place = static_cast<PlaceId>(is_asleep ? person : random.below(30));
      rows.push_back({"u" + std::to_string(person), hour * kHour, place});
    }
  }
  Records records = make_records(rows, random_places(30, random));
  EXPECT_FALSE(Days(counts_of(records)).note);
  records.clock = Clock::of_offset(0);
  const Days days(counts_of(records));
  EXPECT_THAT(days.starts, ::testing::ElementsAre(0, 15, 39, 63, 72));
  EXPECT_THAT(*days.note, ::testing::HasSubstr("15:00 UTC"));
}

TEST(Days, AutumnsLongDayIsOneDay) {
  constexpr Seconds kSaturdayMidnightInBerlin = 1729893600;
  SeededRandom random(4);
  Records records = wanderers(random, 5, 9, 73);
  for (Record& row : records.rows.items) {
    row.time += kSaturdayMidnightInBerlin - kMonday;
  }
  records.clock = Clock::of_zone("Europe/Berlin");
  const Counts counts = counts_of(records);
  EXPECT_THAT(Days(counts).starts, ::testing::ElementsAre(0, 24, 49, 73));
  EXPECT_EQ(count_tracks(recover(counts, RecoveryMethod::kBest, 0).tracks).cells, counts.cells);
}

}  // namespace
}  // namespace ashtrace
