#include "ashtrace/io/detail/csv_layout.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/other_formats.hpp"

namespace ashtrace::detail {
namespace {

constexpr std::size_t kMostTitleLines = 40;
constexpr std::size_t kMostColumns = 250'000;
/// Of a line that may be the header, only so many fields are looked at.
constexpr std::size_t kMostNames = 200;
constexpr auto kNowhere = std::string_view::npos;

struct Line {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::string> fields;
  bool is_padded = false;
  /// Then only the first fields are kept.
  bool is_too_wide = false;
};

/// The first rows that aren't blank, with their fields unquoted and trimmed, and empty ones at the
/// end dropped.
std::vector<Line> split_lines(std::string_view text, Dialect dialect, std::size_t most) {
  CsvMarks marks;
  find_marks(text, dialect, marks);
  std::vector<Line> lines;
  std::size_t at = 0;
  for (std::size_t row = 0, field = 0; row < marks.rows && lines.size() < most; ++row) {
    Line line{at};
    line.is_too_wide = marks.row_ends[row] - field > kMostColumns;
    for (; field < marks.row_ends[row]; at = marks.field_ends[field++] + 1) {
      if (line.is_too_wide && line.fields.size() == kMostNames) {
        continue;
      }
      std::string raw(text.substr(at, marks.field_ends[field] - at));
      line.is_padded = line.is_padded || raw.starts_with(' ') || raw.ends_with(' ');
      line.fields.emplace_back(trim(unquote(raw.data(), raw.data() + raw.size())));
    }
    line.end = at;
    while (!line.fields.empty() && line.fields.back().empty()) {
      line.fields.pop_back();
    }
    if (!line.fields.empty()) {
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

std::size_t count_roles(const Line& line, std::span<const Role> roles) {
  std::vector<std::string> plain(std::min(line.fields.size(), kMostNames));
  std::ranges::transform(std::span(line.fields).first(plain.size()), plain.begin(), plain_name);
  // With no y beside it, x marks a cell that is withheld.
  if (std::ranges::count(plain, "y") == 0) {
    std::erase(plain, "x");
  }
  // Most lines are rows, whose numbers and times need not be tried against every usual name.
  std::vector<std::string> words = plain;
  std::erase_if(words, [](const std::string& name) {
    return std::ranges::none_of(name, [](unsigned char c) { return c > '9'; });
  });
  return std::ranges::count_if(roles, [&](const Role& role) {
    return std::ranges::any_of(role.given ? plain : words,
                               [&](const std::string& name) { return role.fits(name); });
  });
}

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != kNowhere; }

bool looks_like_time(std::string_view text) {
  const auto digits = std::ranges::count_if(text, [](char c) { return c >= '0' && c <= '9'; });
  const auto marks = std::ranges::count_if(text, [](char c) { return c == '-' || c == '/'; });
  return digits >= 3 && (text.find(':') != kNowhere || marks >= 2 ||
                         (digits >= 10 && text.find_first_of(".,") == kNowhere));
}

/// A field such as a row has, and the header of a long table doesn't.
bool looks_like_value(std::string_view text) {
  return looks_like_time(text) ||
         (has_digit(text) && text.find_first_not_of("0123456789+-., ") == kNowhere);
}

/// As a row of units does, and a header doesn't.
bool repeats_a_word(const Line& line) {
  return std::ranges::adjacent_find(line.fields, [](const auto& one, const auto& next) {
           return one == next && is_remark(one);
         }) != line.fields.end();
}

/// The length of a row of units at the start of `rows`; 0 if there is none.
std::size_t units_length(std::string_view rows, Dialect dialect) {
  const std::vector<Line> lines = split_lines(rows, dialect, 2);
  const bool is_units =
      lines.size() == 2 && std::ranges::none_of(lines[0].fields, has_digit) &&
      (lines[0].fields[0].empty() ||
       std::any_of(lines[0].fields.begin() + 1, lines[0].fields.end(), is_remark));
  return is_units ? lines[0].end : 0;
}

/// Where lines end in a carriage return alone, a quoted field may still hold a line feed.
char find_newline(std::string_view head) {
  head = head.substr(0, head.find_last_not_of("\r\n") + 1);
  const auto feeds = std::ranges::count(head, '\n');
  return std::ranges::count(head, '\r') > (feeds == 0 ? 0 : 3 * feeds + 3) ? '\r' : '\n';
}

/// Unlike prose, it has no space after its marks.
bool is_row_with_other_separator(std::string_view text, std::size_t width) {
  return std::ranges::any_of(std::string_view(",\t;|"), [&](char mark) {
    return std::cmp_equal(std::ranges::count(text, mark) + 1, width) &&
           text.find(std::string{mark, ' '}) == kNowhere;
  });
}

struct Candidate {
  std::tuple<std::size_t, bool, bool, bool, std::size_t> merit;
  Dialect dialect;
  Line line;
  /// The line before it is a row like the one after it.
  bool is_amid_rows = false;
};

bool are_like_rows(const Line& one, const Line& other) {
  const auto time_column = [](const Line& line) {
    return std::ranges::find_if(line.fields, looks_like_time) - line.fields.begin();
  };
  return one.fields.size() > 2 && one.fields.size() == other.fields.size() &&
         time_column(one) < std::ssize(one.fields) && time_column(one) == time_column(other);
}

Candidate find_best_line(std::string_view head, std::span<const Role> roles, std::size_t width) {
  Candidate best;
  const char newline = find_newline(head);
  for (const char separator : {',', '\t', ';', '|', ' '}) {
    const Dialect dialect{separator, newline};
    const std::vector<Line> lines = split_lines(head, dialect, width > 0 ? 1 : kMostTitleLines);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::size_t size = lines[i].fields.size();
      const bool is_as_wide_as_next = i + 1 == lines.size() || lines[i + 1].fields.size() == size;
      std::size_t fits = width > 0 ? std::size_t{size == width} : count_roles(lines[i], roles);
      // Spaces also split titles, and names such as "user id", so they are the last resort.
      if (separator == ' ' && (std::get<0>(best.merit) > 0 || !is_as_wide_as_next)) {
        fits = 0;
      }
      const std::tuple merit(fits, size > 1 && separator != ' ',
                             fits > 0 && !repeats_a_word(lines[i]), fits > 0 && is_as_wide_as_next,
                             fits > 0 || separator != ' ' ? size : 0);
      if (fits > 0 && separator == best.dialect.separator && lines[i].fields == best.line.fields) {
        // The header again, where files were joined.
        best.merit = std::max(best.merit, merit);
      } else if (best.line.fields.empty() || merit > best.merit) {
        best = {merit, dialect, lines[i],
                i > 0 && i + 1 < lines.size() && are_like_rows(lines[i - 1], lines[i + 1])};
      }
    }
  }
  return best;
}

}  // namespace

std::string_view unquote(char* begin, char* end) {
  char* from = begin + (begin < end && *begin == ' ' ? 1 : 0);
  if (from == end || *from != '"') {
    return {begin, end};
  }
  char* const first = ++from;
  from = std::find(from, end, '"');
  char* to = from;
  while (from < end && (*from != '"' || (from + 1 < end && from[1] == '"'))) {
    from += *from == '"' ? 1 : 0;
    *to++ = *from++;
  }
  return {first, to};
}

bool is_remark(std::string_view text) {
  return plain_name(text).size() > 1 || text.find('(') != kNowhere;
}

bool is_total_word(std::string_view text) {
  const std::string plain = plain_name(text);
  return plain == "total" || plain == "totals" || plain == "grandtotal" || plain == "subtotal" ||
         plain == "sum";
}

CsvLayout find_layout(const std::string& path, std::string_view head, std::span<const Role> roles,
                      const std::vector<std::string>& columns) {
  refuse_other_formats(path, head);
  if (head.find_first_not_of(",\t;| \"\r\n") == kNowhere) {
    return {.names = columns, .body = head.size()};
  }
  const Candidate best = find_best_line(head, roles, columns.size());
  const Line& line = best.line;
  if (line.fields.empty()) {
    throw InputError(
        formatted("{}: its first line never ends; look for a quote that is never closed", path));
  }
  if (line.is_too_wide) {
    throw InputError(formatted("{} is past the limit of {} columns; give each value a row instead",
                               path, with_commas(kMostColumns)));
  }
  if (line.fields.size() > columns.size() && !columns.empty()) {
    throw InputError(formatted(
        "{} has {}, but --columns names {}; give each a name, any word for those not wanted", path,
        counted(line.fields.size(), "column", "columns"), columns.size()));
  }
  CsvLayout layout{best.dialect, columns.empty() ? line.fields : columns, true, line.is_padded};
  const std::size_t known = count_roles(line, roles);
  layout.can_be_quoted =
      !columns.empty() || (known > 0 && std::ranges::none_of(line.fields, looks_like_value));
  if (best.is_amid_rows && layout.can_be_quoted) {
    throw InputError(formatted("{} has rows above its header; move the header to the top", path));
  }
  layout.has_people = std::ranges::count(roles, "user", &Role::word) > 0;
  layout.body = line.begin;
  if (columns.empty() || (known > 0 && std::ranges::none_of(line.fields, has_digit))) {
    layout.body = line.end;
    layout.header_line = head.substr(line.begin, line.end - line.begin - 1);
    if (layout.header_line.ends_with('\r')) {
      layout.header_line.pop_back();
    }
    // Only among counts is a row with no digit sure to be no data.
    if (std::ranges::any_of(roles, [](const Role& role) { return role.word == "count"; })) {
      layout.body += units_length(head.substr(std::min(layout.body, head.size())), layout.dialect);
    }
  }
  layout.body_line += std::ranges::count(head.substr(0, layout.body), layout.dialect.newline);
  return layout;
}

std::size_t without_footer(std::string_view rows, const CsvLayout& layout, bool keeps_totals) {
  for (std::size_t left = kMostTitleLines; left > 0 && rows.size() > 1; --left) {
    const std::size_t begin = rows.rfind(layout.dialect.newline, rows.size() - 2) + 1;
    if (std::ranges::count(rows.substr(begin), '"') % 2 != 0) {
      break;
    }
    const std::vector<Line> lines = split_lines(rows.substr(begin), layout.dialect, 1);
    if (!lines.empty()) {
      const std::vector<std::string>& fields = lines[0].fields;
      const auto first = std::ranges::find_if_not(fields, &std::string::empty);
      // Total is also a filling station, and nobody's row may count or not by who comes after it.
      const bool is_of_a_person = layout.has_people && fields.size() == layout.names.size() &&
                                  std::ranges::none_of(fields, &std::string::empty);
      const bool is_total = !keeps_totals && !is_of_a_person && is_total_word(*first) &&
                            std::ranges::none_of(fields, looks_like_time);
      const bool is_note = fields.size() == 1 && fields[0].find(' ') != kNowhere &&
                           fields[0].find_first_not_of("0123456789-/:. TZ+") != kNowhere &&
                           !is_row_with_other_separator(fields[0], layout.names.size());
      if (layout.names.size() == 1 || (!is_total && !is_note)) {
        break;
      }
    }
    rows = rows.substr(0, begin);
  }
  return rows.size();
}

}  // namespace ashtrace::detail
