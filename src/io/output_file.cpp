#include "ashtrace/io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/files.hpp"
#include "ashtrace/io/detail/folders.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {
namespace {

namespace fs = std::filesystem;

/// Drafts that have a name, which a signal must not leave behind.
std::array<std::atomic<const char*>, 16> named_drafts;

void replace_draft(const char* before, const char* after) {
  for (auto& draft : named_drafts) {
    if (const char* expected = before; draft.compare_exchange_strong(expected, after)) {
      return;
    }
  }
}

extern "C" void remove_drafts_and_stop(int signal) {
  for (const auto& draft : named_drafts) {
    if (const char* name = draft) {
      unlink(name);
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void remove_on_signal(const std::string& draft) {
  replace_draft(nullptr, draft.c_str());
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    // A program that handles the signal itself unwinds through the destructor.
    struct sigaction current{};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_DFL) {
      std::signal(signal, remove_drafts_and_stop);
    }
  }
}

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : real;
}

bool is_device_or_pipe(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

std::string draft_beside(const fs::path& target) {
  return target.parent_path() / formatted(".ashtrace-{:08x}.part", std::random_device()());
}

/// CSV under such a name would open in nothing.
void check_extension(const std::string& path) {
  constexpr auto kForeign = std::to_array<std::string_view>(
      {".xlsx", ".xls", ".ods", ".feather", ".arrow", ".orc", ".avro", ".pkl", ".geojson", ".gpkg",
       ".shp", ".gpx", ".kml", ".zip", ".bz2", ".xz"});
  if (const std::string extension = detail::FileKind::of(path).extension;
      std::ranges::count(kForeign, extension) > 0) {
    throw UsageError(formatted(
        "can't write {} files; a table is .csv, .tsv, .csv.gz, .csv.zst or .parquet", extension));
  }
}

}  // namespace

void check_output(const std::string& path, const std::vector<std::string>& inputs) {
  if (is_in_memory(path)) {
    return;
  }
  std::error_code ignored;
  if (path.empty() || path.ends_with('/') || fs::is_directory(path, ignored)) {
    throw UsageError(formatted("the output must be a file's name, not '{}'", path));
  }
  if (path == "-") {
    throw UsageError("the output must be a file's name; for standard output, give /dev/stdout");
  }
  if (is_device_or_pipe(path)) {
    return;
  }
  const fs::path target = resolved(path);
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, target, ignored)) {
      throw UsageError(formatted("{} is an input; write to another file", path));
    }
    if (fs::is_directory(input, ignored) && detail::would_be_listed(resolved(input), target)) {
      throw UsageError(
          formatted("{} would be read as part of the input {}; write outside it", path, input));
    }
  }
  check_extension(path);
  if (const auto kind = detail::kept_for_good(target)) {
    throw UsageError(
        formatted("{} exists, and a {} is never replaced; write to another file", path, *kind));
  }
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) {
    throw UsageError(formatted(
        "can't write {}: {}", path,
        errno == ENOENT ? "its folder doesn't exist" : std::generic_category().message(errno)));
  }
}

OutputFile::OutputFile(std::string path, Access access) : path_(std::move(path)) {
  const mode_t mode = access == Access::kOwnerOnly ? 0600 : 0666;
  if (is_in_memory(path_)) {
    descriptor_ = MemoryFiles::current()->create_text(path_);
  } else if (is_device_or_pipe(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    // A file with no name can't be left behind, but not every file system has them.
    target_ = resolved(path_);
    descriptor_ =
        open(fs::path(target_).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor_ < 0) {
      draft_ = draft_beside(target_);
      remove_on_signal(draft_);
      descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
  }
  if (descriptor_ < 0) {
    replace_draft(draft_.c_str(), nullptr);
    fail();
  }
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!draft_.empty()) {
    unlink(draft_.c_str());
    replace_draft(draft_.c_str(), nullptr);
  }
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  check_cancelled();
  if (MemoryFiles* memory = MemoryFiles::current()) {
    memory->note_written(path_);
  }
  if (target_.empty()) {
    return;
  }
  if (draft_.empty()) {
    draft_ = draft_beside(target_);
    remove_on_signal(draft_);
    if (linkat(AT_FDCWD, formatted("/proc/self/fd/{}", descriptor_).c_str(), AT_FDCWD,
               draft_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail();
    }
  }
  // A network file system reports a full disk only on closing.
  if (close(std::exchange(descriptor_, -1)) != 0 || rename(draft_.c_str(), target_.c_str()) != 0) {
    fail();
  }
}

void OutputFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "can't write " + path_);
}

void write_text_file(const std::string& path, std::string_view text, Access access) {
  OutputFile file(path, access);
  file.write(text);
  file.commit();
}

}  // namespace ashtrace
