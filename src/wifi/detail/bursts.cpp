#include "ashtrace/wifi/detail/bursts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace ashtrace::wifi {
namespace {

/// Of the gamma distribution of a bin's rate about its level, which fills the gaps between levels.
constexpr float kShape = 40;
/// How many arrivals a level's last value counts for, so that one that is hardly used stays put.
constexpr float kInertia = 5;

}  // namespace

// Marsaglia and Tsang (2000).
double draw_gamma(double shape, SeededRandom& random) {
  if (shape < 1) {
    const double larger = draw_gamma(shape + 1, random);
    return larger * std::exp(-random.exponential() / shape) + 1e-30;
  }
  const double base = shape - 1.0 / 3;
  for (;;) {
    const double normal = random.normal();
    const double root = 1 + normal / std::sqrt(9 * base);
    const double cube = root * root * root;
    const double uniform = random.uniform();
    if (root > 0 &&
        (uniform < 1 - 0.0331 * normal * normal * normal * normal ||
         std::log(uniform) < normal * normal / 2 + base * (1 - cube + std::log(cube)))) {
      return base * cube;
    }
  }
}

Bursts::Bursts() {
  for (std::size_t level = 0; level < kLevels; ++level) {
    levels_[level] = std::pow(1.6, level - 6.0);
    seen_[level][level] = 0.5F;
  }
  learn();
}

void Bursts::learn() {
  for (std::size_t from = 0; from < kLevels; ++from) {
    constexpr float kPrior = 0.05F;
    const float total = std::accumulate(seen_[from].begin(), seen_[from].end(), kPrior * kLevels);
    std::ranges::transform(seen_[from], transitions_[from].begin(),
                           [&](float count) { return (count + kPrior) / total; });
    levels_[from] = (arrivals_[from] + kInertia) / (exposures_[from] + kInertia / levels_[from]);
  }
  seen_ = {};
  arrivals_ = exposures_ = {};
}

// Forward filtering, backward sampling.
void Bursts::draw_hour(std::span<const float> counts, SeededRandom& random,
                       std::span<float> rates) {
  const float mean = std::accumulate(counts.begin(), counts.end(), 0.1F) / counts.size();
  const auto likelihoods_of = [&](float count) {
    ByLevel logs;
    std::ranges::transform(levels_, logs.begin(), [&](float level) {
      return count * std::log(level) - (count + kShape) * std::log(kShape + mean * level);
    });
    const float most = std::ranges::max(logs);
    std::ranges::transform(logs, logs.begin(),
                           [&](float log) { return std::exp(std::max(log - most, -30.0F)); });
    return logs;
  };
  std::vector<ByLevel> of_small_counts;
  beliefs_.resize(counts.size());
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const auto count = static_cast<std::size_t>(counts[bin]);
    while (count < 64 && of_small_counts.size() <= count) {
      of_small_counts.push_back(likelihoods_of(of_small_counts.size()));
    }
    const ByLevel likelihoods = count < 64 ? of_small_counts[count] : likelihoods_of(counts[bin]);
    ByLevel belief{};
    for (std::size_t from = 0; from < kLevels; ++from) {
      const float before = bin == 0 ? 1 : beliefs_[bin - 1][from];
      for (std::size_t to = 0; to < kLevels; ++to) {
        belief[to] += before * transitions_[from][to];
      }
    }
    std::ranges::transform(belief, likelihoods, belief.begin(), std::multiplies());
    const float scale = 1 / std::reduce(belief.begin(), belief.end());
    std::ranges::transform(belief, beliefs_[bin].begin(),
                           [&](float chance) { return chance * scale; });
  }
  for (std::size_t bin = counts.size(), next = kLevels; bin-- > 0;) {
    ByLevel sums;
    float total = 0;
    for (std::size_t level = 0; level < kLevels; ++level) {
      sums[level] = total +=
          beliefs_[bin][level] * (next < kLevels ? transitions_[level][next] : 1);
    }
    const float pick = random.uniform() * total;
    const std::size_t level =
        std::count_if(sums.begin(), sums.end() - 1, [&](float sum) { return sum <= pick; });
    if (next < kLevels) {
      ++seen_[level][next];
    }
    next = level;
    arrivals_[level] += counts[bin];
    exposures_[level] += mean;
    // The mean in place of a draw would count each start as evidence for itself, and so lose links.
    rates[bin] = draw_gamma(kShape + counts[bin], random) / (kShape / (mean * levels_[level]) + 1);
  }
}

}  // namespace ashtrace::wifi
