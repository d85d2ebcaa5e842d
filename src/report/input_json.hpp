#pragma once

#include <optional>
#include <string>

#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/model/traces.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {

/// What is told of traces, or of records. It refers to its places and its timeline or clock.
struct TracesOutline {
  std::size_t people;
  std::size_t points;
  const Places& places;
  const Timeline& timeline;
};

struct RecordsOutline {
  std::size_t people;
  const Places& places;
  const Clock& clock;
};

inline TracesOutline outline(const Traces& traces) {
  return {traces.people.size(), traces.points.items.size(), traces.places, traces.timeline};
}

inline RecordsOutline outline(const Records& records) {
  return {records.people.size(), records.places, records.clock};
}

/// How the input was understood, as `inspect` prints it.
Json input_json(const ReadSummary& summary, const Traces& traces);
Json input_json(const ReadSummary& summary, const TracesOutline& traces);

/// For the top of a command's summary: a line on what was read and at what resolution, one on the
/// rows left out if there are any, and one for each note.
std::string input_text(const ReadSummary& summary, const Traces& traces);
std::string input_text(const ReadSummary& summary, const TracesOutline& traces);

/// The same for a command that makes no Traces, without the figures that need them. With no `slot`,
/// times are taken as they are.
Json input_json(const ReadSummary& summary, const Records& records, std::optional<SlotLength> slot);
std::string input_text(const ReadSummary& summary, const Records& records,
                       std::optional<SlotLength> slot);
Json input_json(const ReadSummary& summary, const RecordsOutline& records,
                std::optional<SlotLength> slot);
std::string input_text(const ReadSummary& summary, const RecordsOutline& records,
                       std::optional<SlotLength> slot);

/// The lines of input_text after the first, for a command that cuts no slots.
std::string caveats_text(const ReadSummary& summary);

}  // namespace ashtrace
