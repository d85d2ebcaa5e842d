#include "ashtrace/io/detail/count_cells.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "ashtrace/base/text.hpp"

namespace ashtrace::detail {
namespace {

using Kind = PublishedCell::Kind;

std::optional<double> finite_number(std::string_view digits, LoneMark mark) {
  const auto value = parse_number(trim(digits), mark);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// "12" of "12 people", or of "12 p" for provisional; but not of "12 k".
std::string_view without_unit(std::string_view text) {
  constexpr std::array<std::string_view, 11> kMultiples{
      "k",       "m",        "mn",        "mio",     "bn",      "tsd",
      "hundred", "thousand", "thousands", "million", "millions"};
  const std::size_t space = std::min(text.rfind(' '), text.size());
  const std::string unit = lower_case(trim(text.substr(space)));
  const bool is_unit = unit.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos &&
                       std::ranges::count(kMultiples, unit) == 0;
  return is_unit ? text.substr(0, space) : text;
}

PublishedCell interpret(std::string_view text, LoneMark mark, std::optional<double> hidden_below) {
  if (const auto value = finite_number(text, mark)) {
    return {0, Kind::kShown, *value};
  }
  if (const auto value = finite_number(without_unit(text), mark)) {
    return {0, Kind::kShown, *value};
  }
  const std::string lower = lower_case(text);
  for (const std::string_view sign :
       {"<=", "≤", "≦", "<", "＜", "less than", "fewer than", "under", "below"}) {
    if (const auto bound = lower.starts_with(sign) ? finite_number(text.substr(sign.size()), mark)
                                                   : std::nullopt) {
      return {0, Kind::kHidden, *bound + (sign == "<=" || sign == "≤" || sign == "≦" ? 1 : 0)};
    }
  }
  if (const auto range = parse_count_range(text, mark)) {
    const auto [low, high] = *range;
    return low <= 1 ? PublishedCell{0, Kind::kHidden, high + 1}
                    : PublishedCell{0, Kind::kShown, (low + high) / 2};
  }
  return text.find_first_not_of('*') == std::string_view::npos ? blank_cell(hidden_below)
                                                               : blank_cell({});
}

/// Noise gives many negative values, and a mark for "unknown" only one.
void mark_sentinel(std::vector<PublishedCell>& cells, std::vector<std::string>& notes) {
  std::set<double> negatives;
  for (const PublishedCell& cell : cells) {
    if (cell.kind == Kind::kShown && cell.value < 0 && negatives.size() < 2) {
      negatives.insert(cell.value);
    }
  }
  constexpr std::array<double, 5> kSentinels = {-1, -9, -99, -999, -9999};
  if (negatives.size() != 1 || std::ranges::count(kSentinels, *negatives.begin()) == 0) {
    return;
  }
  for (PublishedCell& cell : cells) {
    cell = cell.value < 0 ? blank_cell({}) : cell;
  }
  notes.push_back(formatted("{} is the only negative value, so it is taken to mean unknown.",
                            *negatives.begin()));
}

}  // namespace

std::optional<std::pair<double, double>> parse_count_range(std::string_view text, LoneMark mark) {
  for (const std::string_view dash : {"-", "–", " to "}) {
    if (const auto at = text.find(dash); at != std::string_view::npos) {
      const auto low = finite_number(text.substr(0, at), mark);
      const auto high = finite_number(text.substr(at + dash.size()), mark);
      if (low && high && *low < *high) {
        return std::pair(*low, *high);
      }
    }
  }
  return std::nullopt;
}

bool is_hiding_mark(std::string_view text) {
  static const std::set<std::string> kWords{
      "suppressed", "supp",        "supressed",    "withheld",     "hidden",      "redacted",
      "masked",     "censored",    "confidential", "conf",         "secret",      "private",
      "missing",    "unknown",     "unavailable",  "notavailable", "nodata",      "notapplicable",
      "notshown",   "notreported", "notpublished", "notdisclosed", "undisclosed", "na",
      "nd",         "np",          "nr",           "ns",           "nan",         "null",
      "xx",         "xxx",         "geheim",       "closed",       "秘匿"};
  std::string word = lower_case(text);
  for (const std::string_view sign : {"–", "—", "−", "…", "·", "•", "†", "‡", "×", "＊"}) {
    for (auto at = word.find(sign); at != std::string::npos; at = word.find(sign)) {
      word.erase(at, sign.size());
    }
  }
  std::erase_if(word, [](unsigned char c) { return std::ispunct(c) != 0 || c == ' '; });
  // I and V are numerals.
  return word.empty() || kWords.contains(word) ||
         (word.size() == 1 && word[0] >= 'a' && word != "i" && word != "v");
}

PublishedCell blank_cell(std::optional<double> hidden_below) {
  return {0, hidden_below ? Kind::kHidden : Kind::kUnknown, hidden_below.value_or(0)};
}

std::vector<PublishedCell> interpret_cells(const std::vector<std::string>& texts, char separator,
                                           std::optional<double> hidden_below,
                                           std::vector<std::string>& notes) {
  std::vector<std::string> figures;
  figures.reserve(texts.size());
  for (const std::string& text : texts) {
    figures.emplace_back(without_unit(trim(text)));
  }
  const bool has_thousands = separator != 0 && has_thousands_marks(figures, separator);
  if (has_thousands) {
    notes.emplace_back("The mark in numbers such as 1,234 or 1.234 is taken to group thousands.");
  }
  std::vector<PublishedCell> cells;
  cells.reserve(texts.size());
  for (const std::string& text : texts) {
    cells.push_back(interpret(trim(text), has_thousands ? LoneMark::kThousands : LoneMark::kDecimal,
                              hidden_below));
  }
  for (std::size_t i = 0; i < texts.size(); ++i) {
    // Not the 2 of "km2".
    const std::size_t digit = texts[i].find_first_of("0123456789");
    if (cells[i].kind == Kind::kUnknown && digit != std::string::npos &&
        (digit == 0 || texts[i][digit - 1] < 'A')) {
      notes.emplace_back(
          "Some cells hold digits among other signs, and are taken as unknown; if they are counts, "
          "write them as plain numbers.");
      break;
    }
  }
  mark_sentinel(cells, notes);
  if (!hidden_below && std::ranges::binary_search(texts, "*")) {
    notes.emplace_back(
        "Cells marked * are taken as unknown; if they are small, give --hidden-below.");
  }
  return cells;
}

}  // namespace ashtrace::detail
