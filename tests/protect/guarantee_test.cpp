// Attempts to refute the guarantee, on neighbouring inputs.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "ashtrace/protect/discrete_noise.hpp"
#include "ashtrace/protect/private_counts.hpp"
#include "ashtrace/protect/roc.hpp"
#include "protect/spy_meter.hpp"
#include "support/records.hpp"

namespace ashtrace {
namespace {

using testing::kMonday;
using testing::Row;
using testing::SpyMeter;

struct Neighbours {
  Traces without;
  Traces with;
  Timeline timeline;
};

enum class Target {
  kStaysPut,
  kEverywhereAtOnce,
  kAlwaysMoving,
  kOneRow,
  kOutsideThePeriod,
  kCount
};

Neighbours make_neighbours(SeededRandom& random, std::size_t people, std::size_t places, int hours,
                           Target target) {
  std::vector<Row> rows;
  const std::size_t most_rows = 1 + random.below(2 * hours);
  for (std::size_t person = 0; person < people; ++person) {
    const PlaceId home = random.below(places);
    for (std::size_t left = 1 + random.below(most_rows); left > 0; --left) {
      rows.push_back({std::to_string(person), static_cast<Seconds>(random.below(hours * kHour)),
                      random.chance(0.7) ? home : static_cast<PlaceId>(random.below(places))});
    }
  }
  const Places all = testing::random_places(places, random);
  Neighbours pair{to_traces(testing::make_records(rows, all), SlotLength()),
                  {},
                  slots_of({kMonday, kMonday + hours * kHour}, Clock(), SlotLength(), places)};
  const int step = target == Target::kEverywhereAtOnce ? 60
                   : target == Target::kOneRow         ? 1 << 30
                                                       : 3600;
  for (Seconds time = 0; time < hours * kHour; time += step) {
    rows.push_back({"1 target", target == Target::kOutsideThePeriod ? time + hours * kHour : time,
                    target == Target::kStaysPut ? 0 : static_cast<PlaceId>(random.below(places))});
  }
  pair.with = to_traces(testing::make_records(rows, all), SlotLength());
  return pair;
}

TEST(Guarantee, NoPersonMovesAMeasurementPastItsSensitivity) {
  SeededRandom random(1);
  double nearest = 0;
  for (int trial = 0; trial < 100; ++trial) {
    SCOPED_TRACE(trial);
    const auto target = static_cast<Target>(trial % static_cast<int>(Target::kCount));
    const Neighbours pair = make_neighbours(random, trial < 5 ? 0 : random.below(150),
                                            1 + random.below(200), 1 + random.below(180), target);
    const Budget budget{std::pow(10, random.uniform(-2, 2.5)), 1e-6};
    const Gaps gaps = random.chance(0.3) ? Gaps::kHold : Gaps::kKeep;
    RandomSource noise = RandomSource::seeded(trial);
    SpyMeter first(budget, noise);
    const PrivateCounts release = private_counts(pair.without, pair.timeline, gaps, first);
    SpyMeter second(budget, noise, release.measured.measurements);
    const PrivateCounts replayed = private_counts(pair.with, pair.timeline, gaps, second);

    ASSERT_EQ(first.exact.size(), second.exact.size());
    double spent = 0;
    for (std::size_t i = 0; i < first.exact.size(); ++i) {
      const Measurement& one = first.exact[i];
      const Measurement& other = second.exact[i];
      ASSERT_EQ(std::tuple(one.values.size(), one.sensitivity, one.sigma),
                std::tuple(other.values.size(), other.sensitivity, other.sigma));
      std::int64_t squares = 0;
      for (std::size_t at = 0; at < one.values.size(); ++at) {
        squares += (one.values[at] - other.values[at]) * (one.values[at] - other.values[at]);
      }
      ASSERT_LE(squares, one.sensitivity * one.sensitivity) << one.name;
      ASSERT_TRUE(target != Target::kOutsideThePeriod || squares == 0) << one.name;
      nearest =
          one.name == "table" ? std::max(nearest, std::sqrt(squares) / one.sensitivity) : nearest;
      spent += std::pow(one.sensitivity, 2) / (std::pow(one.sigma, 2) - 4);
    }
    ASSERT_LE(std::sqrt(spent), budget.gaussian_mu());
    // The same answers give the same release, so nothing else of the data reaches it.
    ASSERT_TRUE(std::ranges::equal(release.cells, replayed.cells, [](auto left, auto right) {
      return left.count == right.count && left.margin == right.margin;
    }));
  }
  EXPECT_GT(nearest, 0.999);
}

/// The likelihood-ratio test of one who knows both inputs and sees every raw measurement.
class AttackedMeter : public Meter {
 public:
  AttackedMeter(RandomSource& random, std::size_t target, bool is_in, bool halves_noise)
      : Meter({1, 1e-6}, random),
        random_(random),
        target_(target),
        is_in_(is_in),
        halves_noise_(halves_noise) {}

