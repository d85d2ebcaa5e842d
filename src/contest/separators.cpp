#include "ashtrace/contest/separators.hpp"

#include <algorithm>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest {
namespace {

char separator_of(std::string_view text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  // Sheet says what is wrong with UTF-16 and workbooks.
  if (text.find('\0') != std::string_view::npos) {
    return ',';
  }
  return std::ranges::max({',', ';', '\t'}, {},
                          [&](char mark) { return std::ranges::count(line, mark); });
}

/// The digits after `mark`, if the cell is digits around one such mark.
std::string_view digits_after(char mark, std::string_view cell) {
  const std::size_t at = cell.find(mark);
  const bool is_number =
      at != std::string_view::npos && to_whole(cell.substr(0, at)) && to_whole(cell.substr(at + 1));
  return is_number ? cell.substr(at + 1) : "";
}

bool may_have_thousands(std::string_view cell) {
  return digits_after('.', cell).size() == 3 && cell.size() <= 7 && cell[0] != '0';
}

/// Up to the next separator outside quotes, or the line's end.
std::size_t cell_size(std::string_view text, char separator) {
  bool is_quoted = false;
  return std::ranges::find_if(text,
                              [&](char byte) {
                                is_quoted ^= byte == '"';
                                return byte == '\r' || byte == '\n' ||
                                       (byte == separator && !is_quoted);
                              }) -
         text.begin();
}

}  // namespace

File with_commas_between(File file) {
  const char separator = separator_of(file.bytes);
  if (separator == ',') {
    return file;
  }
  std::string bytes;
  std::size_t line = 1;
  for (std::string_view rest = file.bytes; !rest.empty();) {
    const std::string_view cell = rest.substr(0, cell_size(rest, separator));
    std::string_view bare = trim(cell);
    if (bare.size() >= 2 && bare.starts_with('"') && bare.ends_with('"')) {
      bare = bare.substr(1, bare.size() - 2);
    }
    const std::string_view unsigned_part = bare.substr(bare.starts_with('-') ? 1 : 0);
    if (separator == ';' && may_have_thousands(unsigned_part)) {
      refuse(file, line, "text",
             "between semicolons, a number such as 1.234 could have decimals or thousands; write "
             "1,234 or 1234, or save the file with commas between cells");
    }
    if (separator == ';' && !digits_after(',', unsigned_part).empty()) {
      std::ranges::replace_copy(bare, std::back_inserter(bytes), ',', '.');
    } else if (cell.find(',') != std::string_view::npos &&
               cell.find('"') == std::string_view::npos) {
      add_row(bytes, {bare});
      bytes.pop_back();
    } else {
      bytes += cell;
    }
    rest.remove_prefix(cell.size());
    if (!rest.empty()) {
      bytes += rest[0] == separator ? ',' : rest[0];
      line += rest[0] != separator && !rest.starts_with("\r\n") ? 1 : 0;
      rest.remove_prefix(1);
    }
  }
  return {std::move(file.name), std::move(bytes)};
}

}  // namespace ashtrace::contest
