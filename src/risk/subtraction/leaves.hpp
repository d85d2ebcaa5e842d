#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace::subtraction {

/// The pieces into which the columns of one axis cut it together.
struct Leaves {
  std::vector<std::string> names;
  /// For each column and each of its labels, the leaves that it holds, in order.
  std::vector<Groups<std::uint32_t>> of_label;
  /// For times: the local day on which each begins.
  std::vector<std::int64_t> days;
  /// The leaves from this one on are labels that no nesting lists.
  std::size_t first_unlisted = 0;
};

using Columns = std::span<const LabelColumn* const>;

Leaves leaves_of_times(Columns columns);

/// For bands such as 0-17, 18-64 and 65+. Nothing if a label is anything else.
std::optional<Leaves> leaves_of_bands(Columns columns);

Leaves leaves_of_names(Columns columns, const Nesting& nesting);

}  // namespace ashtrace::subtraction
