#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/io/detail/table_file.hpp"

namespace arrow {
class Schema;
}

// How typed values become cells, alike for Parquet and for tables in memory.
namespace ashtrace::detail {

/// Room for one column of a block.
struct CellStore {
  Cells::Kind kind = Cells::Kind::kText;
  std::array<std::string_view, kBlockRows> texts;
  std::array<std::int64_t, kBlockRows> integers{};
  std::array<double, kBlockRows> reals{};
  /// Texts that the source doesn't hold as such. Has room for a block, so that views stay valid.
  std::vector<std::string> spelled;

  Cells from(std::size_t row) const { return {kind, &texts[row], &integers[row], &reals[row]}; }

  void clear_spelled() {
    spelled.clear();
    spelled.reserve(kBlockRows);
  }
};

/// Calls `use` with a function from ticks to whole seconds, rounded down. Each unit has its own, as
/// division by a constant is several times as fast.
template <typename Use>
void with_whole_seconds(std::int64_t ticks_per_second, const Use& use) {
  const auto use_unit = [&]<std::int64_t kTicks>() {
    use([](std::int64_t ticks) { return ticks / kTicks - (ticks % kTicks < 0 ? 1 : 0); });
  };
  switch (ticks_per_second) {
    case 1:
      return use_unit.template operator()<1>();
    case 1'000:
      return use_unit.template operator()<1'000>();
    case 1'000'000:
      return use_unit.template operator()<1'000'000>();
    default:
      return use_unit.template operator()<1'000'000'000>();
  }
}

std::string spell_time_of_day(std::int64_t seconds);

/// A decimal stored as a big-endian integer.
std::string spell_decimal(std::string_view bytes, int scale);

/// Bytes of no stated type are either text from an old writer, or a hash, which is spelled in hex.
std::string spell_bytes(std::string_view bytes);

/// For Header::zone.
std::string zone_of(const arrow::Schema& schema);

[[noreturn]] void refuse_lists(const Header& header, std::size_t column);

/// Whether these are the names that pandas, Polars, DuckDB or Arrow give to the columns of a file
/// with no header.
bool are_numbered(const std::vector<std::string>& names);

/// The table that `path` names in the current MemoryFiles. `columns` rename numbered columns.
std::unique_ptr<TableFile> open_in_memory(const std::string& path,
                                          const std::vector<std::string>& columns);
std::size_t rows_in_memory(const std::string& path);

}  // namespace ashtrace::detail
