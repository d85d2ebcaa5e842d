#include "ashtrace/audit/release_command.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

std::string quoted_for_shell(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+./:,").find(c) != std::string_view::npos;
  });
  if (is_plain) {
    return word;
  }
  std::string quoted = "'";
  for (const char c : word) {
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  }
  return quoted + "'";
}

/// The files, and every option of reading but --grid.
std::string reading_arguments(const TraceSource& source) {
  std::string text;
  for (const std::string& path : source.paths) {
    text += ' ' + quoted_for_shell(path.starts_with('-') ? "./" + path : path);
  }
  const auto listed = [](const std::vector<std::string>& names) {
    std::optional<std::string> list;
    for (const std::string& name : names) {
      list = list ? *list + ',' + name : name;
    }
    return list;
  };
  for (const auto& [option, value] : {std::pair{"--user", source.user},
                                      {"--time", source.time},
                                      {"--lat", source.lat},
                                      {"--lon", source.lon},
                                      {"--place", source.place},
                                      {"--user-from", source.user_from},
                                      {"--trip-start", listed(source.trip_start)},
                                      {"--trip-end", listed(source.trip_end)},
                                      {"--columns", listed(source.columns)},
                                      {"--places", source.places},
                                      {"--zone", source.zone},
                                      {"--time-format", source.time_format},
                                      {"--encoding", source.encoding}}) {
    if (value) {
      text += formatted(" {} {}", option, quoted_for_shell(*value));
    }
  }
  return text;
}

std::string grid_argument(const Grid& grid, const TraceSource& source) {
  return " --grid " + quoted_for_shell(grid.zones() != nullptr ? *source.grid : grid.name());
}

/// West, south, east and north of the places that many people visit, rounded well outwards.
std::string area_of(const Exposures& map) {
  if (map.places.empty()) {
    return "AREA";
  }
  const double step = map.frame == Frame::kDegrees ? 0.05 : 5000;
  const auto span = [&](double Position::* axis) {
    const auto coordinate = [&](const ExposedPlace& place) { return place.position.*axis; };
    const auto [least, most] = std::ranges::minmax_element(map.places, {}, coordinate);
    return std::pair{step * std::floor(coordinate(*least) / step - 0.2),
                     step * std::ceil(coordinate(*most) / step + 0.2)};
  };
  const auto [west, east] = span(&Position::east);
  const auto [south, north] = span(&Position::north);
  return formatted("{:.10g},{:.10g},{:.10g},{:.10g}", west, south, east, north);
}

std::string date_of(std::int64_t day) { return format_local_time(day * kDay).substr(0, 10); }

}  // namespace

std::string release_command(const PrivateTable& table, const TraceSource& source,
                            const Subject& subject, const Exposures& map) {
  std::string command = "ashtrace protect counts" + reading_arguments(source);
  if (table.grid) {
    command += grid_argument(*table.grid, source);
    command += table.grid->zones() == nullptr ? " --area=" + area_of(map) : "";
  } else if (!source.places) {
    command += " --places PLACES";
  }
  if (subject.settings().gaps == Gaps::kHold) {
    command += " --gaps hold";
  }
  const Timeline& timeline = subject.traces().timeline;
  const Slot after = timeline.length.slot_after(timeline.slots.back(), timeline.clock);
  return formatted("{} --from {} --to {} --slot {} {} -o counts.csv", command,
                   date_of(timeline.slots.front().local_day()),
                   date_of(floor_to(after.local_start() - 1, kDay) / kDay + 1), table.slot.name(),
                   CountDefence{.budget = table.budget}.options());
}

std::string release_command(const TraceTrial& trial, const TraceSource& source) {
  TraceDefence steps = trial.defence;
  steps.grid.reset();
  return formatted("ashtrace protect traces{}{} {} -o release.csv", reading_arguments(source),
                   trial.defence.grid ? grid_argument(*trial.defence.grid, source) : "",
                   steps.arguments());
}

}  // namespace ashtrace
