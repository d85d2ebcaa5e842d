#pragma once

#include <string>
#include <string_view>

#include "ashtrace/io/detail/formulas.hpp"

namespace ashtrace::detail {

/// `is_guarded` is false for text that no spreadsheet will open.
inline void append_csv_cell(std::string_view value, std::string& text, bool is_guarded = true) {
  // Every separator is quoted, as a spreadsheet may split at another than ours.
  const bool is_quoted = value.find_first_of(",;\t\"\r\n") != std::string_view::npos ||
                         value.starts_with(' ') || value.ends_with(' ') || value.starts_with('#');
  text += is_quoted ? "\"" : "";
  text += is_guarded && needs_guard(value) ? "'" : "";
  for (const char byte : value) {
    text.append(byte == '"' ? 2 : 1, byte);
  }
  text += is_quoted ? "\"" : "";
}

}  // namespace ashtrace::detail
