#pragma once

#include <cmath>

#include "ashtrace/io/detail/cells.hpp"

namespace ashtrace::detail {

/// pandas turns integers into floats if one is missing. From 2^53 on, that merges neighbouring IDs.
inline void check_ids_are_whole(const RowBlock& block, std::size_t column) {
  const Cells& cells = block.columns[column];
  for (std::size_t row = 0; cells.kind == Cells::Kind::kReal && row < block.rows; ++row) {
    if (std::abs(cells.reals[row]) >= 0x1p53) {
      block.refuse(row, column,
                   "IDs this long have lost their last digits as floating-point numbers; load them "
                   "as text or as integers");
    }
  }
}

}  // namespace ashtrace::detail
