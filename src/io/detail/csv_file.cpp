#include "ashtrace/io/detail/csv_file.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/csv_layout.hpp"
#include "ashtrace/io/detail/gps_files.hpp"
#include "ashtrace/io/detail/other_formats.hpp"

namespace ashtrace::detail {
namespace {

constexpr std::size_t kPieceBytes = 256 << 10;
constexpr std::size_t kHeadBytes = 32 << 10;
constexpr std::size_t kHeadLines = 8;
/// Held back from each piece, so that the last piece has all of any footer.
constexpr std::size_t kFooterBytes = 2 << 10;
constexpr std::size_t kLongestRow = 16 << 20;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Whole rows of text, and the room to take them apart in.
struct Piece {
  std::vector<char> bytes;
  std::size_t size = 0;
  std::size_t first_line = 0;
  CsvMarks marks;
  /// For each row of the block in hand, its first field and where it starts.
  std::vector<std::uint32_t> first_fields;
  std::vector<std::uint32_t> row_starts;
  std::vector<std::string_view> cells;

  std::string_view text() const { return {bytes.data(), size}; }
};

[[noreturn]] void refuse_long_row(const std::string& path, std::size_t line) {
  throw InputError(formatted(
      "{}, line {}: the row is past the limit of {} MB; look for a quote that is never closed",
      path, line, kLongestRow >> 20));
}

StartedText start_text(const std::string& path, std::shared_ptr<arrow::io::RandomAccessFile> file,
                       const std::optional<std::string>& encoding) {
  StartedText text{path, std::make_unique<ByteSource>(path, std::move(file), encoding)};
  std::string& head = text.head;
  // Blank lines don't count, as the header may come after any number of them.
  const auto lines = [&] {
    std::size_t count = 0;
    for (std::size_t at = 0; count < kHeadLines; ++count) {
      at = head.find_first_of("\r\n", head.find_first_not_of(",\t;| \"\r\n", at));
      if (at == std::string::npos) {
        break;
      }
    }
    return count;
  };
  do {
    const std::size_t size = head.size();
    head.resize(std::max(2 * size, kHeadBytes));
    head.resize(size + text.source->read(head.data() + size, head.size() - size));
    text.is_whole = head.size() == size;
  } while (!text.is_whole && head.size() < kLongestRow &&
           (head.size() < kHeadBytes / 2 || lines() < kHeadLines));
  while (head.starts_with(kByteOrderMark)) {
    head.erase(0, kByteOrderMark.size());
  }
  return text;
}

class CsvFile : public TableFile {
 public:
  CsvFile(StartedText text, const CsvOptions& options, const CsvFile* like, std::size_t title_lines,
          std::string* remarks = nullptr)
      : source_(std::move(text.source)),
        remarks_(remarks),
        keeps_totals_(options.keeps_totals),
        held_(std::move(text.head)),
        is_at_end_(text.is_whole) {
    const std::string& path = text.path;
    for (std::size_t line = 0; line < title_lines; ++line) {
      const std::size_t end = std::min(held_.find_first_of("\r\n"), held_.size());
      held_.erase(0, end + (held_.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    }
    const std::string_view known = like != nullptr ? like->layout_.header_line : std::string_view();
    if (!known.empty() && like->layout_.body_line == 2 && like->layout_.body <= held_.size() &&
        trim(std::string_view(held_).substr(0, like->layout_.body)) == known &&
        held_[like->layout_.body - 1] == like->layout_.dialect.newline) {
      layout_ = like->layout_;
    } else {
      if (!is_at_end_ && held_.find_first_of("\r\n") == std::string::npos) {
        refuse_other_formats(path, held_);
        refuse_long_row(path, 1);
      }
      layout_ =
          find_layout(path, is_at_end_ ? held_ + "\r\n" : held_, options.roles, options.columns);
      if (layout_.names.empty() && !is_at_end_) {
        throw InputError(formatted("{} has no header in its first {} MB", path, kLongestRow >> 20));
      }
    }
    keep_remark(std::string_view(held_).substr(
        0, layout_.header_line.empty()
               ? layout_.body
               : held_.rfind(layout_.header_line, layout_.body - layout_.header_line.size())));
    held_.erase(0, layout_.body);
    next_line_ = title_lines + layout_.body_line;
    header = {path, layout_.names, layout_.dialect.separator, "", layout_.can_be_quoted};
  }

  bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                  const std::function<void()>& visit) override {
    thread_local Piece piece;
    {
      const std::scoped_lock lock(mutex_);
      block.order += pieces_++;
      if (!take(piece)) {
        return false;
      }
      const std::size_t before = std::exchange(position_, source_->position());
      progress.advance(position_ - before);
    }
    find_marks(piece.text(), layout_.dialect, piece.marks);
    if (piece.marks.bad_quote != std::string_view::npos) {
      refuse(line_at(piece, piece.marks.bad_quote),
             "text follows a closing quote; a quote within a quoted field must be doubled");
    }
    block.locate = [&](std::size_t row) {
      return formatted("line {}", line_at(piece, piece.row_starts[row]));
    };
    const std::size_t most =
        std::clamp<std::size_t>(64 * kBlockRows / (columns.size() + 1), 1, kBlockRows);
    piece.cells.resize(most * columns.size());
    for (std::size_t row = 0; row < piece.marks.rows;) {
      block.rows = pick_rows(piece, row, most);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        block.columns[i] = {.texts = &piece.cells[i * most]};
        cut_cells(piece, columns[i], {&piece.cells[i * most], block.rows});
      }
      visit();
    }
    return true;
  }

