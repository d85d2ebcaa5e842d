#include "ashtrace/io/detail/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "ashtrace/base/text.hpp"

namespace ashtrace::detail {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [rest, error] = fast_float::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && rest == text.end() ? std::optional(value) : std::nullopt;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

/// Leaves a sign, digits, points, commas, and spaces for any other mark of thousands.
std::string without_ornaments(std::string_view written) {
  std::string text(written);
  for (const std::string_view sign : {"$", "€", "£", "¥", "%", "°"}) {
    replace_all(text, sign, "");
  }
  for (const std::string_view gap : {"\u00a0", "\u202f", "\u2009", "'", "’"}) {
    replace_all(text, gap, " ");
  }
  replace_all(text, "−", "-");
  // Full-width signs and digits, from "＋" to "９", follow the order of ASCII.
  for (char c = '+'; c <= '9' && text.find("\xef\xbc") != std::string::npos; ++c) {
    replace_all(text, std::string("\xef\xbc") + static_cast<char>(c + 0x60), {&c, 1});
  }
  text = std::string(trim(text));
  if (text.starts_with('(') && text.ends_with(')')) {
    return '-' + text.substr(1, text.size() - 2);
  }
  return text.starts_with('+') ? text.substr(1) : text;
}

/// Whether the text is like "-12,345,678", for a comma.
bool is_grouped(std::string_view text, char mark) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  if (text.size() < 5 || text.size() % 4 == 0 || text.starts_with('0')) {
    return false;
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((text.size() - i) % 4 == 0 ? text[i] != mark : text[i] < '0' || text[i] > '9') {
      return false;
    }
  }
  return true;
}

std::optional<double> parse_written(std::string_view written, LoneMark lone_mark) {
  std::string text = without_ornaments(written);
  const auto first = text.find_first_of("., ");
  if (first == std::string::npos) {
    return parse_plain(text);
  }
  const char mark = text[first];
  const auto last = text.find_last_of("., ");
  bool has_groups = first != last || mark == ' ';
  if (!has_groups && is_grouped(text, mark)) {
    if (mark == ',' && lone_mark == LoneMark::kUnknown) {
      return std::nullopt;
    }
    has_groups =
        lone_mark == LoneMark::kThousands || (mark == ',' && lone_mark == LoneMark::kEnglish);
  }
  if (has_groups) {
    if (!is_grouped(text.substr(0, text[last] == mark ? text.size() : last), mark)) {
      return std::nullopt;
    }
    std::erase(text, mark);
  }
  std::ranges::replace(text, ',', '.');
  return parse_plain(text);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, LoneMark lone_mark) {
  if (lone_mark != LoneMark::kThousands) {
    if (const auto plain = parse_plain(text)) {
      return plain;
    }
  }
  if (lone_mark == LoneMark::kDecimal) {
    double value = 0;
    const auto [rest, error] = fast_float::from_chars_advanced(
        text.begin(), text.end(), value,
        fast_float::parse_options(fast_float::chars_format::general, ','));
    if (error == std::errc() && rest == text.end()) {
      return value;
    }
  }
  return parse_written(text, lone_mark);
}

LoneMark lone_mark_for(char separator) {
  if (separator == ';') {
    return LoneMark::kDecimal;
  }
  return separator == ',' ? LoneMark::kEnglish : LoneMark::kUnknown;
}

bool has_thousands_marks(const std::vector<std::string>& texts, char separator) {
  bool has_small = false;
  bool has_point = false;
  bool has_comma = false;
  for (const std::string& text : texts) {
    const auto value = parse_number(text, LoneMark::kDecimal);
    const std::string bare = text.find_first_of(".,") == std::string::npos || !value
                                 ? std::string()
                                 : without_ornaments(text);
    if (!bare.empty()) {
      const bool by_comma = is_grouped(bare, ',');
      if (!by_comma && !is_grouped(bare, '.')) {
        return false;
      }
      (by_comma ? has_comma : has_point) = true;
    } else if (value && std::abs(*value) >= 1000) {
      return false;
    } else {
      has_small = has_small || (value && *value > 0);
    }
  }
  return has_point != has_comma && (has_small || (has_comma && separator == ','));
}

double number_at(const RowBlock& block, std::size_t column, std::size_t row, LoneMark lone_mark) {
  const Cells& cells = block.columns[column];
  if (cells.kind == Cells::Kind::kReal) {
    return cells.reals[row];
  }
  if (cells.kind != Cells::Kind::kText) {
    return cells.integers[row] == Cells::kNull ? kNaN : static_cast<double>(cells.integers[row]);
  }
  const std::string_view text = cells.texts[row];
  if (text.empty()) {
    return kNaN;
  }
  double plain = 0;
  if (const auto [rest, error] = fast_float::from_chars(text.begin(), text.end(), plain);
      error == std::errc() && rest == text.end() && lone_mark != LoneMark::kThousands) {
    return plain;
  }
  if (const auto value = parse_number(text, lone_mark)) {
    return *value;
  }
  if (is_missing(lower_case(text)) || is_missing(text) || trim(text) == "-") {
    return kNaN;
  }
  block.refuse(row, column,
               parse_number(text, LoneMark::kDecimal)
                   ? "the comma may mark decimals or thousands; save the file with decimal points"
                   : "this is not a number; correct it, or leave the cell empty");
}

void append_number(double value, std::string& text) {
  if (std::isnan(value)) {
    return;
  }
  std::array<char, 48> digits;
  const double size = std::abs(value);
  const auto format = size == 0 || (size >= 1e-7 && size < 1e21) ? std::chars_format::fixed
                                                                 : std::chars_format::scientific;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
}

}  // namespace ashtrace::detail
