#pragma once

#include <vector>

#include "ashtrace/contest/linkage/ranks.hpp"
#include "ashtrace/contest/rules/households/tables.hpp"

namespace ashtrace::contest::households {

/// How far a table's rows lie from the original's, half by quasi-identifiers and half by the ranks
/// of amounts. Two households at random are 1 apart on average. Both tables must outlive it.
class RowDistance {
 public:
  RowDistance(const Survey& survey, const Table& table);

  double operator()(std::size_t row, PersonId household) const;

 private:
  const Table& original_;
  const Table& table_;
  /// For each quasi-identifier, the chance that two households differ: the cost of hiding it.
  std::vector<double> differ_;
  std::vector<std::vector<float>> original_ranks_;
  std::vector<std::vector<float>> ranks_;
  double trait_weight_ = 0;
  double amount_weight_ = 0;
};

Utility measure_utility(const Survey& survey, const Submission& submission);

}  // namespace ashtrace::contest::households
