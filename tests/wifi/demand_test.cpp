#include <gtest/gtest.h>

#include "ashtrace/wifi/detail/bursts.hpp"
#include "ashtrace/wifi/detail/weights.hpp"

namespace ashtrace::wifi {
namespace {

constexpr std::uint32_t kBinS = 5;
constexpr std::size_t kBins = kHour / kBinS;

/// A train empties for 30 s in every 200.
bool is_burst(std::size_t bin) { return bin % 40 >= 34; }

/// The mean of Poisson counts over the rates drawn for them. A link's odds are over the rate of
/// starts, so links are unbiased if it is 1.
double calibration(double burst_mean, double lull_mean) {
  constexpr int kHours = 100;
  SeededRandom random(1);
  Bursts bursts;
  std::vector<float> counts(kBins);
  std::vector<float> rates(kBins);
  double sum = 0;
  for (int hour = -kHours / 2; hour < kHours; ++hour) {
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      double left = is_burst(bin) ? burst_mean : lull_mean;
      for (counts[bin] = 0; (left -= random.exponential()) > 0;) {
        ++counts[bin];
      }
    }
    bursts.draw_hour(counts, random, rates);
    bursts.learn();
    for (std::size_t bin = 0; bin < kBins && hour >= 0; ++bin) {
      sum += counts[bin] / rates[bin];
    }
  }
  return sum / kHours / kBins;
}

TEST(Bursts, AStartIsNoEvidenceForItself) { EXPECT_NEAR(calibration(2, 2), 1, 0.01); }

TEST(Bursts, TheLullBetweenTrainsGetsItsOwnRate) { EXPECT_NEAR(calibration(8, 0.02), 1, 0.1); }

TEST(Weights, OnlyThoseWhoLeftUnderAnEarlierKeyArriveUnlinked) {
  constexpr std::uint32_t kPeriod = 600;
  const Log log{
      .sensors = 2, .scheme = {8, kPeriod}, .hour_starts = {0}, .hour_of_day = {0}, .bin_s = kBinS};
  const Layout layout{{"A", "B"}, {{"A to B", {0, 1}, {200}}}};
  const Profile profile{{1}, guess_travels(layout)};
  Demand demand{std::vector(2, std::vector<float>(kBins)), {{1}}};
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    demand.starts[0][bin] = is_burst(bin) ? 1 : 0;
  }
  Weights weights;
  weights.update(Graph(log, layout), profile, demand);

  const std::vector<double> chances = profile.travels[0][0].chances(kPeriod);
  for (std::uint16_t since = kBinS / 2; since < kPeriod; since += kBinS) {
    const std::uint32_t time = kPeriod + since;
    double expected = 0;
    for (std::size_t lag = since + 1; lag < chances.size(); ++lag) {
      expected += chances[lag] * demand.starts[0][(time - lag) / kBinS];
    }
    const Node node{.time = time, .bin = time / kBinS, .since_change = since};
    EXPECT_NEAR(weights.rate(1, node) * weights.opening(1, node), expected, 0.01) << since;
  }
}

}  // namespace
}  // namespace ashtrace::wifi
