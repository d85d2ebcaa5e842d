#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/model/places.hpp"
#include "ashtrace/model/timeline.hpp"

namespace ashtrace {

/// The code of a total: the row counts everybody, whatever their label in this column.
inline constexpr std::uint32_t kEveryLabel = std::numeric_limits<std::uint32_t>::max();

/// A column that says whom each row of a table counts.
struct LabelColumn {
  enum class Kind { kTime, kPlace, kOrigin, kDestination, kSubgroup };

  /// From `start` up to `end`.
  struct Span {
    Slot start;
    Slot end;
  };

  Kind kind = Kind::kSubgroup;
  /// As the header spells it.
  std::string name;
  /// The name without case, spaces or punctuation, by which tables are matched.
  std::string key;
  /// Distinct. Times are in order.
  std::vector<std::string> labels;
  /// For each row, an index into `labels`, or kEveryLabel.
  std::vector<std::uint32_t> codes;
  /// Whether its labels vary, though the rows can be told apart without it.
  bool is_attribute = false;
  /// Whether its name leaves room for it to hold a second count, or to name people.
  bool is_doubtful = false;
  /// A label that seems to add up some of the others, with no telling which; else empty.
  std::string subtotal;

  /// Beside `labels`, for times.
  std::vector<Span> spans;
  bool has_offsets = false;
  /// Beside `labels`, for places with coordinates.
  std::vector<Position> positions;
  Frame frame = Frame::kNone;
};

/// What a table says of one count: it is from `low` to `high`.
struct LabelledCount {
  static constexpr std::uint32_t kNoBound = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t low = 0;
  std::uint32_t high = kNoBound;
  /// The number in the cell, if there is one; it may have been rounded.
  std::optional<std::uint32_t> shown;
};

/// A published table of counts or flows, with all that it says: its totals and subgroups too.
struct LabelledTable {
  std::string name;
  std::vector<LabelColumn> columns;
  /// For each row, in the order of the file; for a wide table, column by column.
  std::vector<LabelledCount> counts;
  /// If set, a cell that the table doesn't list is under this count.
  std::optional<std::uint32_t> absent_below;
  /// False if some counts are negative or fractions, as noise and shares are. Those are unknown.
  bool is_whole = true;
  /// Columns that hold neither labels nor counts.
  std::vector<std::string> columns_not_read;
  /// Words in the place of counts that are no usual marks for a hidden one, and so may spell a
  /// number. They are taken as hidden.
  std::vector<std::string> words_not_read;
  /// Whether a title or remark has a number that may be a count, and that is no row.
  bool has_unread_remarks = false;
  /// Whether the header's names are labels, such as places.
  bool is_wide = false;
};

/// Which labels hold which: each row is an area, or a kind of person, and each column a way to
/// group them, such as tower, district and region. The groupings may overlap.
struct Nesting {
  /// As LabelColumn::key.
  std::vector<std::string> levels;
  /// A label for each level; empty where there is none.
  std::vector<std::vector<std::string>> rows;
  /// Whether a level has a name that places usually have.
  bool names_places = false;
};

}  // namespace ashtrace
