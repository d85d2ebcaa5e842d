#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ashtrace/io/detail/roles.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace::detail {

struct EndColumns {
  /// The time's, or those of the date and the time of day.
  std::vector<std::size_t> time;
  std::optional<std::size_t> name;
  std::optional<CoordinateColumns> coordinates;
};

/// Both ends have the same kinds of column for their place.
struct TripColumns {
  std::optional<std::size_t> rider;
  EndColumns start;
  /// It has the start's time, or its date, if the table gives it none.
  EndColumns end;
};

/// The column of people that the options name, or that --user-from adds.
std::optional<std::string> user_column(const TraceSource& source);

/// By which to know a header of trips.
std::vector<Role> trip_roles(const TraceSource& source);

/// Empty if the rows aren't trips. Throws InputError if they are and a column is in doubt, and
/// UsageError for a bad --trip-start or --trip-end.
std::optional<TripColumns> find_trip_columns(const Header& header, const TraceSource& source);

}  // namespace ashtrace::detail
