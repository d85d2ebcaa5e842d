#include "ashtrace/contest/rules/households/layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "ashtrace/base/text.hpp"

namespace ashtrace::contest::households {
namespace {

/// By column; empty unless it has a number in every row.
using Numbers = std::vector<std::vector<double>>;

Numbers read_numbers(const Sheet& sheet) {
  Numbers columns(sheet.columns());
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      const auto number = to_amount(sheet(row, column));
      if (!number) {
        columns[column] = {};
        break;
      }
      columns[column].push_back(*number);
    }
  }
  return columns;
}

/// The run of two or more columns, going from `total` by `step`, that adds up to it most exactly.
std::vector<std::size_t> find_parts(const Numbers& numbers, std::size_t total, int step) {
  std::vector<std::size_t> run;
  std::vector<std::size_t> parts;
  std::vector<double> sums(numbers[total].size());
  double least_error = std::numeric_limits<double>::infinity();
  for (std::size_t column = total + step; column < numbers.size() && !numbers[column].empty();
       column += step) {
    run.push_back(column);
    double error = 0;
    bool fits = run.size() >= 2;
    for (std::size_t row = 0; row < sums.size(); ++row) {
      sums[row] += numbers[column][row];
      error += std::abs(sums[row] - numbers[total][row]);
      fits = fits && adds_up(numbers[total][row], sums[row]);
    }
    if (fits && error <= least_error) {
      least_error = error;
      parts = run;
    }
  }
  std::ranges::sort(parts);
  return parts;
}

/// Of several sums, such as that of adults and children, the one in the largest numbers.
void find_total(const Numbers& numbers, Layout& layout) {
  double largest = 0;
  for (std::size_t column = 0; column < numbers.size(); ++column) {
    double size = 0;
    for (const double number : numbers[column]) {
      size += std::abs(number);
    }
    for (const int step : {1, -1}) {
      if (size > largest) {
        if (auto parts = find_parts(numbers, column, step); !parts.empty()) {
          largest = size;
          layout.total = column;
          layout.parts = std::move(parts);
        }
      }
    }
  }
}

bool is_identifier(const Sheet& sheet, std::size_t column) {
  const std::string name = lower_case(sheet.header()[column]);
  constexpr std::array kNames{"", "row", "household"};
  if (std::ranges::find(kNames, name) != kNames.end()) {
    return true;
  }
  if (!name.ends_with("id") && !name.ends_with("name")) {
    return false;
  }
  Codes values;
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    values.add(sheet(row, column));
  }
  return 10 * values.size() > 9 * sheet.rows();
}

/// The usual cause is a stray cell among numbers. Amounts tend to come last.
[[noreturn]] void refuse_for_no_amounts(const File& file, const Sheet& sheet) {
  const std::string need =
      "the table needs amounts: columns with a plain number in every row that add up to a total "
      "beside them, or columns with \"amount\" in their names";
  for (std::size_t column = sheet.columns(); column-- > 0;) {
    std::vector<std::size_t> strays;
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      if (!to_amount(sheet(row, column))) {
        strays.push_back(row);
      }
    }
    if (!strays.empty() && 2 * strays.size() < sheet.rows()) {
      refuse(file, sheet.line(strays[0]), "amounts",
             formatted("column {} has no number here, and {}", column + 1, need));
    }
  }
  refuse(file, 1, "amounts", need);
}

}  // namespace

bool adds_up(double total, double sum) {
  return std::abs(total - sum) <= 0.01 * std::abs(total) + 1e-9;
}

std::optional<double> to_amount(std::string_view text) {
  const auto number = to_number(text);
  return number && std::abs(*number) <= 1e15 ? number : std::nullopt;
}

std::optional<std::size_t> find_column(const Sheet& sheet, std::string_view name) {
  const auto found = std::ranges::find(sheet.header(), lower_case(name), lower_case);
  return found == sheet.header().end() ? std::nullopt
                                       : std::optional<std::size_t>(found - sheet.header().begin());
}

Layout find_layout(const File& file, const Sheet& sheet) {
  Layout layout;
  find_total(read_numbers(sheet), layout);
  if (layout.total && to_number(sheet.header()[*layout.total])) {
    refuse(file, 1, "header", "the first line must name the columns");
  }
  for (std::size_t column = 0; column < sheet.columns(); ++column) {
    const std::string name = lower_case(sheet.header()[column]);
    if (!name.empty() && find_column(sheet, name) != column) {
      refuse(file, 1, "header", formatted("column {} needs a name of its own", column + 1));
    }
    if (column == layout.total) {
      continue;
    }
    if (std::ranges::binary_search(layout.parts, column) ||
        name.find("amount") != std::string::npos) {
      layout.amounts.push_back(column);
    } else if (!is_identifier(sheet, column)) {
      layout.traits.push_back(column);
    }
  }
  if (layout.amounts.empty()) {
    refuse_for_no_amounts(file, sheet);
  }
  return layout;
}

}  // namespace ashtrace::contest::households
