#include "ashtrace/io/detail/files.hpp"

#include <arrow/util/uri.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/gps_files.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace::detail {
namespace {

namespace fs = std::filesystem;

bool is_table_in_folder(const fs::path& relative) {
  const auto is_hidden = [](const fs::path& part) {
    return part.native().starts_with('.') || part.native().starts_with('_');
  };
  const FileKind kind = FileKind::of(relative);
  const bool is_prose = lower_case(relative.stem().native()) == "readme" ||
                        lower_case(relative.stem().native()).starts_with("licen");
  return std::ranges::none_of(relative, is_hidden) && !is_prose &&
         (kind.is_parquet() || kind.extension == ".csv" || kind.extension == ".tsv" ||
          kind.extension == ".txt" || kind.extension == ".gpx" || kind.extension == ".plt" ||
          relative.filename().native().starts_with("part-"));
}

/// The means of transport that GeoLife lists beside some people's logs.
bool is_geolife_labels(const fs::path& path) {
  return path.filename() == "labels.txt" && fs::is_directory(path.parent_path() / kGeoLifeLogs);
}

std::string partition_value(std::string_view escaped) {
  return escaped == "__HIVE_DEFAULT_PARTITION__" ? "" : arrow::util::UriUnescape(escaped);
}

std::vector<InputFile> list_folder(const std::string& folder) {
  std::vector<InputFile> files;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder, fs::directory_options::follow_directory_symlink)) {
    const fs::path relative = entry.path().lexically_relative(folder);
    if (entry.is_directory() || !is_table_in_folder(relative) || is_geolife_labels(entry.path())) {
      continue;
    }
    InputFile& file = files.emplace_back(entry.path());
    for (const fs::path& part : relative.parent_path()) {
      const std::string& name = part.native();
      if (const auto equals = name.find('='); equals != std::string::npos) {
        file.partition.emplace_back(name.substr(0, equals),
                                    partition_value(name.substr(equals + 1)));
      }
    }
  }
  if (files.empty()) {
    throw InputError(
        formatted("{} holds no .csv, .tsv, .txt, .parquet, .gpx or .plt file", folder));
  }
  std::ranges::sort(files, {}, &InputFile::path);
  return files;
}

}  // namespace

FileKind FileKind::of(const std::string& path) {
  const fs::path name = lower_case(fs::path(path).filename().native());
  if (name.extension() == ".gz" || name.extension() == ".zst") {
    return {name.extension() == ".gz" ? Compression::kGzip : Compression::kZstd,
            name.stem().extension()};
  }
  return {Compression::kNone, name.extension()};
}

std::vector<InputFile> list_files(const std::vector<std::string>& paths,
                                  const std::string& except) {
  const auto status_of = [](const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      throw InputError(
          formatted("can't read {}: {}", path, std::generic_category().message(errno)));
    }
    return status;
  };
  std::vector<InputFile> files;
  std::set<std::pair<dev_t, ino_t>> seen;
  const auto add = [&](const InputFile& file) {
    const auto status = status_of(file.path);
    if (seen.emplace(status.st_dev, status.st_ino).second) {
      files.push_back(file);
    }
  };
  for (const std::string& path : paths) {
    if (is_in_memory(path)) {
      files.push_back({path});
      continue;
    }
    if (!S_ISDIR(status_of(path).st_mode)) {
      add({path});
      continue;
    }
    for (const InputFile& file : list_folder(path)) {
      if (std::error_code ignored; !fs::equivalent(file.path, except, ignored)) {
        add(file);
      }
    }
  }
  if (files.empty()) {
    throw InputError("there is no file to read");
  }
  return files;
}

bool would_be_listed(const std::string& folder, const std::string& file) {
  // A path out of the folder starts with "..", which counts as hidden.
  return is_table_in_folder(fs::path(file).lexically_relative(folder));
}

}  // namespace ashtrace::detail
