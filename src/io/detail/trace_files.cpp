#include "ashtrace/io/detail/trace_files.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <set>
#include <utility>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/counts_layout.hpp"
#include "ashtrace/io/detail/data_files.hpp"
#include "ashtrace/io/detail/gps_files.hpp"
#include "ashtrace/io/detail/header_signs.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/io/detail/trace_plan.hpp"

namespace ashtrace::detail {
namespace {

namespace fs = std::filesystem;

/// How many of their first parts are the same in all the folders.
std::size_t shared_depth(const std::vector<fs::path>& folders) {
  std::size_t shared = std::numeric_limits<std::size_t>::max();
  for (const fs::path& folder : folders) {
    shared = std::min<std::size_t>(
        shared, std::distance(folder.begin(), std::ranges::mismatch(folder, folders[0]).in1));
  }
  return shared;
}

/// The folder's own name, if it lies no deeper.
std::string name_at(const fs::path& folder, std::size_t depth) {
  const std::size_t parts = std::distance(folder.begin(), folder.end());
  return *std::next(folder.begin(), std::min(depth, parts - 1));
}

/// Else one more person, in a folder higher up, would change who everybody else is.
void check_paths_fix_people(const TraceSource& source, const std::vector<fs::path>& folders) {
  std::vector<fs::path> named;
  named.reserve(source.paths.size());
  for (const fs::path path : source.paths) {
    named.emplace_back(own_folder(fs::is_directory(path) ? path / "file" : path));
  }
  const std::size_t declared = shared_depth(named);
  const std::size_t found = shared_depth(folders);
  if (std::ranges::any_of(folders, [&](const fs::path& folder) {
        return name_at(folder, declared) != name_at(folder, found);
      })) {
    throw InputError(formatted(
        "{} has all its files under one folder, and a private release can't let the files decide "
        "which folders are people; name the folder that holds a folder for each person",
        source.paths.front()));
  }
}

/// Gives each file a column that holds its own name, or that of the first folder on its path that
/// not all the files are in.
void name_people(const TraceSource& source, std::vector<InputFile>& files) {
  if (source.user) {
    throw UsageError("give only one of --user and --user-from");
  }
  const bool is_folder =
      parse_choice<bool>("--user-from", *source.user_from, {{"file", false}, {"folder", true}});
  std::vector<fs::path> folders(files.size());
  std::ranges::transform(files, folders.begin(), own_folder, &InputFile::path);
  if (is_folder && source.is_domain_declared) {
    check_paths_fix_people(source, folders);
  }
  const std::size_t shared = shared_depth(folders);
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i].partition.emplace_back(
        *user_column(source), is_folder ? name_at(folders[i], shared) : bare_name(files[i].path));
  }
}

Table open_table(const TraceSource& source, std::vector<InputFile> files) {
  std::vector<Role> roles = coordinate_roles(source.lat, source.lon);
  std::ranges::copy(time_roles(source.time), std::back_inserter(roles));
  std::ranges::copy(trip_roles(source), std::back_inserter(roles));
  roles.push_back(user_role(source.user));
  roles.push_back(place_role(source.place, false));
  if (source.user_from) {
    name_people(source, files);
  }
  return {std::move(files), {roles, source.columns, source.encoding}};
}

bool is_gpx_name(const std::string& path) { return FileKind::of(path).extension == ".gpx"; }

