#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace {

struct LabelledReading {
  LabelledTable table;
  /// How the table was understood, in whole sentences.
  std::vector<std::string> notes;
};

/// Reads a long or wide table of counts or flows. Unlike read_counts, it keeps totals and
/// subgroups. `round_to` is the step of its rounding, which is otherwise found from the counts.
/// Throws InputError.
LabelledReading read_labelled(const CountsSource& source, std::optional<int> round_to = {});

/// Stands for the name of a column that has none.
inline constexpr const char* kUnnamedColumn = "(no name)";

/// What a header alone shows.
struct TableOutline {
  /// It has a column of people's IDs.
  bool has_people = false;
  /// It has an origin, a destination and a count.
  bool has_flows = false;
  std::size_t unnamed_columns = 0;
  /// It has a column that can only be a count, as `value` and `weight` need not be.
  bool has_sure_count = false;
};

/// `user` and `columns` are the options of those names. Throws InputError.
TableOutline outline_table(const CountsSource& source, const std::optional<std::string>& user,
                           const std::vector<std::string>& columns);

using VisitColumn =
    std::function<void(const std::string& name, const std::vector<std::string>& texts)>;

/// Gives the distinct texts of each column that has one of `names`. Throws InputError.
void for_each_column(const CountsSource& source, const std::vector<std::string>& columns,
                     const std::vector<std::string>& names, const VisitColumn& visit);

/// Throws InputError.
Nesting read_nesting(const std::string& path, const std::optional<std::string>& encoding);

}  // namespace ashtrace
