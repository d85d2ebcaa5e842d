#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

namespace ashtrace::linking {

/// One observation: its likelihood under each of N causes, and how much it counts.
template <std::size_t N>
struct Observation {
  std::array<float, N> likelihoods;
  float weight;
};

template <std::size_t N>
std::array<float, N> even_shares() {
  std::array<float, N> shares;
  shares.fill(1.0F / N);
  return shares;
}

/// The shares of the causes by expectation-maximisation, drawn towards `prior` as if that had been
/// seen `prior_weight` times.
template <std::size_t N>
std::array<float, N> fit_mixture(std::span<const Observation<N>> observations,
                                 const std::array<float, N>& prior, double prior_weight) {
  static_assert(N % 4 == 1);
  constexpr int kRounds = 24;
  std::array<float, N> shares = prior;
  for (int round = 0; round < kRounds; ++round) {
    std::array<float, N> pull{};
    for (const auto& [likelihoods, weight] : observations) {
      // Four sums side by side, which a compiler may keep in one vector.
      std::array<float, 4> sums{};
      for (std::size_t first = 0; first + 1 < N; first += 4) {
        for (std::size_t lane = 0; lane < 4; ++lane) {
          sums[lane] += shares[first + lane] * likelihoods[first + lane];
        }
      }
      const float credit = weight / ((sums[0] + sums[2]) + (sums[1] + sums[3]) +
                                     (shares.back() * likelihoods.back() + 1e-20F));
      for (std::size_t cause = 0; cause < N; ++cause) {
        pull[cause] += credit * likelihoods[cause];
      }
    }
    for (std::size_t cause = 0; cause < N; ++cause) {
      shares[cause] = shares[cause] * pull[cause] + prior_weight * prior[cause];
    }
    const float sum = std::accumulate(shares.begin(), shares.end(), 0.0F);
    // The floor keeps a cause alive for a later fit, and clear of slow subnormal numbers.
    std::ranges::transform(shares, shares.begin(),
                           [&](float s) { return std::max(s / sum, 1e-6F); });
  }
  return shares;
}

}  // namespace ashtrace::linking
