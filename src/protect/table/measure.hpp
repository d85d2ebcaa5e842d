#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/protect/meter.hpp"
#include "ashtrace/protect/table/levels.hpp"
#include "ashtrace/protect/table/plan.hpp"

namespace ashtrace {

/// A private table is dense, and takes about 60 bytes a cell.
inline constexpr std::size_t kMostPrivateCells = 50'000'000;

/// The cells to which each person adds 1, as `row * columns + position`, in ascending order. A cell
/// may repeat. A person with no cell adds nothing to any measurement.
using Contributions = Groups<std::uint32_t>;

/// One level's part of the table's measurement: a sum for each row and block.
struct Sheet {
  std::size_t level = 0;
  /// Where its values begin. They go row by row.
  std::size_t first = 0;
  /// For each block, what one count adds to the value.
  std::vector<std::int64_t> gains;
};

/// All that was learned of a table. It is public, and so is whatever is computed from it.
struct MeasuredTable {
  std::size_t rows = 0;
  /// In the order taken; the last is the table's own.
  std::vector<Measurement> measurements;
  /// Which of them holds the total of each position.
  std::size_t profile = 0;
  /// From coarse to fine.
  std::vector<Sheet> sheets;
  Survey survey;
  /// Makes up for the people who were weighted down.
  double rescale = 1;
  double weight_variance = 0;
};

/// What is known of a table beforehand. It bears on accuracy only.
struct TableHints {
  /// About the most that a person adds in all, if they can add more than 1 to a column.
  std::optional<double> most_cells;
  /// Under 1 where denoising removes more than it does from counts, so that fewer people need be
  /// weighted down.
  double cost_of_noise = 1;
};

/// Spends all of the meter's budget: a little to choose how coarsely to measure and how far to
/// bound each person, and the rest on the table. It knows nothing of what rows and columns are.
MeasuredTable measure_table(const Contributions& people, std::size_t rows, const Levels& levels,
                            Meter& meter, const TableHints& hints = {});

}  // namespace ashtrace
