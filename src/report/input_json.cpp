#include "ashtrace/report/input_json.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"

namespace ashtrace {

namespace {

std::string describe_input(const ReadSummary& summary, std::size_t people, const Places& places,
                           const std::string& times) {
  const std::string rows = summary.trips ? counted(summary.rows_used, "trip", "trips")
                                         : counted(summary.rows_used, "row", "rows");
  return formatted("Read {}{}: {} ({}), {}.\n", rows,
                   summary.are_people_trips() ? "" : " of " + counted(people, "person", "people"),
                   counted(places.size(), "place", "places"),
                   summary.grid ? "grid " + summary.grid->name() : "as named", times) +
         caveats_text(summary);
}

}  // namespace

Json input_json(const ReadSummary& summary, const TracesOutline& traces) {
  const Timeline& timeline = traces.timeline;
  const bool has_times = !timeline.length.is_none() && timeline.size() > 0;
  const Frame frame = traces.places.frame;
  return {
      {"people", traces.people},
      {"rows_read", summary.rows_read},
      {"rows_used", summary.rows_used},
      {"points", traces.points},
      {"places", traces.places.size()},
      {"slots", timeline.size()},
      {"left_out", summary.left_out},
      {"trips", summary.trips ? Json{{"has_riders", summary.trips->has_riders},
                                     {"without_start", summary.trips->without_start},
                                     {"without_end", summary.trips->without_end}}
                              : Json()},
      {"ambiguous_times", summary.ambiguous_times},
      {"days", has_times ? Json(timeline.day_starts().size() - 1) : Json()},
      {"first_slot", has_times ? Json(timeline.label(0)) : Json()},
      {"last_slot", has_times ? Json(timeline.label(timeline.size() - 1)) : Json()},
      {"slot", timeline.length.name()},
      {"grid", summary.grid ? Json(summary.grid->name()) : Json()},
      {"zone", timeline.clock.name()},
      {"coordinates",
       frame == Frame::kNone ? Json() : Json(frame == Frame::kDegrees ? "degrees" : "metres")},
      {"files", summary.files},
      {"columns", summary.columns},
      {"columns_not_assessed", summary.columns_not_assessed},
      {"notes", summary.notes},
  };
}

std::string input_text(const ReadSummary& summary, const TracesOutline& traces) {
  const Timeline& timeline = traces.timeline;
  return describe_input(summary, traces.people, traces.places,
                        timeline.length.is_none()
                            ? "with no times"
                            : formatted("{} of {} ({})", counted(timeline.size(), "slot", "slots"),
                                        timeline.length.name(), timeline.clock.name()));
}

Json input_json(const ReadSummary& summary, const RecordsOutline& records,
                std::optional<SlotLength> slot) {
  const Traces empty{.places = {.frame = records.places.frame}, .timeline = {records.clock}};
  Json json = input_json(summary, outline(empty));
  for (const char* key : {"points", "slots", "days", "first_slot", "last_slot"}) {
    json.erase(key);
  }
  json["people"] = records.people;
  json["places"] = records.places.size();
  json["slot"] = slot ? Json(slot->name()) : Json();
  return json;
}

std::string input_text(const ReadSummary& summary, const RecordsOutline& records,
                       std::optional<SlotLength> slot) {
  const std::string times = slot ? "slots of " + slot->name() : "times as they are";
  return describe_input(summary, records.people, records.places,
                        slot && slot->is_none()
                            ? "with no times"
                            : formatted("{} ({})", times, records.clock.name()));
}

Json input_json(const ReadSummary& summary, const Traces& traces) {
  return input_json(summary, outline(traces));
}

std::string input_text(const ReadSummary& summary, const Traces& traces) {
  return input_text(summary, outline(traces));
}

Json input_json(const ReadSummary& summary, const Records& records,
                std::optional<SlotLength> slot) {
  return input_json(summary, outline(records), slot);
}

std::string input_text(const ReadSummary& summary, const Records& records,
                       std::optional<SlotLength> slot) {
  return input_text(summary, outline(records), slot);
}

std::string caveats_text(const ReadSummary& summary) {
  std::string text;
  if (!summary.left_out.empty()) {
    std::vector<std::string> causes;
    causes.reserve(summary.left_out.size());
    for (const auto& [cause, rows] : summary.left_out) {
      causes.push_back(formatted("{} {}", with_commas(rows), describe_cause(cause)));
    }
    text = formatted("Left out {}: {}.\n",
                     counted(summary.rows_read - summary.rows_used, "row", "rows"),
                     join_words(causes, "and"));
  }
  for (const std::string& note : summary.notes) {
    text += note + '\n';
  }
  return text;
}

}  // namespace ashtrace
