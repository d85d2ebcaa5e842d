#pragma once

#include <array>
#include <span>
#include <vector>

#include "ashtrace/base/random.hpp"

namespace ashtrace::wifi {

/// From the gamma distribution of scale 1.
double draw_gamma(double shape, SeededRandom& random);

/// How arrivals at a sensor rise and fall within the hour: a hidden Markov chain, whose levels and
/// transitions are learned. With one rate for the hour, two trains at once would look like a crowd
/// walking from one to the other. With fixed levels, the lull between trains gets too high a rate,
/// and journeys that end in it are taken for new ones.
class Bursts {
 public:
  Bursts();

  /// Draws a level for each of an hour's bins, and writes rates that are in proportion to its own.
  void draw_hour(std::span<const float> counts, SeededRandom& random, std::span<float> rates);

  /// Learns the levels and transitions from the hours drawn since the last call.
  void learn();

 private:
  static constexpr std::size_t kLevels = 12;
  using ByLevel = std::array<float, kLevels>;

  /// As multiples of the hour's mean.
  ByLevel levels_;
  std::array<ByLevel, kLevels> transitions_;
  std::array<ByLevel, kLevels> seen_{};
  /// Over the bins drawn at each level: the sum of their counts, and of their hours' means.
  ByLevel arrivals_{};
  ByLevel exposures_{};
  std::vector<ByLevel> beliefs_;
};

}  // namespace ashtrace::wifi
