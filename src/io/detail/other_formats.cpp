#include "ashtrace/io/detail/other_formats.hpp"

#include <algorithm>
#include <array>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::detail {
namespace {

struct FormatSignature {
  std::size_t at;
  std::string_view bytes;
  const char* format;
  const char* remedy;
};

constexpr const char* kUnpack = "unpack it, or pack it with gzip or zstd";
constexpr const char* kConvert = "save it as CSV or Parquet";

constexpr auto kSignatures = std::to_array<FormatSignature>({
    {0, "PK\3\4", "a workbook or a zip archive", "save or unpack it as CSV, gzip or Parquet"},
    {0, "\xd0\xcf\x11\xe0", "a workbook", kConvert},
    {4, "1AY&SY", "packed with bzip2", kUnpack},
    {0, "\3757zXZ", "packed with xz", kUnpack},
    {0, "\x04\x22\x4d\x18", "packed with lz4", kUnpack},
    {0, "7z\xbc\xaf", "a 7-Zip archive", "unpack it"},
    {0, "Rar!\x1a", "a RAR archive", "unpack it"},
    {257, {"ustar\0", 6}, "a tar archive", "unpack it"},
    {257, {"ustar  \0", 8}, "a tar archive", "unpack it"},
    {0, "PAR1", "Parquet that was packed again", "unpack it"},
    {0, "ARROW1", "an Arrow or Feather file", kConvert},
    {0, "Obj\1", "an Avro file", kConvert},
    {0, "SQLite format 3", "a database", "export its table as CSV or Parquet"},
    {0, "\xff\xfe", "not UTF-8 text", "give --encoding utf-16"},
    {0, "\xfe\xff", "not UTF-8 text", "give --encoding utf-16"},
    {0, "version https://git-lfs", "only a pointer of Git LFS", "fetch it with git lfs pull"},
});

/// Not "[user],[time]".
bool is_json(std::string_view start) {
  const auto after = [&](std::string_view skipped) {
    return start.substr(std::min(start.find_first_not_of(skipped), start.size()));
  };
  return after("[ \t\r\n").starts_with('{') && after("[{ \t\r\n").starts_with('"');
}

}  // namespace

void refuse_other_formats(const std::string& path, std::string_view head) {
  const std::string_view start = head.substr(0, 1024);
  const auto has = [&](std::size_t at, std::string_view bytes) {
    return at < start.size() && start.substr(at).starts_with(bytes);
  };
  for (const auto& [at, bytes, format, remedy] : kSignatures) {
    if (has(at, bytes)) {
      throw InputError(formatted("{} is {}; {}", path, format, remedy));
    }
  }
  if (has(8, ".FIT") && start[0] < ' ') {
    throw InputError(formatted("{} is a FIT file; save it as GPX", path));
  }
  if (is_json(start)) {
    throw InputError(formatted("{} is JSON; {}", path, kConvert));
  }
  if (10 * std::ranges::count(start, '\0') > std::ssize(start)) {
    throw InputError(formatted(
        "{} is not UTF-8 text; {} or, if it is Unicode text from Windows, give --encoding utf-16",
        path, kConvert));
  }
}

}  // namespace ashtrace::detail
