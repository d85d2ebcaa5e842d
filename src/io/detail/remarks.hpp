#pragma once

#include <string>
#include <vector>

#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace::detail {

/// Reads the lines around a table that hides or rounds counts. One that is only a total, as
/// "Total: 1,234 people" is, becomes a row. Any other with a number that may be a count is noted,
/// and sets `has_unread_remarks`.
void interpret_remarks(const std::vector<std::string>& lines, LabelledTable& table,
                       std::vector<std::string>& notes);

}  // namespace ashtrace::detail
