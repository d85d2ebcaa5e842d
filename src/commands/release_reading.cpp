#include "ashtrace/commands/release_reading.hpp"

#include "ashtrace/io/places_reader.hpp"

namespace ashtrace {

std::optional<TraceSource> by_usual_names(TraceSource source) {
  bool has_names = false;
  for (auto* option : {&source.user, &source.user_from, &source.time, &source.lat, &source.lon,
                       &source.place, &source.amount, &source.time_format, &source.encoding}) {
    has_names = has_names || option->has_value();
    option->reset();
  }
  for (auto* option : {&source.columns, &source.trip_start, &source.trip_end}) {
    has_names = has_names || !option->empty();
    option->clear();
  }
  return has_names ? std::optional(std::move(source)) : std::nullopt;
}

TraceReading read_released_traces(const std::vector<std::string>& paths, TraceSource source) {
  source.paths = paths;
  if (source.places) {
    // Sets and hidden points are in no file of places, so that file only locates what it can.
    source.onto = read_places(source);
    source.places.reset();
  }
  return read_by_either_names(source, [&](const TraceSource& tried) {
    TraceReading reading = read_traces(tried);
    if (&tried != &source) {
      reading.summary.notes.emplace_back(
          "The options that name columns don't fit the release, so it was read by the usual "
          "names.");
    }
    return reading;
  });
}

}  // namespace ashtrace
