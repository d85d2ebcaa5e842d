#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace::subtraction {

/// How one table cuts an axis.
struct Cut {
  /// For a leaf that the table has no label of its own for.
  static constexpr std::uint32_t kUnnamed = kEveryLabel;
  /// For a leaf in days before or after the table's.
  static constexpr std::uint32_t kOutside = kEveryLabel - 1;

  /// The last is the total, with no name; it is the only one if the table doesn't cut the axis.
  std::vector<std::string> labels;
  /// Those from this one on are in no row: they are the leaves that it hides by leaving them out.
  std::uint32_t first_implied = 0;
  std::vector<std::uint32_t> label_of_row;
  /// For each leaf, the labels that hold it, but for the total.
  Groups<std::uint32_t> labels_of_leaf;
  /// For each leaf, the label that holds it and no other label, or one of the constants.
  std::vector<std::uint32_t> finest;

  std::uint32_t total() const { return labels.size() - 1; }
  bool is_whole() const { return labels.size() == 1; }
};

/// A way in which the tables tell people apart: by time, place, origin, destination or a subgroup.
/// Its leaves are the pieces that no table cuts further.
struct Axis {
  LabelColumn::Kind kind;
  std::string name;
  /// The last stands for everybody whom no table names.
  std::vector<std::string> leaves;
  /// For each table.
  std::vector<Cut> cuts;
  /// Whether spelling alone says which labels are the same, with no file that lists them.
  bool is_matched_by_name = false;
};

/// Throws InputError if there is no telling how the tables' places relate.
std::vector<Axis> find_axes(const std::vector<LabelledTable>& tables,
                            const std::vector<Nesting>& nestings, std::vector<std::string>& notes);

}  // namespace ashtrace::subtraction
