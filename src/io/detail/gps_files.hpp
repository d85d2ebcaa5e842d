#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ashtrace/io/detail/csv_file.hpp"

namespace ashtrace::detail {

/// A GPS log has no column of people, and is given one of these as its last.
inline constexpr std::string_view kPersonByFile = "user (name of the file)";
inline constexpr std::string_view kPersonByFolder = "user (name of the folder)";

/// The columns that --user-from adds to any file.
inline constexpr std::string_view kNameOfFile = "name of the file";
inline constexpr std::string_view kNameOfFolder = "name of the folder";

inline bool is_guessed_person(std::string_view column) {
  return column == kPersonByFile || column == kPersonByFolder;
}

/// Takes `text` if it is a GPS log: GPX, or a file of GeoLife or Cabspotting. Null if it isn't.
std::unique_ptr<TableFile> open_gps_log(StartedText& text);

bool is_gpx(const Header& header);

/// A file's name with no folder, extension, ".gz" or ".zst".
std::string bare_name(const std::string& path);

/// The whole path of the folder that a file is in, or of the one above GeoLife's folder of logs.
std::string own_folder(const std::string& path);

/// What GeoLife calls the folder of logs within each person's own.
inline constexpr std::string_view kGeoLifeLogs = "Trajectory";

}  // namespace ashtrace::detail
