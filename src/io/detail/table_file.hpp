#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ashtrace/base/progress.hpp"
#include "ashtrace/io/detail/byte_source.hpp"
#include "ashtrace/io/detail/cells.hpp"
#include "ashtrace/io/detail/roles.hpp"

namespace ashtrace::detail {

/// One open file, whose pieces any number of threads can read at once.
class TableFile {
 public:
  virtual ~TableFile() = default;

  /// Has no names if the file is empty.
  Header header;

  /// Takes the next piece, adds its number to `block.order`, and calls `visit` each time that the
  /// first of `block.columns` are filled from `columns`. Returns false if no piece was left.
  virtual bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                          const std::function<void()>& visit) = 0;
};

/// The most rows in a block.
inline constexpr std::size_t kBlockRows = 512;

struct CsvOptions {
  /// By which to know the header.
  std::vector<Role> roles;
  std::vector<std::string> columns;
  std::optional<std::string> encoding;
  /// Reads the totals that end a table as rows.
  bool keeps_totals = false;
};

/// `like` is a file already opened, whose header this one probably shares, or null.
std::unique_ptr<TableFile> open_csv(const std::string& path,
                                    std::shared_ptr<arrow::io::RandomAccessFile> file,
                                    const CsvOptions& options, const TableFile* like);

std::unique_ptr<TableFile> open_parquet(const std::string& path,
                                        std::shared_ptr<arrow::io::RandomAccessFile> file);

}  // namespace ashtrace::detail
