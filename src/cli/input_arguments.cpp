#include "ashtrace/cli/input_arguments.hpp"

namespace ashtrace::cli {
namespace {

/// What traces and counts have in common.
template <typename Source>
Arguments table_arguments(Source& source) {
  return {
      {"--time", &source.time, "COLUMN", "The column of times, or DATE,TIME if they are apart"},
      {"--place", &source.place, "COLUMN", "The column of towers, stops, shops or products"},
      {"--places", &source.places, "FILE", "Where named places are: place,lat,lon or place,x,y"},
      {"--zone", &source.zone, "ZONE", "The local time zone, such as Europe/Berlin or +09:00"},
      {"--time-format", &source.time_format, "FORMAT",
       "day-first, month-first, a pattern such as '%d/%m/%Y %H:%M', or s, ms, us or ns since 1970"},
      {"--encoding", &source.encoding, "NAME", "The text encoding, if not UTF-8"},
  };
}

}  // namespace

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arguments trace_arguments(TraceSource& source, const std::string& name, const std::string& help) {
  return Arguments{{name, &source.paths, "FILE", help, true}} + reading_arguments(source);
}

Arguments reading_arguments(TraceSource& source) {
  return Arguments{
             {"--grid", &source.grid, "GRID",
              "h3:8, 500m, exact or ZONES.geojson (default: h3:8 for degrees, 500m for metres; "
              "named places "
              "stay)"},
             {"--user", &source.user, "COLUMN", "The column of people's IDs"},
             {"--user-from", &source.user_from, "file|folder",
              "Take each person's ID from the name of the file, or of its folder"},
             {"--lat", &source.lat, "COLUMN", "The column of latitudes"},
             {"--lon", &source.lon, "COLUMN", "The column of longitudes"},
             {"--amount", &source.amount, "COLUMN", "The column of amounts spent"},
             {"--trip-start", &source.trip_start, "COLUMNS",
              "The columns of a trip's start, if unusual: TIME,LAT,LON or TIME,PLACE"},
             {"--trip-end", &source.trip_end, "COLUMNS",
              "The columns of a trip's end, if unusual: TIME,LAT,LON or TIME,PLACE"},
             {"--columns", &source.columns, "NAMES", "The columns of a file with no header"},
         } +
         table_arguments(source);
}

Argument slot_argument(std::string& slot) {
  return {"--slot", &slot, "LENGTH", "The length of a time slot, such as 30min, 1h or 1d"};
}

Argument gaps_argument(std::string& gaps) {
  return {"--gaps", &gaps, "keep|hold",
          "In a slot with no row, a person is not counted, or is held where last seen"};
}

Arguments hiding_arguments(int& hide_below, int& round_to) {
  return {{"--hide-below", &hide_below, "N", "Hide counts under N, zeros too"},
          {"--round-to", &round_to, "N", "Round counts to the nearest multiple of N"}};
}

Argument ledger_argument(std::optional<std::string>& path) {
  return {"--ledger", &path, "FILE",
          "The record of budget spent (default: ashtrace/ledger.jsonl in the state folder)"};
}

Arguments counts_arguments(CountsSource& source) {
  return Arguments{
             {"COUNTS", &source.path, "FILE", "People by place and time, long or wide", true},
             {"--slot", &source.slot, "LENGTH", "The length of a slot (default: from the times)"},
             hidden_below_argument(source),
             {"--count", &source.count, "COLUMN", "The column of counts"},
         } +
         table_arguments(source);
}

Argument hidden_below_argument(CountsSource& source) {
  return {"--hidden-below", &source.hidden_below, "N",
          "Blank, * and absent cells hold fewer than N people"};
}

}  // namespace ashtrace::cli
