#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "ashtrace/io/output_file.hpp"
#include "ashtrace/model/places.hpp"
#include "ashtrace/model/timeline.hpp"

namespace ashtrace {

/// In CSV, text that a spreadsheet would run as a formula gets a leading apostrophe, which the
/// readers take off again.
using Texts = std::vector<std::string>;
using Integers = std::vector<std::int64_t>;
/// Written with the shortest digits that give the value back; NaN is an empty cell.
using Numbers = std::vector<double>;

/// Among Times, an empty cell.
inline constexpr Slot kBlankTime{-(Seconds{1} << 40), 0};

/// Instants, each with its offset: ISO 8601 in CSV, timestamps in Parquet.
struct Times {
  Clock clock;
  std::vector<Slot> values;
};

using Values = std::variant<Texts, Integers, Numbers, Times>;

struct Column {
  std::string name;
  Values values;
};

/// Writes columns of equal length as CSV, TSV (either also .gz or .zst) or Parquet, by the path's
/// extension, through an OutputFile. Any other extension means CSV.
void write_table(const std::string& path, const std::vector<Column>& columns, Access access);

/// Rows given as indices into their column's values, which are then rendered only once.
using Picks = std::vector<std::uint32_t>;

/// Some rows: for each column, either values of its type or picks among its values.
using Batch = std::vector<std::variant<Values, Picks>>;

/// Writes a large table in the order of its batches, of which about 100,000 rows is a good size.
/// `columns` give the names, the types and the values to pick from. `make_batch` is called once for
/// each index, on several threads at once.
void write_table(const std::string& path, const std::vector<Column>& columns, Access access,
                 std::size_t batch_count, const std::function<Batch(std::size_t)>& make_batch);

/// `place`, then `lat`,`lon` or `x`,`y` unless the frame is kNone, with a value for each place.
std::vector<Column> place_columns(const Places& places);

/// The same without `place`.
std::vector<Column> coordinate_columns(const Places& places);

/// `time`, with a value for each slot.
Column time_column(const Timeline& timeline);

}  // namespace ashtrace
