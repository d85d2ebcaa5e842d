#include "ashtrace/commands/release_reading.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/places_reader.hpp"

namespace ashtrace {
namespace {

TraceReading read_released_traces(TraceSource source) {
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

}  // namespace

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

std::optional<TraceReading> read_coordinates_behind(const TraceReading& reading,
                                                    TraceSource source) {
  const auto& [records, summary] = reading;
  const bool has_coordinates =
      std::ranges::any_of(std::array{"lat", "y", "start_lat", "start_y"},
                          [&](const char* role) { return summary.columns.contains(role); });
  const bool are_names_as_fine =
      summary.averaged_places == 0 && !source.places && !summary.left_out.contains("no_position");
  if (records.places.names.empty() || !has_coordinates || records.places.frame == Frame::kNone ||
      are_names_as_fine) {
    return std::nullopt;
  }
  for (const std::string& path : source.paths) {
    if (std::error_code ignored; std::filesystem::is_fifo(path, ignored)) {
      throw InputError(formatted(
          "{} has coordinates that say more than its places' names, and a pipe can't be read again "
          "for them; save it as a file",
          path));
    }
  }
  source.place.reset();
  source.places.reset();
  source.grid = "exact";
  source.at_own_resolution = false;
  return read_by_either_names(source, [](const TraceSource& tried) { return read_traces(tried); });
}

LinkReadings::LinkReadings(const TraceSource& release_source, const TraceSource& reference_source,
                           const TraceReading& reference)
    : released_(read_released_traces(release_source)), reference_(reference) {
  if (release_source.at_own_resolution &&
      released_.records.places.frame == reference.records.places.frame) {
    bare_released_ = read_coordinates_behind(released_, release_source);
    bare_reference_ = read_coordinates_behind(reference, reference_source);
  }
}

std::vector<LinkReadings::Way> LinkReadings::ways() const {
  const Way as_they_are{&released_, &reference_};
  if (!bare_released_ && !bare_reference_) {
    return {as_they_are};
  }
  return {{bare_released_ ? &*bare_released_ : &released_,
           bare_reference_ ? &*bare_reference_ : &reference_},
          as_they_are};
}

}  // namespace ashtrace