/// A GPX file may as well be one outing of a person who has many.
void doubt_files_as_people(TraceFiles& files) {
  const std::vector<std::string> paths = files.table.paths();
  std::set<std::string> names;
  std::set<std::filesystem::path> folders;
  for (const std::string& path : paths) {
    if (is_gpx_name(path)) {
      names.insert(bare_name(path));
      folders.insert(std::filesystem::path(path).parent_path());
    }
  }
  const std::size_t count = std::ranges::count_if(paths, is_gpx_name);
  if (count == 0 && !is_gpx(files.table.header())) {
    return;
  }
  if (files.source.is_domain_declared || (names.size() < count && folders.size() > 1)) {
    throw InputError(formatted(
        "{}: {}; say whether a person is a file or a folder, with --user-from file or --user-from "
        "folder",
        files.table.name(),
        files.source.is_domain_declared
            ? "a GPX file may be one outing of many, and a private release must know whose it is"
            : "GPX files in different folders have the same name"));
  }
  if (paths.size() > 1) {
    files.notes.emplace_back(
        "Each GPX file is taken as another person. If people have several, the risks are not "
        "theirs; give each a folder, and --user-from folder.");
  }
}

/// Places that have names already locate the rows that are put on them.
bool needs_places(const Header& header, const TraceSource& source) {
  const bool is_located_by_onto =
      source.onto && !source.onto->names.empty() && !source.grid && !Grid::behind(*source.onto);
  return !source.places && !is_located_by_onto && frame_in(header, source) == Frame::kNone;
}

/// Of `stop` and `stop_id`, the one that the file of places has.
void follow_list_of_places(const Header& header, TraceSource& source) {
  if (std::error_code ignored; !source.places || source.place || source.lat || source.lon ||
                               fs::is_other(*source.places, ignored) ||
                               find_trip_columns(header, source)) {
    return;
  }
  const auto usual = place_role({}, frame_in(header, source) != Frame::kNone).find(header);
  const std::string plain = usual ? plain_name(header.names[*usual]) : "";
  if (!plain.ends_with("id")) {
    return;
  }
  const Role bare{"place", {plain.substr(0, plain.size() - 2)}};
  if (const auto column = bare.find(header)) {
    const Header list = open_place_list(*source.places, source.encoding).header();
    if (has_column(list, bare) && !has_column(list, {"place", {plain}})) {
      source.place = header.names[*column];
    }
  }
}

}  // namespace

Table open_traces(const TraceSource& source) {
  return open_table(source, list_data_files(source).data);
}

Header peek_header(const TraceSource& source) {
  for (const std::string& path : source.paths) {
    if (std::error_code ignored; std::filesystem::is_fifo(path, ignored)) {
      throw UsageError(
          formatted("{} is a pipe, and this command reads it twice; save it as a file", path));
    }
  }
  return open_traces(source).header();
}

TraceFiles open_trace_files(const TraceSource& source) {
  DataFiles listed = list_data_files(source);
  TraceFiles files{open_table(source, std::move(listed.data)), source};
  if (auto found = listed.pick_places(needs_places(files.table.header(), source), files.notes)) {
    if (source.is_domain_declared) {
      throw InputError(formatted(
          "{} lists places, but a private release uses only a list that it is told is public; if "
          "that one is, name it with --places",
          *found));
    }
    files.source.places = std::move(found);
  }
  follow_list_of_places(files.table.header(), files.source);
  if (!user_column(source)) {
    doubt_files_as_people(files);
  }
  return files;
}

void refuse_without_people(const Header& header, const TraceSource& source) {
  const bool has_time = source.time || !find_time(header, {}).empty();
  const auto coordinates = find_coordinates(header, source.lat, source.lon);
  const auto name = place_role(source.place, false).find(header);
  std::string remedy = "name it with --user";
  const auto times = std::ranges::count_if(header.names, names_a_time);
  // A row of traces that passes for a header has a time, and a number that could be an hour.
  if (count_role({}).find(header) || times > (header.can_be_quoted || name ? 1 : 2) ||
      (has_time && !coordinates && !name)) {
    remedy += ", or if the file holds counts and not traces, give it to ashtrace recover";
  } else {
    remedy += ", or if each file or folder is one person, give --user-from file or folder";
    remedy += coordinates && name ? ". A file of places goes after --places" : "";
  }
  refuse_header(header, "has no column for the user", remedy);
}

}  // namespace ashtrace::detail
