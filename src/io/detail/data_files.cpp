#include "ashtrace/io/detail/data_files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/counts_layout.hpp"
#include "ashtrace/io/detail/gps_files.hpp"
#include "ashtrace/io/detail/header_signs.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/io/detail/time_text.hpp"
#include "ashtrace/io/detail/trip_columns.hpp"

namespace ashtrace::detail {
namespace {

/// Of more files than this, only those named for places are looked into.
constexpr std::size_t kMostOpened = 100;

bool is_named_for_places(const std::string& path) {
  constexpr std::array<std::string_view, 10> kWords{"places", "towers",   "cells",   "antennas",
                                                    "stops",  "stations", "sensors", "venues",
                                                    "sites",  "locations"};
  const std::string name = lower_case(bare_name(path));
  return std::ranges::any_of(kWords, [&](std::string_view word) { return name.ends_with(word); });
}

bool lists_places(const InputFile& file, const std::optional<std::string>& encoding,
                  const std::function<bool(const Header&)>& is_data) {
  try {
    const Table table = open_place_list(file.path, encoding);
    const Header& header = table.header();
    return find_coordinates(header, {}, {}) && listed_name_role().find(header) && !is_data(header);
  } catch (const InputError&) {
    // Whatever is wrong with it shows when it is read as data.
    return false;
  }
}

bool has_time(const Header& header, const std::optional<std::string>& given) {
  return given ? has_column(header, time_roles(given)[0]) : !find_time(header, {}).empty();
}

DataFiles sort_files(std::vector<InputFile> all, const std::optional<std::string>& encoding,
                     const std::function<bool(const Header&)>& is_data) {
  DataFiles files;
  for (const InputFile& file : all) {
    // A pipe can be read only once.
    const bool may_list = all.size() > 1 &&
                          (all.size() <= kMostOpened || is_named_for_places(file.path)) &&
                          std::filesystem::is_regular_file(file.path);
    if (may_list && lists_places(file, encoding, is_data)) {
      files.place_lists.push_back(file.path);
    } else {
      files.data.push_back(file);
    }
  }
  return files.data.empty() ? DataFiles{std::move(all)} : files;
}

}  // namespace

std::optional<std::string> DataFiles::pick_places(bool are_needed,
                                                  std::vector<std::string>& notes) const {
  if (are_needed && place_lists.size() > 1) {
    throw InputError(formatted("{} each list places; name the one to use with --places",
                               join_words(place_lists, "and")));
  }
  for (const std::string& path : place_lists) {
    notes.push_back(formatted(
        "{} lists places, and is {}.", path,
        are_needed ? "used as --places" : "passed over; to use it, name it with --places"));
  }
  return are_needed && !place_lists.empty() ? std::optional(place_lists[0]) : std::nullopt;
}

DataFiles list_data_files(const TraceSource& source) {
  const Role people = sure_user_role(source.user);
  return sort_files(list_files(source.paths, source.places.value_or("")), source.encoding,
                    [&](const Header& header) {
                      return has_column(header, people) || has_time(header, source.time) ||
                             find_trip_columns(header, {});
                    });
}

DataFiles list_data_files(const CountsSource& source) {
  return sort_files(list_files({source.path}, source.places.value_or("")), source.encoding,
                    [&](const Header& header) {
                      return has_column(header, count_role(source.count)) ||
                             has_time(header, source.time) ||
                             std::ranges::any_of(header.names, [](const std::string& name) {
                               return names_a_time(name) || parse_time_of_day(name);
                             });
                    });
}

}  // namespace ashtrace::detail
