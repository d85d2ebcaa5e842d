#include "ashtrace/protect/private_flows.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "ashtrace/protect/private_counts.hpp"
#include "ashtrace/protect/roc.hpp"
#include "protect/spy_meter.hpp"
#include "support/records.hpp"

namespace ashtrace {
namespace {

using testing::kMonday;
using testing::Row;
using testing::SpyMeter;

Timeline timeline_of(int hours, const char* slot) {
  return slots_of({kMonday, kMonday + hours * kHour}, Clock(), SlotLength::parse(slot), 1);
}

std::vector<Measurement> answers_of(const PrivateFlows& flows) {
  std::vector<Measurement> all = flows.ends ? flows.ends->measurements : std::vector<Measurement>();
  all.insert(all.end(), flows.pairs.measurements.begin(), flows.pairs.measurements.end());
  return all;
}

/// Returns how near the two inputs' sums came to their bound.
double expect_neighbourly(const Moves& without, const Moves& with, const Timeline& timeline,
                          const Budget& budget) {
  RandomSource noise = RandomSource::seeded(timeline.size());
  SpyMeter first(budget, noise);
  const PrivateFlows release = private_flows(without, timeline, first);
  SpyMeter second(budget, noise, answers_of(release));
  const PrivateFlows replayed = private_flows(with, timeline, second);
  EXPECT_EQ(first.exact.size(), second.exact.size());
  double spent = 0;
  double moved = 0;
  for (std::size_t i = 0; i < first.exact.size(); ++i) {
    const Measurement& one = first.exact[i];
    const Measurement& other = second.exact.at(i);
    EXPECT_EQ(std::tuple(one.values.size(), one.sensitivity, one.sigma),
              std::tuple(other.values.size(), other.sensitivity, other.sigma));
    std::int64_t squares = 0;
    for (std::size_t at = 0; at < one.values.size(); ++at) {
      squares += (one.values[at] - other.values.at(at)) * (one.values[at] - other.values.at(at));
    }
    EXPECT_LE(squares, one.sensitivity * one.sensitivity) << one.name;
    spent += std::pow(one.sensitivity, 2) / (std::pow(one.sigma, 2) - 4);
    moved += squares / std::pow(one.sigma, 2);
  }
  EXPECT_LE(std::sqrt(spent), budget.gaussian_mu());
  // The same answers give the same release, so nothing else of the data reaches it.
  EXPECT_EQ(release.estimate.means, replayed.estimate.means);
  EXPECT_TRUE(std::ranges::equal(release.estimate.cells, replayed.estimate.cells,
                                 [](auto left, auto right) {
                                   return left.count == right.count && left.margin == right.margin;
                                 }));
  EXPECT_TRUE(std::ranges::all_of(release.estimate.means,
                                  [](float mean) { return mean >= 0 && mean < 1e9; }));
  return std::sqrt(moved) / budget.gaussian_mu();
}

TEST(FlowGuarantee, NoPersonsTraceMovesAMeasurementPastItsSensitivity) {
  SeededRandom random(1);
  double nearest = 0;
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const Places places = testing::random_places(1 + random.below(14), random);
    const int hours = 1 + random.below(100);
    const Timeline timeline = timeline_of(hours, std::array{"1h", "1d", "1w"}[trial % 3]);
    std::vector<Row> rows;
    for (std::size_t left = trial < 3 ? 0 : random.below(2000); left > 0; --left) {
      rows.push_back({std::to_string(random.below(100)),
                      static_cast<Seconds>(random.below(hours * kHour)),
                      static_cast<PlaceId>(random.below(places.size()))});
    }
    const auto moves = [&] {
      return to_moves(testing::make_records(rows, places), timeline.length, {.min_stay = 0});
    };
    const Moves without = moves();
    // The target shuttles between two places or roams, each minute or each few hours.
    const std::size_t reach =
        random.chance(0.5) ? std::min<std::size_t>(2, places.size()) : places.size();
    for (Seconds time = 0, step = random.chance(0.5) ? 60 : 10'000; time < hours * kHour;
         time += step) {
      rows.push_back({"1 target", time, static_cast<PlaceId>(random.below(reach))});
    }
    const Budget budget{std::pow(10, random.uniform(-2, 2.5)), 1e-6};
    nearest = std::max(nearest, expect_neighbourly(without, moves(), timeline, budget));
  }
  EXPECT_GT(nearest, 0.98);
}

Trip trip_at(Seconds time, PlaceId origin, PlaceId destination) {
  return {{static_cast<std::uint32_t>(kMonday + time), origin}, {kNoTime, destination}};
}

TEST(FlowGuarantee, NorDoesOneTripWithNoId) {
  SeededRandom random(2);
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const Timeline timeline = timeline_of(48, std::array{"1h", "1d", "1w"}[trial % 3]);
    Trips trips{testing::random_places(10, random)};
    for (std::size_t left = 1 + random.below(trial * 100 + 1); left > 0; --left) {
      trips.rows.push_back(trip_at(random.below(48 * kHour), random.below(10), random.below(10)));
    }
    const Moves with = to_moves(trips, timeline.length);
    trips.rows.pop_back();
    EXPECT_GT(expect_neighbourly(to_moves(trips, timeline.length), with, timeline, {1, 1e-6}), 0.5);
  }
}

