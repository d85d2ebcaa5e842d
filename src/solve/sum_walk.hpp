#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ashtrace/base/random.hpp"
#include "ashtrace/solve/sum_bounds.hpp"

namespace ashtrace {

/// A short cut for the usual case, in which an unknown can reach its bound: it is put there, and
/// the sums that this breaks are mended one by one. Success is a proof, and failure shows nothing.
/// It nearly always succeeds in tables of two axes.
class SumWalk {
 public:
  /// `start` is a solution, and may go on with more values. The other arguments must outlive this.
  SumWalk(const KnownSums& sums, std::span<const Range> bounds,
          const Groups<std::uint32_t>& sums_of, std::span<const double> start);

  /// Whether it found a solution in which `sign` times the sum of `terms` is `goal` or more.
  /// Adds the entries that it touched to `work`.
  bool reaches(std::span<const std::uint32_t> terms, double sign, double goal, std::uint64_t& work);

 private:
  struct Change {
    std::uint32_t unknown;
    double amount;
  };

  double excess(std::uint32_t sum, double change = 0) const;
  /// The change that best mends `sum`; of amount 0 if none does.
  Change best_mend(std::uint32_t sum);
  void apply(Change change);

  const KnownSums& sums_;
  std::span<const Range> bounds_;
  const Groups<std::uint32_t>& sums_of_;
  std::vector<double> values_;
  std::vector<double> totals_;
  /// Of the attempt at hand. An unknown is only ever moved one way in it.
  std::vector<Change> changes_;
  std::vector<std::int8_t> direction_;
  std::vector<std::uint32_t> broken_;
  SeededRandom random_{0};
};

}  // namespace ashtrace
