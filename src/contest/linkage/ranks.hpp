#pragma once

#include <array>
#include <span>
#include <vector>

#include "ashtrace/contest/linkage/linkage.hpp"

namespace ashtrace::contest {

/// Turns values into ranks from 0 to 1 among a sample, and back. Equal values take their middle
/// rank, and values between those of the sample are interpolated. NaN, for unknown, stays NaN.
class RankScale {
 public:
  explicit RankScale(std::vector<double> sample);

  double rank(double value) const;
  std::vector<float> ranks(std::span<const double> values) const;
  double value(double rank) const;

 private:
  std::vector<double> sorted_;
};

/// A number that entries and people both have, as ranks. It learns how much more often than by
/// chance each size of gap occurs between an entry and its person.
class RankClue final : public Clue {
 public:
  RankClue(std::vector<float> entries, std::vector<float> people);

  float evidence(std::size_t entry, PersonId person) const override;
  void add_evidence(std::size_t entry, std::span<float> by_person) const override;
  void learn(const Linkage& linkage) override;

 private:
  /// Two to each halving of the gap; then one for no gap, and one for an unknown value.
  static constexpr std::size_t kSizes = 24;
  using BySize = std::array<float, kSizes + 2>;

  static std::size_t size_of(float gap);
  void fit(const BySize& counts, double doubt);

  std::vector<float> entries_;
  std::vector<float> people_;
  /// Those whose number is known: the others give no evidence.
  std::vector<std::pair<PersonId, float>> known_;
  BySize by_chance_{};
  /// By the gap's half-octave.
  std::array<float, 512> evidence_{};
};

}  // namespace ashtrace::contest
