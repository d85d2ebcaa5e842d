#include "ashtrace/audit/recovery_sweeps.hpp"

#include <functional>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/risk/sweep.hpp"

namespace ashtrace {
namespace {

constexpr std::uint64_t kMostPoints = 50'000;
constexpr std::size_t kFewestPeople = 10;

struct Run {
  std::vector<RecoveryAt>* sweep;
  std::string setting;
  std::function<Traces()> truth;
  std::optional<Score> score;
};

void score_runs(std::vector<Run>& runs, const AuditSettings& settings) {
  Progress progress("Sweeping recovery", runs.size());
  parallel_tasks(runs.size(), [&](std::size_t i) {
    if (!runs[i].score) {
      if (const Traces truth = runs[i].truth(); !truth.people.empty()) {
        runs[i].score = score_attack(aggregate(truth, settings.gaps), truth, settings.seed,
                                     RecoveryMethod::kQuickBest);
      }
    }
    progress.advance();
  });
}

}  // namespace

RecoverySweeps sweep_recovery(const Subject& subject, const RecoveryAudit& known) {
  const AuditSettings& settings = subject.settings();
  RecoverySweeps sweeps{
      affordable_period(subject.traces(), subject.largest_total(), kMostPoints, 1)};
  const Records own = select_period(subject.own(), sweeps.period);
  const Records records = select_period(subject.records(), sweeps.period);

  std::vector<Run> runs;
  for (const std::optional<Grid>& grid : SweepAxes::default_for(own.places).grids) {
    runs.push_back({&sweeps.cells, grid_name(grid), [&, grid] {
                      return to_traces(grid ? regrid(own, *grid) : records, settings.slot);
                    }});
  }
  for (const Seconds seconds : {30 * kMinute, kHour, 3 * kHour, 6 * kHour}) {
    const SlotLength slot = SlotLength::of_seconds(seconds);
    if (seconds >= subject.own_slot().seconds()) {
      runs.push_back({&sweeps.slots, slot.name(), [&, slot] { return to_traces(records, slot); }});
    }
  }
  const Records& all = subject.records();
  const std::optional<DayRun> period = recovery_period(subject);
  for (const std::size_t divisor : {64, 16, 4, 1}) {
    const std::size_t people = all.people.size() / divisor;
    const auto truth = [&, people] {
      const Records sample = select_people(all, sample_people(all.people, people, settings.seed));
      return to_traces(select_period(sample, period), settings.slot);
    };
    if (people >= kFewestPeople) {
      const bool is_known = divisor == 1 && !known.exact_counts;
      runs.push_back({&sweeps.people, with_commas(people), truth,
                      is_known ? std::optional(known.best) : std::nullopt});
    }
  }

  score_runs(runs, settings);
  for (const Run& run : runs) {
    if (run.score) {
      run.sweep->push_back({run.setting, *run.score});
    }
  }
  return sweeps;
}

}  // namespace ashtrace
