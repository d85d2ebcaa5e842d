#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ashtrace/risk/subtraction/axes.hpp"
#include "ashtrace/solve/sum_bounds.hpp"

namespace ashtrace::subtraction {

/// What a table means by leaving out labels that others have, on one axis. From the most telling.
enum class Reach {
  /// Nobody is there.
  kEverybody,
  /// It covers only some, and its totals are of those.
  kPart,
  /// It covers only some, but its totals are of everybody.
  kPartWithAllInTotals,
  /// True under any of these: its totals are at least the sum of its own cells.
  kUnsure,
};

/// What a table is taken to say beyond the numbers in it.
struct Convention {
  /// For each axis.
  std::vector<Reach> reach;
  /// A missing row is zero, or is under the table's `absent_below`.
  bool omits_small = true;
  /// A cell such as "<10" is not zero, where the table writes or omits its zeros.
  bool hides_no_zero = true;
};

/// A cell of a table, whether it is listed or is hidden by being left out.
struct Cell {
  std::uint32_t table;
  /// Its label on each axis, as the digits of one number.
  std::uint64_t key;
  /// What the cell itself says.
  Range range;
  bool is_hidden;
};

/// The tables as sums. An atom is one leaf of each axis, and an unknown is the atoms that lie in
/// just the same cells.
struct System {
  /// Beside the sums.
  std::vector<Cell> cells;
  KnownSums sums;
  /// For each unknown. An atom's leaves are the digits of one number.
  Groups<std::uint64_t> atoms;
};

class CellIndex {
 public:
  /// Both arguments must outlive the index. Throws InputError.
  CellIndex(const std::vector<LabelledTable>& tables, const std::vector<Axis>& axes);
  ~CellIndex();

  /// Throws InputError past the limit on atoms.
  System to_system(const std::vector<Convention>& conventions) const;

  /// On each axis.
  std::vector<std::uint32_t> labels_of(const Cell& cell) const;
  std::vector<std::uint32_t> leaves_of(std::uint64_t atom) const;

 private:
  struct Listed;
  class Builder;

  void list_cells(std::uint32_t table);

  const std::vector<LabelledTable>& tables_;
  const std::vector<Axis>& axes_;
  std::vector<Cell> cells_;
  std::vector<Listed> listed_;
};

}  // namespace ashtrace::subtraction
