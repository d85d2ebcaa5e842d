#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/model/published_counts.hpp"

namespace ashtrace::detail {

/// What each of the distinct texts in a table's cells means, less the place. Some meanings depend
/// on the other texts; what was decided is added to `notes`.
std::vector<PublishedCell> interpret_cells(const std::vector<std::string>& texts, char separator,
                                           std::optional<double> hidden_below,
                                           std::vector<std::string>& notes);

/// The ends of "10-19".
std::optional<std::pair<double, double>> parse_count_range(std::string_view text, LoneMark mark);

/// Whether the text is a usual way to withhold a count, as "*", "[c]" and "suppressed" are, and so
/// surely spells no number.
bool is_hiding_mark(std::string_view text);

/// The meaning of an empty cell.
PublishedCell blank_cell(std::optional<double> hidden_below);

}  // namespace ashtrace::detail
