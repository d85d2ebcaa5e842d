#include "ashtrace/commands/audit_reading.hpp"

#include <algorithm>
#include <filesystem>

#include "ashtrace/commands/release_reading.hpp"
#include "ashtrace/io/trip_reader.hpp"

namespace ashtrace {

SubjectReading read_subject(const TraceSource& source, AuditSettings settings) {
  const Grid given = read_grid(source.grid.value_or("exact"));
  TraceSource ungridded = source;
  ungridded.at_own_resolution = true;
  TraceReading reading = read_traces(ungridded);
  std::optional<TraceReading> bare = read_coordinates_behind(reading, source);
  auto& [own, summary] = reading;
  const bool is_named = !own.places.names.empty();

  // Names and zones decide which rows are used, and only the reader accounts for that.
  std::optional<Records> coarser;
  if (source.grid && (is_named || given.zones() != nullptr)) {
    TraceReading gridded = read_traces(source);
    coarser = std::move(gridded.records);
    summary = std::move(gridded.summary);
  } else if (!is_named) {
    summary.grid = source.grid ? given : Grid::default_for(own.places.frame);
    if (!summary.grid->is_exact()) {
      coarser = regrid(own, *summary.grid);
    }
  }
  if (bare && bare->records.places.size() > own.places.size()) {
    if (!coarser) {
      coarser = std::move(own);
    }
    own = std::move(bare->records);
  }
  settings.grid = summary.grid;
  settings.are_people_trips = summary.are_people_trips();
  return {Subject(std::move(own), std::move(coarser), std::move(settings)), std::move(summary)};
}

Records read_onto(const Places& places, TraceSource traces) {
  if (Grid::behind(places)) {
    traces.grid.reset();
  }
  traces.onto = places;
  return read_traces(traces).records;
}

Part<TripAudit> read_and_audit_trips(const TraceSource& source, const AuditSettings& settings) {
  if (std::ranges::any_of(source.paths, [](const std::string& path) {
        std::error_code ignored;
        return std::filesystem::is_fifo(path, ignored);
      })) {
    return {.why_not =
                "The trips came through a pipe, which can't be read twice; save them as a file."};
  }
  TraceSource ungridded = source;
  ungridded.at_own_resolution = true;
  return {.result = audit_trips(read_trips(ungridded).trips, read_trips(source).trips, settings)};
}

HolderTable read_holder_table(CountsSource table, const TraceSource& traces) {
  table.places = traces.places;
  table.zone = traces.zone;
  auto [counts, notes] = read_counts(table);
  Traces truth = to_traces(read_onto(counts.places, traces), counts.timeline.length);
  return {std::move(counts), std::move(truth), std::move(notes)};
}

}  // namespace ashtrace
