#include "ashtrace/io/detail/remarks.hpp"

#include <algorithm>
#include <cctype>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/label_names.hpp"
#include "ashtrace/io/detail/numbers.hpp"

namespace ashtrace::detail {
namespace {

// Each is a list for is_listed.
constexpr std::string_view kBeforeNoCount =
    "< ≤ table figure sheet page annex appendix note version route line under below than nearest "
    "multiple multiples threshold age aged ages week quarter";
constexpr std::string_view kAfterNoCount =
    "minute minutes min hour hours day days week weeks month months year years m km metres meters";
constexpr std::string_view kMonths =
    "january february march april may june july august september october november december jan feb "
    "mar apr jun jul aug sep sept oct nov dec";
constexpr std::string_view kTotalWords = "total totals sum overall all n";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// In lower case, without "of", "the" and "in". Dates, times and "1,234" stay whole.
std::vector<std::string> split_remark(std::string_view line) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const auto c = static_cast<unsigned char>(line[i]);
    const bool is_within = i > 0 && i + 1 < line.size() && is_digit(line[i - 1]) &&
                           is_digit(line[i + 1]) &&
                           std::string_view(",.:/-'").find(line[i]) != std::string_view::npos;
    if (c == '<') {
      words.insert(words.end(), {"<", ""});
    } else if (std::isalnum(c) != 0 || c >= 0x80 || is_within) {
      words.back() += static_cast<char>(std::tolower(c));
    } else {
      words.emplace_back();
    }
  }
  std::erase_if(words,
                [](const auto& word) { return word.empty() || is_listed(word, "of the in"); });
  return words;
}

/// Years, dates, the bound for hiding and the like are none.
bool may_be_a_count(const std::vector<std::string>& words, std::size_t at) {
  const std::string& word = words[at];
  const std::string_view before = at > 0 ? words[at - 1] : std::string_view();
  const std::string_view after = at + 1 < words.size() ? words[at + 1] : std::string_view();
  if (word.find_first_not_of("0123456789,.'") != std::string::npos ||
      is_listed(before, kBeforeNoCount) || is_listed(after, kAfterNoCount)) {
    return false;
  }
  const bool is_year = word.size() == 4 && word >= "1950" && word < "2100";
  const bool is_day = word.size() <= 2 && (is_listed(before, kMonths) || is_listed(after, kMonths));
  const bool is_date =
      is_year || is_day ||
      (word.size() >= 6 && std::ranges::count(word, '.') == 2 && word[word.size() - 4] != '.');
  return !is_date || is_listed(before, kTotalWords) || (is_year && after.ends_with('s') && at == 0);
}

/// False if the rows can't add up to it.
bool add_total(double total, LabelledTable& table) {
  double low = 0;
  double high = table.absent_below ? LabelledCount::kNoBound : 0;
  for (std::size_t row = 0; row < table.counts.size(); ++row) {
    if (std::ranges::none_of(
            table.columns, [&](const auto& column) { return column.codes[row] == kEveryLabel; })) {
      low += table.counts[row].low;
      high += table.counts[row].high;
    }
  }
  const auto count = static_cast<std::uint32_t>(std::min(total, 4e9));
  if (total != count || total < low || total > high) {
    return false;
  }
  for (LabelColumn& column : table.columns) {
    column.codes.push_back(kEveryLabel);
  }
  table.counts.push_back({count, count, count});
  return true;
}

}  // namespace

void interpret_remarks(const std::vector<std::string>& lines, LabelledTable& table,
                       std::vector<std::string>& notes) {
  for (const std::string& line : lines) {
    const std::vector<std::string> words = split_remark(line);
    std::vector<std::string> numbers;
    bool says_total = false;
    bool says_more = false;
    for (std::size_t at = 0; at < words.size(); ++at) {
      if (may_be_a_count(words, at)) {
        numbers.push_back(words[at]);
      } else if (is_listed(words[at], kTotalWords)) {
        says_total = true;
      } else if (!names_a_unit(words[at]) && !is_listed(words[at], "grand note")) {
        says_more = true;
      }
    }
    if (numbers.size() == 1 && says_total && !says_more &&
        add_total(parse_number(numbers[0], LoneMark::kThousands).value_or(0), table)) {
      notes.push_back(formatted("A title or remark of {} gives its total.", table.name));
    } else if (!numbers.empty()) {
      table.has_unread_remarks = true;
    }
  }
  if (table.has_unread_remarks) {
    notes.push_back(formatted(
        "A title or remark of {} has a number that may be a total; drop it, or make it a row.",
        table.name));
  }
}

}  // namespace ashtrace::detail
