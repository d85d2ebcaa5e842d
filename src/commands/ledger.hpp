#pragma once

#include <optional>
#include <string>

#include "ashtrace/commands/outcome.hpp"

namespace ashtrace {

struct LedgerOptions {
  std::optional<std::string> ledger;
  /// With none, all sources are shown, and a cap is the default source's.
  std::optional<std::string> source;
  std::optional<double> cap;
  std::optional<double> cap_delta;
  std::optional<std::string> per;
  std::optional<std::string> unit;
  bool remove_cap = false;
};

/// Shows what each source has spent, after setting or removing a cap if asked to.
Outcome run_ledger(const LedgerOptions& options);

}  // namespace ashtrace