  double log_odds = 0;

 protected:
  void add_noise(const Query& query, Measurement& measurement) override {
    std::vector<Entry> own;
    bounded_contribution(query, target_, own);
    std::vector<std::int64_t> others = measurement.values;
    for (const Entry& entry : own) {
      others[entry.index] -= entry.amount;
    }
    if (!is_in_) {
      measurement.values = others;
    }
    if (halves_noise_) {
      for (std::int64_t& value : measurement.values) {
        value += discrete_gaussian(measurement.sigma / 2, random_);
      }
    } else {
      Meter::add_noise(query, measurement);
    }
    for (const Entry& entry : own) {
      const double left = measurement.values[entry.index] - others[entry.index];
      log_odds += entry.amount * (left - entry.amount / 2.0) / std::pow(measurement.sigma, 2);
    }
  }

 private:
  RandomSource& random_;
  std::size_t target_;
  bool is_in_;
  bool halves_noise_;
};

MembershipScore worst_case_attack(bool halves_noise) {
  // A few light users, and a target who is in one row throughout.
  const Levels levels(6, {});
  Contributions people;
  people.add_group(std::vector<std::uint32_t>{0, 1, 2, 3, 4, 5});
  for (std::uint32_t cell = 0; cell < 12; ++cell) {
    people.add_group({&cell, 1});
  }
  RandomSource random = RandomSource::seeded(7);
  std::vector<double> scores[2];
  for (int trial = 0; trial < 20'000; ++trial) {
    AttackedMeter meter(random, 0, trial % 2 == 1, halves_noise);
    measure_table(people, 2, levels, meter);
    scores[trial % 2].push_back(meter.log_odds);
  }
  return rate_scores(scores[1], scores[0]);
}

TEST(Guarantee, TheWorstCaseAttackStaysOnTheDeclaredCurveAndCatchesHalfTheNoise) {
  const MembershipScore curve = rate_shifts({Budget{1, 1e-6}.gaussian_mu()});
  ASSERT_NEAR(curve.auc.estimate, 0.5665, 1e-4);
  const auto is_on_curve = [&](const MembershipScore& score) {
    return score.auc.low <= curve.auc.estimate &&
           score.true_positive_rate.low <= curve.true_positive_rate.estimate;
  };
  const MembershipScore real = worst_case_attack(false);
  const MembershipScore halved = worst_case_attack(true);
  RecordProperty("auc", std::to_string(real.auc.estimate));
  RecordProperty("auc_with_half_the_noise", std::to_string(halved.auc.estimate));
  EXPECT_TRUE(is_on_curve(real)) << real.auc.estimate;
  EXPECT_GT(real.auc.estimate, 0.55);
  EXPECT_FALSE(is_on_curve(halved)) << halved.auc.estimate;
}

}  // namespace
}  // namespace ashtrace
