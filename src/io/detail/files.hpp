#pragma once

#include <string>
#include <utility>
#include <vector>

namespace ashtrace::detail {

enum class Compression { kNone, kGzip, kZstd };

/// What a file's name says of it.
struct FileKind {
  Compression compression = Compression::kNone;
  /// Before any ".gz" or ".zst", in lower case: ".csv".
  std::string extension;

  static FileKind of(const std::string& path);
  bool is_parquet() const { return extension == ".parquet" || extension == ".pq"; }
};

struct InputFile {
  std::string path;
  /// Columns that folders named KEY=VALUE stand for.
  std::vector<std::pair<std::string, std::string>> partition;
};

/// The files themselves, and the tables in the folders at any depth, each once. In a folder,
/// `except` is passed over. Throws InputError, also as list_folder does.
std::vector<InputFile> list_files(const std::vector<std::string>& paths,
                                  const std::string& except = "");

/// Whether list_files would read or refuse `file` in `folder`. Both paths are canonical.
bool would_be_listed(const std::string& folder, const std::string& file);

}  // namespace ashtrace::detail
