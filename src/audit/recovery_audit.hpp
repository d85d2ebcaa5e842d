#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/audit/period.hpp"
#include "ashtrace/audit/subject.hpp"
#include "ashtrace/model/published_counts.hpp"
#include "ashtrace/recovery/score.hpp"

namespace ashtrace {

/// The table that the holder means to publish.
struct HolderTable {
  PublishedCounts counts;
  /// The traces at its places and slots.
  Traces truth;
  /// How it was understood, in whole sentences.
  std::vector<std::string> notes;
};

struct RecoveryAudit {
  std::string resolution;
  /// Unset for all of it.
  std::optional<DayRun> period;
  /// What was assumed, in whole sentences.
  std::vector<std::string> notes;
  /// Whether the table and the truth seem not to fit, so that the scores may be too low.
  bool doubts_truth = false;
  Score best;
  Score paper;
  /// On exact counts. Unset for one person.
  std::optional<Control> control;
  /// Set if the holder's own table was attacked: `best` on exact counts at the table's resolution.
  std::optional<Score> exact_counts;

  /// The most that either method, or the floor, gets right.
  double headline() const { return std::max(best.headline(), paper.headline()); }
};

/// The days that audit_recovery attacks; unset for all.
std::optional<DayRun> recovery_period(const Subject& subject);

/// Why counts made from these traces can't be attacked, or aren't worth it; nothing if they are.
std::optional<std::string> why_no_recovery(const Subject& subject);

/// Attacks the exact counts of the traces.
Part<RecoveryAudit> audit_recovery(const Subject& subject);

/// Attacks the holder's table. Throws InputError if it can't be set against the traces.
Part<RecoveryAudit> audit_table(const HolderTable& table, const AuditSettings& settings);

/// Recovers and scores, without the stages.
Score score_attack(const Counts& counts, const Traces& truth, std::uint64_t seed,
                   RecoveryMethod method = RecoveryMethod::kBest);

}  // namespace ashtrace
