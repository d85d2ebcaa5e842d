#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ashtrace/cluster/spread_records.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/risk/population.hpp"
#include "ashtrace/risk/sweep.hpp"

// Each gives just what the function of the same name gives on one machine.
namespace ashtrace {

/// Enumeration is done by one worker, so --method exact throws InputError for very many rows.
std::vector<Unicity> measure_unicity(const SpreadRecords& records, const UnicityOptions& options);

Sweep sweep_unicity(const SpreadRecords& records, const SweepAxes& axes,
                    const UnicityOptions& options);

/// The curve stops at the records' people.
std::vector<PopulationCurve> unicity_by_population(const SpreadRecords& records,
                                                   const UnicityOptions& options,
                                                   std::optional<std::uint64_t> population);

/// What the driver knows of the records' traces.
struct SpreadTraces {
  SpreadRecords records;
  Timeline timeline;
  std::uint64_t points = 0;
};

inline RecordsOutline outline(const SpreadRecords& records) {
  return {records.people, records.places, records.clock};
}

inline TracesOutline outline(const SpreadTraces& traces) {
  return {traces.records.people, traces.points, traces.records.places, traces.timeline};
}

SpreadTraces to_traces(SpreadRecords records, SlotLength length);

Counts aggregate(const SpreadTraces& traces, Gaps gaps);

/// The workers bound each person and add them up; all noise is drawn here, from `random`.
PrivateCounts private_counts(const SpreadRecords& records, const Timeline& timeline, Gaps gaps,
                             const Budget& budget, RandomSource& random);

}  // namespace ashtrace
