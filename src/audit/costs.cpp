#include "ashtrace/audit/costs.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/audit/recovery_audit.hpp"
#include "ashtrace/recovery/best/best.hpp"

namespace ashtrace {

// In about microseconds of one core.
AuditCosts::AuditCosts(const Subject& subject, bool has_table, bool tries_defences) {
  const auto rows = static_cast<double>(subject.own().rows.items.size());
  const auto people = static_cast<double>(subject.own().people.size());
  singling_out = 2e5 + 1.5 * rows;
  linking = 1.5 * rows + 7 * std::min(250 * people, 5e5 + 50 * people);
  membership = 0.3 * rows;

  const bool can_recover = !why_no_recovery(subject);
  if (has_table || can_recover) {
    const Timeline& timeline = subject.traces().timeline;
    const std::optional<DayRun> period = recovery_period(subject);
    const double kept = period ? period->days / (timeline.day_starts().size() - 1.0) : 1;
    const double points = kept * static_cast<double>(subject.largest_total() * timeline.size());
    // Whether a long run follows the short one isn't known yet.
    const double sweeps_of_best = 4 + best::count_sweeps(static_cast<std::size_t>(points)) / 4.0;
    recovery = points * (2 + sweeps_of_best);
    sweeps = can_recover ? 4 * (9 * std::min(points, 5e4) + points / 3) : 0;
  }
  if (tries_defences) {
    defences = 10 * total();
  }
}

}  // namespace ashtrace
