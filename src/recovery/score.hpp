#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ashtrace/model/counts.hpp"
#include "ashtrace/model/traces.hpp"
#include "ashtrace/model/tracks.hpp"
#include "ashtrace/recovery/recover.hpp"

namespace ashtrace {

enum class Pairing {
  /// One to one, for the most agreement.
  kBest,
  /// Each person in turn takes the best track left, as in Xu et al.
  kGreedy,
};

/// "best" or "greedy". Throws UsageError.
Pairing parse_pairing(std::string_view text);

struct ScoreOptions {
  Pairing pairing = Pairing::kBest;
  /// Also pairs each night and each day on its own, which takes as long again.
  bool by_stage = true;
  /// What the tracks add up to, if the caller has it already.
  const Counts* counts = nullptr;
};

/// The share of scored person-slots whose error is at most `metres`.
struct ErrorShare {
  double metres;
  double share;
};

/// The scored points whose confidence is `at_least` or more.
struct ConfidenceBand {
  double at_least;
  double share_of_points;
  double accuracy;
};

/// Shares are of the slots in which a paired person was really seen. A figure that has nothing to
/// be measured on is NaN.
struct Score {
  Pairing pairing = Pairing::kBest;
  std::size_t people = 0;
  std::size_t tracks = 0;
  std::size_t unpaired_people = 0;

  double accuracy = 0;
  /// Over the slots spent away from the person's most visited place.
  double away_accuracy = 0;
  /// With each night, and each day, paired on its own.
  std::optional<double> night_accuracy;
  std::optional<double> day_accuracy;
  /// The accuracy of the guess that nobody leaves their night-time place.
  double floor_accuracy = 0;

  double mean_error_m = 0;
  /// From 0 m upwards.
  std::vector<ErrorShare> error_distribution;
  /// The share of paired people with an accuracy of 90% or better.
  double well_recovered = 0;
  /// For k = 1 to 5, the share of tracks whose k most visited places no other track shares.
  std::array<double, 5> top_k_uniqueness{};
  /// The share of people whose two most visited places are those of exactly one track.
  double found_by_home_and_work = 0;
  /// The accuracy of the tracks found in that way.
  double found_accuracy = 0;
  /// Empty if the tracks carry no confidence.
  std::vector<ConfidenceBand> confidence_bands;

  /// An accuracy under its floor would understate the risk.
  double headline() const { return accuracy > floor_accuracy ? accuracy : floor_accuracy; }
};

/// Slots are matched by their start, and places by name or else by position, so the two sides need
/// not be numbered alike. Throws InputError if they have no slot or no place in common.
Score score(const Tracks& tracks, const Traces& truth, const ScoreOptions& options = {});

/// An attack on the counts of half the people, scored against each half. What the people outside
/// the counts score is knowledge of the town, not of persons.
struct Control {
  double inside_accuracy = 0;
  double outside_accuracy = 0;
  double inside_away_accuracy = 0;
  double outside_away_accuracy = 0;
};

/// Needs two people or more.
Control run_control(const Traces& truth, Gaps gaps, RecoveryMethod method, Pairing pairing,
                    std::uint64_t seed);

}  // namespace ashtrace
