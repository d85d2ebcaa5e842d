#pragma once

#include "ashtrace/contest/linkage/linkage.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"

namespace ashtrace::contest::retail {

/// A pseudonym's lines at one time, and the chance that they are one customer's.
struct ReceiptClaim {
  std::span<const Line> lines;
  double chance;
};

/// For each customer, the released receipts that may be theirs: those of the pseudonyms that they
/// may be, and under any pseudonym those that hold one of their known lines.
Groups<ReceiptClaim> claim_receipts(const Histories& known, const Histories& release,
                                    const Linkage& linkage);

}  // namespace ashtrace::contest::retail
