#include "ashtrace/audit/recovery_audit.hpp"

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/steps.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/recovery/estimate_counts.hpp"
#include "ashtrace/recovery/truth_fit.hpp"

namespace ashtrace {
namespace {

/// A week of 100,000 people at 30 minutes fits.
constexpr std::uint64_t kMostPoints = 40'000'000;
/// Enough for an attack to learn people's routines from.
constexpr std::size_t kFewestDays = 7;

double slots_per_person_and_day(const Traces& traces) {
  double slots = 0;
  double days = 0;
  for (std::size_t person = 0; person < traces.people.size(); ++person) {
    std::optional<std::int64_t> last_day;
    for_each_main_point(traces.points[person], [&](const Point& point) {
      const std::int64_t day = traces.timeline.slots[point.slot].local_day();
      ++slots;
      days += day != last_day ? 1 : 0;
      last_day = day;
    });
  }
  return slots / days;
}

/// A table of shares or weights needs the number of people, which an adversary is assumed to know.
EstimatedCounts estimate_whole_counts(const HolderTable& table, std::uint64_t people,
                                      std::uint64_t seed) {
  EstimatedCounts as_shown;
  try {
    as_shown = estimate_counts(table.counts, std::nullopt);
  } catch (const InputError&) {
    return estimate_counts(table.counts, people);
  }
  if (2 * as_shown.counts.largest_total() <= 3 * people) {
    return as_shown;
  }
  // Either it is weighted, or the traces are a part of its people: the worse case counts.
  EstimatedCounts scaled = estimate_counts(table.counts, people);
  const auto accuracy = [&](const EstimatedCounts& estimate) {
    return score_attack(estimate.counts, table.truth, seed, RecoveryMethod::kQuickBest).accuracy;
  };
  return accuracy(scaled) >= accuracy(as_shown) ? scaled : as_shown;
}

RecoveryAudit attack(const Counts& counts, const Traces& truth, const AuditSettings& settings) {
  RecoveryAudit audit{.resolution = resolution_text(counts.places, counts.timeline.length)};
  const auto run = [&](RecoveryMethod method, double recovering, double scoring) {
    const Recovery recovery =
        as_step(recovering, [&] { return recover(counts, method, settings.seed); });
    audit.notes = recovery.notes;
    return as_step(scoring, [&] { return score(recovery.tracks, truth, {.counts = &counts}); });
  };
  audit.paper = run(RecoveryMethod::kPaper, 0.02, 0.03);
  audit.best = run(RecoveryMethod::kBest, 0.57, 0.03);
  if (truth.people.size() > 1) {
    const ProgressStep step(0.35);
    audit.control =
        run_control(truth, settings.gaps, RecoveryMethod::kBest, Pairing::kBest, settings.seed);
  }
  return audit;
}

}  // namespace

std::optional<DayRun> recovery_period(const Subject& subject) {
  return affordable_period(subject.traces(), subject.largest_total(), kMostPoints, kFewestDays);
}

std::optional<std::string> why_no_recovery(const Subject& subject) {
  const Traces& traces = subject.traces();
  if (!traces.places.are_all_located()) {
    return formatted(
        "{} no coordinates, and the attack follows people by distance. If they are real locations, "
        "give their positions with --places.",
        traces.places.frame == Frame::kNone ? "The places have" : "Some places have");
  }
  if (traces.timeline.length.seconds() >= kDay) {
    return "The slots last a day or more, and the attack follows people from hour to hour. Give a "
           "shorter --slot.";
  }
  const double daily = slots_per_person_and_day(traces);
  const double in_a_slot = static_cast<double>(traces.points.items.size()) /
                           static_cast<double>(traces.timeline.filled().size());
  if (subject.settings().gaps == Gaps::kKeep && daily < 3 && in_a_slot < 2) {
    return formatted(
        "The data is too sparse to have daily counts worth attacking: on a day when a person "
        "appears it is in {:.1f} slots on average, and the average slot has {:.2g} people in all. "
        "Counts this small are little more than the rows themselves, so judge them as you would "
        "the traces.",
        daily, in_a_slot);
  }
  return std::nullopt;
}

Part<RecoveryAudit> audit_recovery(const Subject& subject) {
  if (auto why_not = why_no_recovery(subject)) {
    return {.why_not = std::move(*why_not)};
  }
  const AuditSettings& settings = subject.settings();
  const std::optional<DayRun> period = recovery_period(subject);
  std::optional<Traces> narrowed;
  if (period) {
    narrowed = to_traces(select_period(subject.records(), period), settings.slot);
  }
  const Traces& truth = narrowed ? *narrowed : subject.traces();
  RecoveryAudit audit = attack(aggregate(truth, settings.gaps), truth, settings);
  audit.period = period;
  return {.result = std::move(audit)};
}

Part<RecoveryAudit> audit_table(const HolderTable& table, const AuditSettings& settings) {
  if (auto why_not = why_not_attackable(table.counts)) {
    return {.why_not = std::move(*why_not)};
  }
  const Counts exact = aggregate(table.truth, settings.gaps);
  const EstimatedCounts estimate = as_step(
      0.05, [&] { return estimate_whole_counts(table, exact.largest_total(), settings.seed); });
  const std::vector<std::string> doubts = check_truth_fits(estimate.counts, table.truth);
  RecoveryAudit audit =
      as_step(0.6, [&] { return attack(estimate.counts, table.truth, settings); });
  audit.doubts_truth = !doubts.empty();
  audit.notes.insert(audit.notes.end(), doubts.begin(), doubts.end());
  audit.notes.insert(audit.notes.begin(), estimate.notes.begin(), estimate.notes.end());
  audit.notes.insert(audit.notes.begin(), table.notes.begin(), table.notes.end());
  audit.exact_counts =
      as_step(0.35, [&] { return score_attack(exact, table.truth, settings.seed); });
  return {.result = std::move(audit)};
}

Score score_attack(const Counts& counts, const Traces& truth, std::uint64_t seed,
                   RecoveryMethod method) {
  return score(recover(counts, method, seed).tracks, truth, {.by_stage = false, .counts = &counts});
}

}  // namespace ashtrace
