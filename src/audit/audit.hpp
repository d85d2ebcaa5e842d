#pragma once

#include <optional>

#include "ashtrace/audit/defence_audit.hpp"
#include "ashtrace/audit/recovery_sweeps.hpp"
#include "ashtrace/audit/singling_out.hpp"
#include "ashtrace/audit/subject.hpp"
#include "ashtrace/audit/trip_audit.hpp"

namespace ashtrace {

struct LinkAudit {
  /// Of the second half of the period against the first, at the data's own resolution.
  Linkability linking;
  /// The local time at which the second half begins.
  Seconds local_cut = 0;
  /// How many people were drawn, where everybody is too many.
  std::optional<std::size_t> sample;
};

/// Everything that an audit measures. It holds no ID and no trace.
struct Audit {
  SinglingOut singling_out;
  /// Left to the caller, and with no reason if the rows aren't trips.
  Part<TripAudit> trips;
  Part<LinkAudit> linkability;
  Part<RecoveryAudit> recovery;
  std::optional<RecoverySweeps> recovery_sweeps;
  /// Against the exact counts.
  Part<Membership> membership;
  std::optional<DefenceAudit> defences;
};

/// Runs every attack that applies. `table`, if given, is attacked in place of the traces' exact
/// counts; InputError is thrown if it can't be set against them.
Audit audit_subject(const Subject& subject, const std::optional<HolderTable>& table,
                    bool tries_defences);

}  // namespace ashtrace
