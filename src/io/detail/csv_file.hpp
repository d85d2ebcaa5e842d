#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ashtrace/io/detail/table_file.hpp"

namespace ashtrace::detail {

/// A text file, of which enough has been read to tell its format.
struct StartedText {
  std::string path;
  std::unique_ptr<ByteSource> source;
  /// What has been read from `source`, less any byte order mark.
  std::string head;
  bool is_whole = false;
};

/// CSV with no header, whose rows start after `title_lines`.
std::unique_ptr<TableFile> open_headless_csv(StartedText text, std::vector<std::string> columns,
                                             std::size_t title_lines);

/// The lines of a CSV file that are neither its header nor rows: titles, comments and a footer.
std::vector<std::string> read_remarks(const std::string& path, const CsvOptions& options);

}  // namespace ashtrace::detail