/// Tells from the published table alone whether a rider with 500 trips on one route is in it.
MembershipScore attack_on_release(const Budget& budget) {
  SeededRandom random(3);
  const Timeline timeline = timeline_of(48, "1w");
  Trips trips{.places = testing::random_places(3, random), .has_riders = true};
  trips.people.resize(201);
  for (PersonId rider = 0; rider < 200; ++rider) {
    trips.rows.push_back(trip_at(0, random.below(3), random.below(3)));
    trips.riders.push_back(rider);
  }
  const Moves without = to_moves(trips, timeline.length);
  trips.rows.resize(700, trip_at(0, 0, 1));
  trips.riders.resize(700, 200);
  const Moves with = to_moves(trips, timeline.length);

  RandomSource noise = RandomSource::seeded(4);
  std::vector<double> scores[2];
  for (int trial = 0; trial < 2000; ++trial) {
    Meter meter(budget, noise);
    const PrivateFlows flows = private_flows(trial % 2 == 1 ? with : without, timeline, meter);
    scores[trial % 2].push_back(flows.estimate.means[flows.cell_of({0, 0, 1})]);
  }
  return rate_scores(scores[1], scores[0]);
}

TEST(FlowGuarantee, AnAttackOnTheReleaseStaysUnderTheDeclaredCurveAndCatchesALargerBudget) {
  const MembershipScore curve = rate_shifts({Budget{1, 1e-6}.gaussian_mu()});
  const MembershipScore real = attack_on_release({1, 1e-6});
  EXPECT_LE(real.auc.low, curve.auc.estimate);
  EXPECT_LE(real.true_positive_rate.low, curve.true_positive_rate.estimate);
  EXPECT_GT(attack_on_release({4, 1e-6}).auc.low, curve.auc.estimate);
}

/// Commuters among 40 places in a week, nearer more often, and 150 more between the two `far` ones.
Moves commuters(const Timeline& timeline, std::pair<PlaceId, PlaceId> far) {
  SeededRandom random(5);
  Trips trips{.places = testing::random_places(40, random), .has_riders = true};
  trips.people.resize(6150);
  for (PersonId rider = 0; rider < trips.people.size(); ++rider) {
    auto [home, work] = far;
    for (bool is_found = rider < 150; !is_found;) {
      home = random.below(40);
      work = random.below(40);
      const Position from = trips.places.positions[home];
      const Position to = trips.places.positions[work];
      is_found =
          random.chance(std::exp(-std::hypot(from.north - to.north, from.east - to.east) / 2000));
    }
    for (int day = 0; day < 5; ++day) {
      trips.rows.push_back(trip_at(day * kDay + 7 * kHour + random.below(2 * kHour), home, work));
      trips.rows.push_back(trip_at(day * kDay + 16 * kHour + random.below(3 * kHour), work, home));
    }
    trips.riders.resize(trips.rows.size(), rider);
  }
  return to_moves(trips, timeline.length);
}

TEST(PrivateFlows, DenoisingBeatsTheNoiseAndKeepsTotalsAndSurprises) {
  for (const char* slot : {"1w", "1h"}) {
    SCOPED_TRACE(slot);
    const Timeline timeline = timeline_of(168, slot);
    const Moves moves = commuters(timeline, {0, 39});
    RandomSource noise = RandomSource::seeded(6);
    Meter meter({1, 1e-6}, noise);
    const PrivateFlows flows = private_flows(moves, timeline, meter);
    std::vector<double> truth(1600);
    for (const Move& move : moves.people.items) {
      ++truth[move.origin * 40 + move.destination];
    }
    std::vector<double> totals(1600);
    for (std::size_t cell = 0; cell < flows.estimate.means.size(); ++cell) {
      totals[cell / timeline.size()] += flows.estimate.means[cell];
    }
    double error = 0;
    double surplus = 0;
    for (std::size_t pair = 0; pair < truth.size(); ++pair) {
      error += std::abs(totals[pair] - truth[pair]) / truth.size();
      surplus += totals[pair] - truth[pair];
    }
    // The mean size of the noise that a commuter's norm calls for.
    const double of_noise = 0.8 * std::sqrt(50) / meter.mu();
    EXPECT_LT(error, 0.5 * of_noise);
    EXPECT_LT(std::abs(surplus), 0.06 * moves.people.items.size());
    EXPECT_NEAR(totals[39], truth[39], 0.2 * truth[39]);
  }
}

}  // namespace
}  // namespace ashtrace
