#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/io/detail/csv_marks.hpp"
#include "ashtrace/io/detail/roles.hpp"

namespace ashtrace::detail {

/// How a text file's table is laid out.
struct CsvLayout {
  Dialect dialect;
  std::vector<std::string> names;
  bool can_be_quoted = true;
  /// The header has spaces around its names, so those around values mean nothing either.
  bool is_padded = false;
  /// The header's line as it was written, with no line end; empty if there is none.
  std::string header_line;
  /// Where the rows start.
  std::size_t body = 0;
  std::size_t body_line = 1;
  /// It is read as traces.
  bool has_people = false;
};

/// Finds the header among the first lines of `head`: the line and separator that give the most
/// names of `roles`. With `columns`, the file needs no header. Throws InputError.
CsvLayout find_layout(const std::string& path, std::string_view head, std::span<const Role> roles,
                      const std::vector<std::string>& columns);

/// The length of the last rows of a table, less any totals and notes that end them.
std::size_t without_footer(std::string_view rows, const CsvLayout& layout,
                           bool keeps_totals = false);

/// Takes a field's quotes off, in place.
std::string_view unquote(char* begin, char* end);

/// Whether a cell holds a word, and is not just a mark such as "x" or "..".
bool is_remark(std::string_view text);

/// "Total", "Sum" and the like.
bool is_total_word(std::string_view text);

}  // namespace ashtrace::detail
