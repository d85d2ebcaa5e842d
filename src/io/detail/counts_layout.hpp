#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/detail/place_coder.hpp"
#include "ashtrace/io/detail/table.hpp"

namespace ashtrace::detail {

Role count_role(const std::optional<std::string>& given);

/// The columns of a table of flows.
Role origin_role();
Role destination_role();
Role moves_role(const std::optional<std::string>& given);

bool names_a_time(const std::string& name);

/// Row numbers, totals, remarks and parts of the date, which wide tables often carry.
bool names_no_place(const std::string& name);

Table open_counts(const CountsSource& source);

/// No name holds it, as the reader refuses zero bytes.
inline constexpr char kPairMark = '\0';

/// Which way a table of counts runs, as its header shows.
struct CountsLayout {
  enum class Shape { kLong, kColumnPerPlace, kColumnPerTime };

  CountsLayout() = default;
  /// Throws InputError.
  CountsLayout(const CountsSource& source, const Header& header);

  Shape shape = Shape::kLong;
  /// The header's columns that are read. The members below are indices into this.
  std::vector<std::size_t> columns;
  /// With a column for each time, this is the date, if there is one.
  std::vector<std::size_t> time;
  PlaceRules place;
  /// Set for flows. Then `place` names the destination, a cell's place is the two names with
  /// kPairMark between them, and there need be no time.
  std::optional<std::size_t> origin;
  std::vector<std::size_t> values;
  /// Beside `values`.
  std::vector<std::string> value_names;
  std::vector<std::string> names_not_read;
};

}  // namespace ashtrace::detail
