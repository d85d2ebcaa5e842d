#pragma once

#include <string>
#include <vector>

#include "ashtrace/io/trace_reader.hpp"

// What the readers of traces and trips pass over in the rows that they keep, though it may tell
// those rows apart. Each reads the source again, and throws InputError as they do.
namespace ashtrace {

/// The columns that have, beside a place's name, a coordinate with no fellow or off the globe.
std::vector<std::string> find_stray_coordinates(const TraceSource& source);

/// Whether a column has one second in two ways, as with different fractions.
bool has_finer_times(const TraceSource& source);

}  // namespace ashtrace
