#include "ashtrace/io/cell_text.hpp"

#include <algorithm>
#include <limits>

#include "ashtrace/io/detail/formulas.hpp"
#include "ashtrace/io/detail/time_text.hpp"

namespace ashtrace {
namespace {

std::vector<std::optional<Seconds>> parse_all(std::span<const std::string> texts,
                                              detail::DateOrder order) {
  std::vector<std::optional<Seconds>> times(texts.size());
  for (std::size_t index = 0; index < texts.size(); ++index) {
    const auto time = detail::parse_written_time(texts[index], order);
    if (time && time->has_date && time->local >= 0 &&
        time->local <= std::numeric_limits<std::uint32_t>::max()) {
      times[index] = time->local;
    }
  }
  return times;
}

}  // namespace

LocalTimes parse_local_times(std::span<const std::string> texts) {
  auto day_first = parse_all(texts, detail::DateOrder::kDayFirst);
  auto month_first = parse_all(texts, detail::DateOrder::kMonthFirst);
  const auto lead = std::ranges::count(month_first, std::optional<Seconds>()) -
                    std::ranges::count(day_first, std::optional<Seconds>());
  const bool is_ambiguous = lead == 0 && day_first != month_first;
  return {std::move(lead >= 0 ? day_first : month_first), is_ambiguous};
}

std::string as_spreadsheet_text(std::string_view text) {
  const bool is_bare_formula = detail::needs_guard(text) && !text.starts_with('\'');
  return std::string(is_bare_formula ? "'" : "").append(text);
}

}  // namespace ashtrace
