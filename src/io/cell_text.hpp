#pragma once

// The readers' and writers' conventions for single cells, for tables that are held as text.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/model/clock.hpp"

namespace ashtrace {

struct LocalTimes {
  /// Empty for a text that is no date from 1970 to 2105.
  std::vector<std::optional<Seconds>> times;
  /// The dates read as well day first as month first.
  bool is_ambiguous = false;
};

/// A column of dates, with or without times of day, as the wall showed them: offsets are ignored.
LocalTimes parse_local_times(std::span<const std::string> texts);

/// With a leading apostrophe if a spreadsheet would run it as a formula.
std::string as_spreadsheet_text(std::string_view text);

}  // namespace ashtrace
