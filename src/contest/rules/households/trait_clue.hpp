#pragma once

#include <span>
#include <vector>

#include "ashtrace/contest/linkage/linkage.hpp"

namespace ashtrace::contest::households {

/// A quasi-identifier. It learns how often a value is kept and, if there are few values, what each
/// becomes otherwise: so bands, top-coding and renamed values are seen through. Both columns must
/// outlive it.
class TraitClue final : public Clue {
 public:
  TraitClue(std::span<const std::uint32_t> entries, std::span<const std::uint32_t> people);

  float evidence(std::size_t entry, PersonId person) const override;
  void add_evidence(std::size_t entry, std::span<float> by_person) const override;
  void learn(const Linkage& linkage) override;

 private:
  /// `pairs` counts each released value beside each true one, if they are tabulated.
  void fit(std::span<const double> pairs);

  std::span<const std::uint32_t> entries_;
  std::span<const std::uint32_t> people_;
  /// Each value's share of the release.
  std::vector<double> shares_;
  double kept_ = 0.7;
  /// By released value, the evidence for a person who has it; and that for any other.
  std::vector<float> same_;
  float different_ = 0;
  /// Takes their place if the values are few: by released value, then person.
  std::vector<float> table_;
};

}  // namespace ashtrace::contest::households