 private:
  void keep_remark(std::string_view lines) const {
    if (remarks_ != nullptr) {
      remarks_->append(lines).push_back('\n');
    }
  }

  [[noreturn]] void refuse(std::size_t line, std::string_view problem) const {
    throw InputError(formatted("{}, line {}: {}", header.path, line, problem));
  }

  std::size_t line_at(const Piece& piece, std::size_t position) const {
    return piece.first_line +
           std::ranges::count(piece.text().substr(0, position), layout_.dialect.newline);
  }

  std::size_t read_into(char* bytes, std::size_t size) {
    // A failure ends the file for the other threads too.
    const bool was_at_end = std::exchange(is_at_end_, true);
    const std::size_t count = was_at_end ? 0 : source_->read(bytes, size);
    is_at_end_ = count == 0;
    return count;
  }

  bool take(Piece& piece) {
    piece.first_line = next_line_;
    piece.size = held_.size();
    piece.bytes.resize(std::max(piece.bytes.size(), piece.size + 1));
    std::ranges::copy(held_, piece.bytes.begin());
    held_.clear();
    while (!is_at_end_) {
      const std::size_t wanted = std::max(kPieceBytes, piece.size);
      piece.bytes.resize(std::max(piece.bytes.size(), piece.size + wanted + 1));
      const std::size_t count = read_into(piece.bytes.data() + piece.size, wanted);
      piece.size += count;
      const WholeRows rows = find_whole_rows(
          piece.text().substr(0, piece.size - std::min(piece.size, kFooterBytes)), layout_.dialect);
      if (rows.bytes > 0 && !is_at_end_) {
        held_ = piece.text().substr(rows.bytes);
        piece.size = rows.bytes;
        next_line_ += rows.lines;
        return true;
      }
      if (piece.size > kLongestRow) {
        is_at_end_ = true;
        refuse_long_row(header.path, next_line_);
      }
    }
    return piece.size > 0 && finish(piece);
  }

  bool finish(Piece& piece) const {
    if (!piece.text().ends_with(layout_.dialect.newline)) {
      piece.bytes[piece.size++] = layout_.dialect.newline;
    }
    if (const WholeRows rows = find_whole_rows(piece.text(), layout_.dialect);
        rows.bytes < piece.size) {
      refuse(piece.first_line + rows.lines, "a quote is never closed");
    }
    const std::size_t rows_end = without_footer(piece.text(), layout_, keeps_totals_);
    keep_remark(piece.text().substr(rows_end));
    piece.size = rows_end;
    return true;
  }

  /// Lists up to `most` rows that hold data, from `row` on, which it advances.
  std::size_t pick_rows(Piece& piece, std::size_t& row, std::size_t most) const {
    piece.first_fields.resize(most);
    piece.row_starts.resize(most);
    const CsvMarks& marks = piece.marks;
    const std::size_t width = layout_.names.size();
    const char first_of_header = layout_.header_line.empty() ? '\0' : layout_.header_line[0];
    std::uint32_t field = row == 0 ? 0 : marks.row_ends[row - 1];
    std::uint32_t start = row == 0 ? 0 : marks.field_ends[field - 1] + 1;
    std::size_t count = 0;
    for (; row < marks.rows && count < most; ++row) {
      const std::uint32_t next = marks.row_ends[row];
      const std::uint32_t end = marks.field_ends[next - 1];
      const char* const bytes = &piece.bytes[start];
      const bool is_plain =
          next - field == width && end - start > width && bytes[0] != '\xef' &&
          (end - start - layout_.header_line.size() > 1 || (bytes[0] != first_of_header) ||
           !std::string_view(bytes, end - start).starts_with(layout_.header_line));
      if (is_plain || holds_data(piece, start, end, field, next)) {
        piece.first_fields[count] = field;
        piece.row_starts[count++] = start;
      }
      field = next;
      start = end + 1;
    }
    return count;
  }

