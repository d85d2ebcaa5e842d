#pragma once

#include <optional>
#include <string>

#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/model/places.hpp"

namespace ashtrace {

/// Reads `place,lat,lon`, `place,x,y`, or a bare list of places or of coordinates. Throws
/// InputError if there is no place, or if one is listed at two positions.
Places read_places(const std::string& path, const std::optional<std::string>& encoding = {});

/// Those of the source's --places, with any dates read as its options say.
Places read_places(const TraceSource& source);

}  // namespace ashtrace
