#include "ashtrace/io/detail/files.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/folders.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace::detail {

namespace fs = std::filesystem;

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

}  // namespace ashtrace::detail
