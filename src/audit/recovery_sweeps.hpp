#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/audit/recovery_audit.hpp"

namespace ashtrace {

struct RecoveryAt {
  /// "500m", "1h" or "2,000".
  std::string setting;
  Score score;
};

/// The sweeps of Xu et al. (2017), with short runs of `best` on exact counts.
struct RecoverySweeps {
  /// Of the sweeps over cells and slots. That over people has the period of audit_recovery.
  std::optional<DayRun> period;
  std::vector<RecoveryAt> cells;
  std::vector<RecoveryAt> slots;
  std::vector<RecoveryAt> people;
};

/// `known` spares one run if it is the result of audit_recovery.
RecoverySweeps sweep_recovery(const Subject& subject, const RecoveryAudit& known);

}  // namespace ashtrace
