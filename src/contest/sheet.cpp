#include "ashtrace/contest/sheet.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "ashtrace/base/random.hpp"
#include "ashtrace/base/random_source.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::contest {
namespace {

/// With the header, this bounds a sheet's memory at 512 MB.
constexpr std::size_t kMaxCells = std::size_t{64} << 20;

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' && byte != '\t'; }
bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

/// The file's lines, with no mark before them and no blank ones after.
std::string_view body_of(const File& file) {
  std::string_view text = file.bytes;
  if (text.size() > kMaxFileBytes) {
    refuse(file, 0, "size", formatted("a file may have {} MB at most", kMaxFileBytes >> 20));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    refuse(file, 0, "text", "the file is in UTF-16; save it as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.remove_prefix(3);
  }
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

/// Takes the first line off `text`.
std::string_view take_line(const File& file, std::string_view& text, std::size_t number) {
  const auto size = static_cast<std::size_t>(std::ranges::find_if(text, is_control) - text.begin());
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(size);
  if (!text.empty() && text[0] != '\r' && text[0] != '\n') {
    refuse(file, number, "text", "the file must be plain CSV text, not compressed or a workbook");
  }
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

std::string wrong_columns(const Shape& shape, std::size_t found, std::size_t wanted) {
  if (found == 0) {
    return "quotes may only stand around a whole cell";
  }
  const char* hint = shape.any_header ? "; the first line must be the header, with nothing above it"
                     : wanted == 1    ? "; decimals take a point"
                                      : "";
  return formatted("a row must have {}, not {}{}{}", counted(wanted, "cell", "cells"),
                   found > kMaxColumns ? "at least " : "", found, found > wanted ? hint : "");
}

std::string wrong_rows(const Shape& shape, const std::string& found) {
  const bool too_few = found != "more";
  return formatted("the file must have {}{}, and has {}",
                   shape.min_rows == shape.max_rows ? ""
                   : too_few                        ? "at least "
                                                    : "at most ",
                   counted(too_few ? shape.min_rows : shape.max_rows, "row", "rows"), found);
}

}  // namespace

Sheet::Sheet(const File& file, const Shape& shape)
    : bytes_(file.bytes.data()), inner_quotes_(shape.inner_quotes) {
  std::string_view text = body_of(file);
  std::size_t columns = shape.columns;
  std::size_t number = 0;
  if (shape.any_header || !shape.header.empty()) {
    const std::size_t found = split(take_line(file, text, ++number));
    std::string names;
    for (std::size_t column = 0; column < found; ++column) {
      header_.push_back((*this)(0, column));
      names += (column > 0 ? "," : "") + lower_case(header_.back());
    }
    if (!shape.header.empty() && names != lower_case(shape.header)) {
      refuse(file, 1, "header",
             formatted(
                 "the first line must be {}{}", shape.header,
                 shape.header.find(',') == std::string_view::npos ? "" : ", with commas between"));
    }
    if (found == 0 || found > kMaxColumns || (columns > 0 && found != columns)) {
      refuse(file, 1, "header",
             formatted("the first line must name {} columns, with commas between",
                       columns > 0 ? std::to_string(columns) : formatted("1 to {}", kMaxColumns)));
    }
    columns = found;
    cells_.clear();
  }

  Faults faults(file);
  std::size_t rows = 0;
  while (!text.empty()) {
    const std::string_view line = take_line(file, text, ++number);
    // In a single column, a blank is a missing value.
    if (columns != 1 && line.find_first_not_of(" \t,\"") == std::string_view::npos) {
      continue;
    }
    if (runs_.empty() || this->line(rows) != number) {
      runs_.push_back({rows, number});
    }
    if (rows == shape.max_rows) {
      faults.add(number, "row-count", wrong_rows(shape, "more"));
      break;
    }
    ++rows;
    const std::size_t found = split(line);
    if (columns == 0) {
      columns = std::clamp<std::size_t>(found, 1, kMaxColumns);
    }
    if (found != columns) {
      faults.add(number, "columns", wrong_columns(shape, found, columns));
    }
    if (cells_.size() > kMaxCells) {
      refuse(file, 0, "size",
             formatted("a file may have {} cells at most", with_commas(kMaxCells)));
    }
  }
  if (rows < shape.min_rows) {
    faults.add(0, "row-count", wrong_rows(shape, with_commas(rows)));
  }
  faults.refuse_if_any();
  columns_ = std::max<std::size_t>(columns, 1);
}

std::size_t Sheet::line(std::size_t row) const {
  const Run& run = *std::prev(std::ranges::upper_bound(runs_, row, {}, &Run::row));
  return run.line + row - run.row;
}

std::size_t Sheet::split(std::string_view line) {
  const char* next = line.data();
  const char* const end = next + line.size();
  for (std::size_t count = 1;; ++count) {
    const char* first = std::find_if_not(next, end, is_blank);
    const char* last = nullptr;
    if (first != end && *first == '"') {
      last = std::find(++first, end, '"');
      while (inner_quotes_ && end - last > 1 && last[1] == '"') {
        last = std::find(last + 2, end, '"');
      }
      if (last == end) {
        return 0;
      }
      next = std::find_if_not(last + 1, end, is_blank);
    } else {
      last = next = std::find_if(first, end, [](char byte) { return byte == ',' || byte == '"'; });
      while (last != first && is_blank(last[-1])) {
        --last;
      }
    }
    if (next != end && *next != ',') {
      return 0;
    }
    cells_.push_back(
        {static_cast<std::uint32_t>(first - bytes_), static_cast<std::uint32_t>(last - first)});
    if (next == end || count > kMaxColumns) {
      return count;
    }
    ++next;
  }
}

std::optional<std::uint64_t> to_whole(std::string_view text) {
  if (text.empty() || text.size() > 18) {
    return std::nullopt;
  }
  std::uint64_t value = 0;
  for (const char digit : text) {
    if (digit < '0' || digit > '9') {
      return std::nullopt;
    }
    value = value * 10 + static_cast<std::uint64_t>(digit - '0');
  }
  return value;
}

std::optional<double> to_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::string number_text(double number) {
  const bool is_usual = std::abs(number) >= 1e-4 && std::abs(number) < 1e21;
  const auto style = is_usual ? std::chars_format::fixed : std::chars_format::general;
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number + 0.0, style).ptr};
}

bool is_name(std::string_view text) {
  return !text.empty() && text.size() <= 64 && std::ranges::all_of(text, [](char byte) {
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == '-';
  });
}

void add_row(std::string& bytes, std::span<const std::string_view> cells) {
  for (const std::string_view& cell : cells) {
    if (&cell != cells.data()) {
      bytes += ',';
    }
    if (std::ranges::find(cell, ',') == cell.end()) {
      bytes += cell;
    } else {
      bytes.append("\"").append(cell).append("\"");
    }
  }
  bytes += '\n';
}

void add_row(std::string& bytes, std::initializer_list<std::string_view> cells) {
  add_row(bytes, std::span(cells.begin(), cells.size()));
}

std::size_t Codes::seat_of(std::string_view text) const {
  static const std::uint64_t kKey = RandomSource::secure()();
  std::uint64_t hash = kKey + text.size();
  for (std::size_t start = 0; start < text.size(); start += 8) {
    std::uint64_t word = 0;
    for (const char byte : text.substr(start, 8)) {
      word = word << 8 | static_cast<unsigned char>(byte);
    }
    hash = mix(hash ^ word);
  }
  const std::size_t mask = seats_.size() - 1;
  std::size_t seat = hash & mask;
  while (seats_[seat] != 0 && texts_[seats_[seat] - 1] != text) {
    seat = (seat + 1) & mask;
  }
  return seat;
}

std::uint32_t Codes::add(std::string_view text) {
  if (2 * texts_.size() >= seats_.size()) {
    seats_.assign(seats_.size() * 4, 0);
    for (std::uint32_t code = 0; code < texts_.size(); ++code) {
      seats_[seat_of(texts_[code])] = code + 1;
    }
  }
  std::uint32_t& seat = seats_[seat_of(text)];
  if (seat == 0) {
    texts_.push_back(text);
    seat = static_cast<std::uint32_t>(texts_.size());
  }
  return seat - 1;
}

std::optional<std::uint32_t> Codes::find(std::string_view text) const {
  const std::uint32_t seat = seats_[seat_of(text)];
  return seat == 0 ? std::nullopt : std::optional(seat - 1);
}

}  // namespace ashtrace::contest
