#pragma once

#include <cmath>

#include "ashtrace/io/detail/cells.hpp"

namespace ashtrace::detail {

/// "2.62011E+14": how a spreadsheet saves a number of 12 digits or more.
inline bool is_rounded_id(std::string_view text) {
  const std::size_t size = text.size();
  return size >= 5 && text[size - 3] == '+' && (text[size - 4] == 'E' || text[size - 4] == 'e') &&
         text.substr(size - 2) >= "11" && text.find_first_not_of("0123456789.,") == size - 4 &&
         text.find_last_not_of("0123456789") == size - 3;
}

/// pandas turns integers into floats if one is missing, and a spreadsheet rounds long numbers. Both
/// merge neighbouring IDs.
inline void check_ids_are_whole(const RowBlock& block, std::size_t column) {
  const Cells& cells = block.columns[column];
  for (std::size_t row = 0; cells.kind == Cells::Kind::kReal && row < block.rows; ++row) {
    if (std::abs(cells.reals[row]) >= 0x1p53) {
      block.refuse(row, column,
                   "IDs this long have lost their last digits as floating-point numbers; load them "
                   "as text or as integers");
    }
  }
  for (std::size_t row = 0; cells.kind == Cells::Kind::kText && row < block.rows; ++row) {
    if (is_rounded_id(cells.texts[row])) [[unlikely]] {
      block.refuse(row, column,
                   "the ID has lost its last digits, as in 1.23457E+14; go back to the original "
                   "file, and load the column as text if a spreadsheet must open it");
    }
  }
}

}  // namespace ashtrace::detail
