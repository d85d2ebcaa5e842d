#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/detail/table.hpp"
#include "ashtrace/model/labelled_table.hpp"

namespace ashtrace::detail {

/// Every column of a table as text, in order, without the spaces around it. Blanks and words for
/// "no value" have the empty label.
std::vector<LabelColumn> read_text_columns(const Table& table);

/// Those of one column, in byte order, and with no blanks.
std::vector<std::string> read_distinct_texts(const Table& table, std::size_t column);

/// Gives each row the label `renamed[code]`, where nothing stands for a total.
void relabel(LabelColumn& column, const std::vector<std::optional<std::string>>& renamed);

/// The spans of a column of times, or of one of dates and one of times of day. A date whose time of
/// day is a total is that whole day. Throws InputError.
LabelColumn to_time_column(const Table& table, const CountsSource& source, const LabelColumn& first,
                           const LabelColumn* second, std::vector<std::string>& notes);

}  // namespace ashtrace::detail
