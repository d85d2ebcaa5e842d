#pragma once

#include <algorithm>

#include "ashtrace/io/table_writer.hpp"

namespace ashtrace::detail {

/// As write_table, with `make_batch(first, end)` called for runs of the rows.
template <typename MakeBatch>
void write_rows(const std::string& path, const std::vector<Column>& columns, Access access,
                std::size_t rows, const MakeBatch& make_batch) {
  constexpr std::size_t kBatchRows = 100'000;
  write_table(path, columns, access, (rows + kBatchRows - 1) / kBatchRows, [&](std::size_t batch) {
    return make_batch(batch * kBatchRows, std::min(rows, (batch + 1) * kBatchRows));
  });
}

}  // namespace ashtrace::detail
