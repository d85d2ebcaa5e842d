#pragma once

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

/// Whether the header has a column of people's IDs, beside no column of counts.
bool holds_people(const CountsSource& source, const std::optional<std::string>& user);

/// Throws InputError.
Nesting read_nesting(const std::string& path, const std::optional<std::string>& encoding);

}  // namespace ashtrace
