#pragma once

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"

namespace ashtrace::contest::retail {

/// How far one table's histories lie from another's, from 0 to 1: half by the items bought, and
/// half by the spending in each stretch of 30 days.
class HistoryDistance {
 public:
  HistoryDistance(const Histories& one, const Histories& other);

  double operator()(PersonId in_one, PersonId in_other) const;

 private:
  struct Spending {
    Seconds stretch;
    double sum;
  };

  struct Summary {
    explicit Summary(const Histories& histories);

    Sets items;
    Groups<Spending> spending;
  };

  Summary one_;
  Summary other_;
};

Utility measure_utility(const Sales& original, const Histories& submission);

}  // namespace ashtrace::contest::retail
