#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/contest/file.hpp"

namespace ashtrace::contest {

inline constexpr std::size_t kMaxRows = 4'000'000;
inline constexpr std::size_t kMaxColumns = 256;

/// What a file must look like.
struct Shape {
  /// The first line, such as "user_id,time_id,reg_id", in any case. Empty if there is none.
  std::string_view header;
  /// Cells in each row. With 0, as many as the first line has.
  std::size_t columns = 0;
  /// The first line is a header, whatever it says: see `Sheet::header`.
  bool any_header = false;
  /// Not counting the header.
  std::size_t min_rows = 1;
  std::size_t max_rows = kMaxRows;
  /// A quoted cell may hold doubled quotes, which stay as they are: for columns that go unused.
  bool inner_quotes = false;
};

/// The cells of a comma-separated file, as views of its bytes: the file must outlive it and stay
/// where it is. A byte-order mark, any kind of line end, spaces or quotes around a cell, and blank
/// rows make no difference, but for a blank among the rows of a single column. No cell holds a
/// quote, a control character or a line end. Takes 8 bytes for each cell.
class Sheet {
 public:
  /// Throws Refusal, under the rules "size", "text", "header", "columns" and "row-count".
  Sheet(const File& file, const Shape& shape);
  Sheet(File&& file, const Shape& shape) = delete;

  std::size_t rows() const { return cells_.size() / columns_; }
  std::size_t columns() const { return columns_; }
  const std::vector<std::string_view>& header() const { return header_; }

  std::string_view operator()(std::size_t row, std::size_t column) const {
    const Cell cell = cells_[row * columns_ + column];
    return {bytes_ + cell.start, cell.size};
  }

  /// The row's line in the file, for a Fault.
  std::size_t line(std::size_t row) const;

 private:
  struct Cell {
    std::uint32_t start;
    std::uint32_t size;
  };

  /// Where the rows go on after a header or blank lines.
  struct Run {
    std::size_t row;
    std::size_t line;
  };

  /// Appends a line's cells, and returns their number; stops at one more than `kMaxColumns`.
  std::size_t split(std::string_view line);

  const char* bytes_;
  bool inner_quotes_;
  std::size_t columns_ = 1;
  std::vector<std::string_view> header_;
  std::vector<Cell> cells_;
  std::vector<Run> runs_;
};

/// Digits only, at most 18 of them.
std::optional<std::uint64_t> to_whole(std::string_view text);

/// A finite number, such as "-1.5" or "2e3".
std::optional<double> to_number(std::string_view text);

/// The shortest digits that give the number back, with no exponent unless it is tiny or vast.
std::string number_text(double number);

/// 1 to 64 letters, digits, `_` and `-`, as a pseudonym must be.
bool is_name(std::string_view text);

/// Appends a line of cells, quoting those with a comma.
void add_row(std::string& bytes, std::span<const std::string_view> cells);
void add_row(std::string& bytes, std::initializer_list<std::string_view> cells);

/// Numbers distinct texts from 0, in order of first sight. It keeps views, so the texts must
/// outlive it. Its hash is keyed at random, so no upload can be made to collide.
class Codes {
 public:
  std::uint32_t add(std::string_view text);
  std::optional<std::uint32_t> find(std::string_view text) const;

  std::size_t size() const { return texts_.size(); }
  std::string_view operator[](std::size_t code) const { return texts_[code]; }

 private:
  std::size_t seat_of(std::string_view text) const;

  std::vector<std::string_view> texts_;
  /// Open addressing: a code plus 1, or 0.
  std::vector<std::uint32_t> seats_ = std::vector<std::uint32_t>(16);
};

}  // namespace ashtrace::contest
