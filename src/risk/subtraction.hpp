#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/model/labelled_table.hpp"
#include "ashtrace/solve/sum_bounds.hpp"

namespace ashtrace {

struct SubtractionOptions {
  /// A group of fewer is small. By default it is the bound under which the tables hide, or else 5.
  std::optional<int> k;
  /// A count is given away if at most this many values are left for it.
  int width = 1;
  /// If not, `narrowed` may lack cells and have ranges that are too wide, which saves much work.
  bool needs_narrowed = true;

  /// Throws UsageError.
  void check() const;
};

/// Whom a count is of, on one axis such as "time", "place" or "sex".
struct Extent {
  std::string axis;
  /// One for a table's cell. A group may reach over several.
  std::vector<std::string> labels;
};

/// A count that no table shows, and what the tables together say of it.
struct Deduction {
  /// The table that hides it; for a small group, one with a cell that it is the rest of, if any.
  std::optional<std::size_t> table;
  /// An axis on which it takes in everybody is left out.
  std::vector<Extent> extents;
  Range range;
};

struct Subtraction {
  int k = 0;
  std::uint64_t hidden_cells = 0;
  /// Hidden cells that are given away.
  std::vector<Deduction> revealed;
  /// Other hidden cells of which more is known than their table says.
  std::vector<Deduction> narrowed;
  /// Sets of 1 to k − 1 people that are no table's cell, and whose size is given away.
  std::vector<Deduction> small_groups;
  /// False if some of the work was past a limit, so that leaks may have been missed.
  bool is_complete = true;
  /// What was assumed, in whole sentences.
  std::vector<std::string> notes;

  std::size_t leaks() const { return revealed.size() + small_groups.size(); }
};

/// What several tables of one source give away together: the audit of cell suppression (Cox, 1980),
/// by linear programming. Throws InputError if the tables can't be set against each other,
/// contradict each other, or are past the limits on size.
Subtraction subtract(const std::vector<LabelledTable>& tables, const std::vector<Nesting>& nestings,
                     const SubtractionOptions& options = {});

}  // namespace ashtrace
