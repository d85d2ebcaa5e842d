#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/geo/grid.hpp"
#include "ashtrace/io/geojson.hpp"
#include "ashtrace/model/records.hpp"

namespace ashtrace {

/// Where traces are, and how to read them: the options of the same names.
struct TraceSource {
  /// Files or folders.
  std::vector<std::string> paths;
  std::optional<std::string> user;
  /// "file" or "folder": a row's person is the name of its file, or of a folder that holds it.
  std::optional<std::string> user_from;
  std::optional<std::string> time;
  std::optional<std::string> lat;
  std::optional<std::string> lon;
  std::optional<std::string> place;
  std::optional<std::string> amount;
  /// The columns of each end of a trip: TIME,PLACE or TIME,LAT,LON.
  std::vector<std::string> trip_start;
  std::vector<std::string> trip_end;
  std::vector<std::string> known;
  std::vector<std::string> columns;
  std::optional<std::string> places;
  std::optional<std::string> grid;
  std::optional<std::string> zone;
  std::optional<std::string> time_format;
  std::optional<std::string> encoding;

  /// Lays no grid, given or default: named places stay, and each coordinate pair is a place.
  bool at_own_resolution = false;
  /// False where times play no part, so that a file with none can be read.
  bool needs_times = true;
  /// Places from elsewhere, such as recovered tracks, for the rows to be put on: by the grid behind
  /// them if there is one, else by name, else at the nearest. A row whose cell or name isn't among
  /// them keeps a place of its own. A grid that is given overrides this.
  std::optional<Places> onto;
  /// Makes `onto`, or else the file of places, the declared domain: the records have exactly those
  /// places, rows elsewhere are left out, and it is no error if none is left. Nothing is then
  /// inferred from one row about how to read another.
  bool is_domain_declared = false;

  /// Every file or folder named, for check_output.
  std::vector<std::string> inputs() const {
    std::vector<std::string> all = paths;
    all.push_back(places.value_or(""));
    all.push_back(geojson_path(grid.value_or("")));
    return all;
  }
};

/// What is particular to a table whose rows are trips.
struct TripSummary {
  /// False if there is no column of riders' IDs, so that each trip stands for a person.
  bool has_riders = false;
  /// Trips that were used though that end lacks a time or a place.
  std::uint64_t without_start = 0;
  std::uint64_t without_end = 0;
};

/// How the input was understood. It holds nothing of any one person.
struct ReadSummary {
  std::vector<std::string> files;
  std::uint64_t rows_read = 0;
  std::uint64_t rows_used = 0;
  /// Rows by cause, such as "no_person".
  std::map<std::string, std::uint64_t> left_out;
  /// Local times that the clocks showed twice.
  std::uint64_t ambiguous_times = 0;
  /// Named places whose position is the mean of rows that differ, and so tells of those rows.
  std::uint64_t averaged_places = 0;
  /// The column that each role was read from.
  std::map<std::string, std::string> columns;
  std::vector<std::string> columns_not_assessed;
  /// The grid that was laid; empty where named places stayed as they are.
  std::optional<Grid> grid;
  /// What else was decided or assumed, in whole sentences.
  std::vector<std::string> notes;
  /// Set if the rows are trips.
  std::optional<TripSummary> trips;

  /// Whether the people of the records are really trips, of which one person may have made many.
  bool are_people_trips() const { return trips && !trips->has_riders; }
};

/// Words for a key of `left_out`, to follow a number of rows: "with no person".
std::string describe_cause(const std::string& cause);

struct TraceReading {
  Records records;
  ReadSummary summary;
};

/// Streams the files on all threads. Throws InputError for a broken or ambiguous file, or if no row
/// is usable. A table of trips gives a record for each end.
TraceReading read_traces(const TraceSource& source);

}  // namespace ashtrace
