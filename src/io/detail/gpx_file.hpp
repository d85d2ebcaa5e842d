#pragma once

#include <array>
#include <memory>

#include "ashtrace/io/detail/csv_file.hpp"

namespace ashtrace::detail {

inline constexpr std::array<const char*, 4> kGpxColumns{"lat", "lon", "time", "track"};

/// A row for each point of a track or a route, and for each waypoint. The file is one piece.
std::unique_ptr<TableFile> open_gpx(StartedText text);

}  // namespace ashtrace::detail