  /// False for a blank row, a comment, or the header again, as where files were joined.
  bool holds_data(const Piece& piece, std::size_t start, std::size_t end, std::size_t field,
                  std::size_t next) const {
    const auto is_blank = [&](std::size_t from) {
      return std::all_of(&piece.bytes[from], &piece.bytes[end], [&](char c) {
        return c == layout_.dialect.separator || c == ' ' || c == '\t' || c == '\r' || c == '"';
      });
    };
    std::string_view line = trim(piece.text().substr(start, end - start));
    line.remove_prefix(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
    if (is_blank(start) || line == trim(layout_.header_line)) {
      return false;
    }
    const std::size_t width = layout_.names.size();
    if (next - field >= width && is_blank(piece.marks.field_ends[field + width - 1])) {
      return true;
    }
    if (!line.starts_with('#')) {
      refuse(line_at(piece, start),
             formatted(
                 "{} where the header has {}; {}", counted(next - field, "field", "fields"), width,
                 next - field < width ? "the row may be cut short"
                                      : "put quotes around a value that holds the separator"));
    }
    keep_remark(line);
    return false;
  }

  void cut_cells(Piece& piece, std::size_t column, std::span<std::string_view> cells) const {
    char* const bytes = piece.bytes.data();
    const std::uint32_t* const ends = piece.marks.field_ends.data() + column;
    const std::uint32_t* const fields = piece.first_fields.data();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const std::uint32_t* const end = ends + fields[row];
      cells[row] = {bytes + (column == 0 ? piece.row_starts[row] : end[-1] + 1), bytes + *end};
    }
    if (column + 1 == layout_.names.size()) {
      for (std::string_view& cell : cells) {
        cell.remove_suffix(cell.ends_with('\r') ? 1 : 0);
      }
    }
    if (layout_.is_padded) {
      std::ranges::transform(cells, cells.begin(), trim);
    }
    if (piece.marks.has_quotes) {
      for (std::string_view& cell : cells) {
        char* const begin = bytes + (cell.data() - bytes);
        cell = unquote(begin, begin + cell.size());
      }
    }
  }

  std::unique_ptr<ByteSource> source_;
  /// If set, one thread reads the file.
  std::string* remarks_;
  bool keeps_totals_;
  CsvLayout layout_;
  std::mutex mutex_;
  /// Read, but not yet part of a piece.
  std::string held_;
  bool is_at_end_;
  std::size_t next_line_ = 1;
  std::size_t pieces_ = 0;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<TableFile> open_csv(const std::string& path,
                                    std::shared_ptr<arrow::io::RandomAccessFile> file,
                                    const CsvOptions& options, const TableFile* like) {
  StartedText text = start_text(path, std::move(file), options.encoding);
  if (auto log = options.columns.empty() ? open_gps_log(text) : nullptr) {
    return log;
  }
  return std::make_unique<CsvFile>(std::move(text), options, dynamic_cast<const CsvFile*>(like), 0);
}

std::unique_ptr<TableFile> open_headless_csv(StartedText text, std::vector<std::string> columns,
                                             std::size_t title_lines) {
  return std::make_unique<CsvFile>(std::move(text), CsvOptions{.columns = std::move(columns)},
                                   nullptr, title_lines);
}

std::vector<std::string> read_remarks(const std::string& path, const CsvOptions& options) {
  const StoredBytes stored(path);
  std::string text;
  CsvFile file(start_text(path, stored.open(), options.encoding), options, nullptr, 0, &text);
  Progress progress("Reading", stored.size());
  RowBlock block;
  while (file.read_piece({}, block, progress, [] {})) {
  }
  std::vector<std::string> lines;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = text.find_first_of("\r\n", begin);
    lines.push_back(text.substr(begin, end - begin));
  }
  return lines;
}

}  // namespace ashtrace::detail
