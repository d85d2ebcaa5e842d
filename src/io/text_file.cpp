#include "ashtrace/io/text_file.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <vector>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/byte_source.hpp"
#include "ashtrace/io/detail/csv_cell.hpp"
#include "ashtrace/io/detail/typed_cells.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {
namespace {

void check_size(const std::string& path, std::size_t size, std::size_t most_bytes) {
  if (size > most_bytes) {
    throw InputError(formatted("{} is too large: the limit is {} MB", path, most_bytes >> 20));
  }
}

void append_cell(std::string_view cell, bool is_last, std::string& bytes) {
  detail::append_csv_cell(cell, bytes, false);
  bytes += is_last ? '\n' : ',';
}

/// Numbered columns get no header.
std::string table_as_csv(const std::string& path, std::size_t most_bytes) {
  const auto table = detail::open_in_memory(path, {});
  const std::vector<std::string>& names = table->header.names;
  std::vector<std::size_t> columns(names.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::string bytes;
  if (!detail::are_numbered(names)) {
    for (const std::size_t column : columns) {
      append_cell(names[column], column == columns.back(), bytes);
    }
  }
  detail::RowBlock block{.columns = std::vector<detail::Cells>(columns.size())};
  std::string scratch;
  const std::function append_rows = [&] {
    for (std::size_t row = 0; row < block.rows; ++row) {
      for (const std::size_t column : columns) {
        append_cell(block.columns[column].text(row, scratch), column == columns.back(), bytes);
      }
    }
    check_size(path, bytes.size(), most_bytes);
  };
  Progress progress("Reading", detail::rows_in_memory(path));
  while (table->read_piece(columns, block, progress, append_rows)) {
  }
  return bytes;
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  if (is_in_memory(path)) {
    return table_as_csv(path, most_bytes);
  }
  if (std::error_code error; std::filesystem::is_directory(path, error) || error) {
    throw InputError(
        formatted("can't read {}: {}", path, error ? error.message() : "it is a folder"));
  }
  const detail::StoredBytes stored(path);
  detail::ByteSource source(path, stored.open(), std::nullopt);
  std::string bytes;
  bytes.reserve(std::min(stored.size(), most_bytes));
  std::vector<char> block(1 << 16);
  while (const std::size_t size = source.read(block.data(), block.size())) {
    check_size(path, bytes.size() + size, most_bytes);
    bytes.append(block.data(), size);
  }
  return bytes;
}

}  // namespace ashtrace
