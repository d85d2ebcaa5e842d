#include "ashtrace/contest/rules/households/tables.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/linkage/linkage.hpp"

namespace ashtrace::contest::households {
namespace {

constexpr std::string_view kAmountMark = "amount:";
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

void add_cells(std::string& bytes, const std::vector<std::string>& cells) {
  add_row(bytes, std::vector<std::string_view>(cells.begin(), cells.end()));
}

Codes hidden_only() {
  Codes values;
  values.add("*");
  return values;
}

double read_amount(const Sheet& sheet, std::size_t row, std::size_t column, Faults& faults) {
  const auto amount = to_amount(sheet(row, column));
  if (!amount) {
    faults.add(
        sheet.line(row), "amount",
        formatted("column {} must be a plain number such as 1234.5, up to 1e15", column + 1));
  }
  return amount.value_or(kUnknown);
}

std::size_t need_column(const File& file, const Sheet& sheet, std::string_view name) {
  const auto column = find_column(sheet, name);
  if (!column) {
    refuse(file, 1, "header",
           "the first line must name every quasi-identifier and amount of the original, with "
           "commas between");
  }
  return *column;
}

std::vector<PersonId> read_declared(const File& file, const Sheet& sheet, std::size_t households,
                                    Faults& faults) {
  const auto column = find_column(sheet, "row");
  if (!column && sheet.rows() != households) {
    refuse(file, 0, "row", "a file with fewer rows than the original needs the column `row`");
  }
  std::vector<PersonId> declared;
  std::vector<bool> is_taken(households);
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    const double given =
        column ? to_number(sheet(row, *column)).value_or(0) : static_cast<double>(row + 1);
    const auto number =
        static_cast<std::size_t>(std::clamp(given, 0.0, static_cast<double>(households)));
    if (number < 1 || static_cast<double>(number) != given) {
      faults.add(sheet.line(row), "row",
                 formatted("`row` must be a row of the original, from 1 to {}", households));
    } else if (is_taken[number - 1]) {
      faults.add(sheet.line(row), "row", "each row of the original may be used once");
    } else {
      is_taken[number - 1] = true;
      declared.push_back(static_cast<PersonId>(number - 1));
    }
  }
  return declared;
}

template <typename T>
std::vector<std::vector<T>> pick_rows(const std::vector<std::vector<T>>& columns,
                                      std::span<const PersonId> picked) {
  std::vector<std::vector<T>> result(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const PersonId row : picked) {
      result[column].push_back(columns[column][row]);
    }
  }
  return result;
}

}  // namespace

Table Table::pick(std::span<const PersonId> picked) const {
  return {pick_rows(traits, picked), pick_rows(amounts, picked)};
}

Numbering::Numbering(std::size_t households) : texts_(households) {
  for (std::size_t household = 0; household < households; ++household) {
    texts_[household] = std::to_string(household + 1);
    names_.add(texts_[household]);
  }
}

Survey::Survey(const File& original, std::size_t most_rows)
    : sheet_(original, {.any_header = true, .min_rows = 2, .max_rows = most_rows}),
      layout_(find_layout(original, sheet_)),
      columns_(layout_.traits) {
  columns_.insert(columns_.end(), layout_.amounts.begin(), layout_.amounts.end());
  if (layout_.total) {
    columns_.push_back(*layout_.total);
  }
  std::ranges::sort(columns_);

  for (const std::size_t column : layout_.traits) {
    Codes& values = values_.emplace_back(hidden_only());
    auto& codes = table_.traits.emplace_back();
    for (std::size_t row = 0; row < sheet_.rows(); ++row) {
      codes.push_back(values.add(sheet_(row, column)));
    }
    auto& by_number = by_number_.emplace_back();
    for (std::uint32_t code = 0; code < values.size(); ++code) {
      if (const auto number = to_number(values[code])) {
        by_number.emplace(*number, code);
      }
    }
  }
  Faults faults(original);
  for (const std::size_t column : layout_.amounts) {
    auto& amounts = table_.amounts.emplace_back();
    for (std::size_t row = 0; row < sheet_.rows(); ++row) {
      amounts.push_back(read_amount(sheet_, row, column, faults));
    }
    has_negatives_.push_back(std::ranges::min(amounts) < 0);
  }
  faults.refuse_if_any();
}

std::vector<std::string_view> Survey::amount_names() const {
  std::vector<std::string_view> names;
  names.reserve(layout_.amounts.size());
  for (const std::size_t column : layout_.amounts) {
    names.push_back(sheet_.header()[column]);
  }
  return names;
}

std::optional<std::uint32_t> Survey::find_value(std::size_t trait, std::string_view text) const {
  if (const auto code = values_[trait].find(text)) {
    return code;
  }
  const auto number = to_number(text);
  const auto found = number ? by_number_[trait].find(*number) : by_number_[trait].end();
  return found == by_number_[trait].end() ? std::nullopt : std::optional(found->second);
}

void Survey::read_row(const Sheet& sheet, std::size_t row, std::span<const std::size_t> column_of,
                      Table& table, Faults& faults) const {
  for (std::size_t trait = 0; trait < layout_.traits.size(); ++trait) {
    const std::size_t column = column_of[layout_.traits[trait]];
    const auto code = find_value(trait, sheet(row, column));
    if (!code) {
      faults.add(
          sheet.line(row), "value",
          formatted("column {} must be * or a value that it has in the original", column + 1));
    }
    table.traits[trait].push_back(code.value_or(kHidden));
  }
  double sum = 0;
  for (std::size_t amount = 0; amount < layout_.amounts.size(); ++amount) {
    const std::size_t column = column_of[layout_.amounts[amount]];
    const double value =
        table.amounts[amount].emplace_back(read_amount(sheet, row, column, faults));
    if (value < 0 && !has_negatives_[amount]) {
      faults.add(sheet.line(row), "amount", formatted("column {} may not be negative", column + 1));
    }
    sum += std::ranges::binary_search(layout_.parts, layout_.amounts[amount]) ? value : 0;
  }
  if (layout_.total) {
    const std::size_t column = column_of[*layout_.total];
    const double total = read_amount(sheet, row, column, faults);
    if (!std::isnan(total + sum) && !adds_up(total, sum)) {
      faults.add(sheet.line(row), "total",
                 formatted("column {} must be the sum of its parts, within 1%", column + 1));
    }
  }
}

Submission Survey::read_submission(const File& file) const {
  const std::size_t households = table_.rows();
  const Sheet sheet(file,
                    {.any_header = true, .min_rows = (households + 1) / 2, .max_rows = households});
  std::vector<std::size_t> column_of(sheet_.columns());
  for (const std::size_t column : columns_) {
    column_of[column] = need_column(file, sheet, sheet_.header()[column]);
  }
  Faults faults(file);
  Submission submission{table_.pick({}), read_declared(file, sheet, households, faults)};
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    read_row(sheet, row, column_of, submission.table, faults);
  }
  faults.refuse_if_any();
  std::vector<PersonId> order = entry_of_each(submission.declared, households);
  std::erase(order, kNobody);
  std::ranges::sort(submission.declared);
  return {submission.table.pick(order), std::move(submission.declared)};
}

std::string Survey::write(const Table& table, std::span<const PersonId> declared) const {
  std::string bytes;
  std::vector<std::string> cells(sheet_.header().begin(), sheet_.header().end());
  const auto add_line = [&](std::string_view first) {
    std::vector<std::string_view> line(declared.empty() ? 0 : 1, first);
    for (const std::size_t column : columns_) {
      line.emplace_back(cells[column]);
    }
    add_row(bytes, line);
  };
  add_line("row");
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t trait = 0; trait < layout_.traits.size(); ++trait) {
      cells[layout_.traits[trait]] = values_[trait][table.traits[trait][row]];
    }
    double sum = 0;
    for (std::size_t amount = 0; amount < layout_.amounts.size(); ++amount) {
      const std::size_t column = layout_.amounts[amount];
      cells[column] = number_text(table.amounts[amount][row]);
      sum += std::ranges::binary_search(layout_.parts, column) ? table.amounts[amount][row] : 0;
    }
    if (layout_.total) {
      cells[*layout_.total] = formatted("{:.15g}", sum);
    }
    add_line(declared.empty() ? "" : std::to_string(declared[row] + 1));
  }
  return bytes;
}

std::string Survey::write_knowledge(const Table& table, double share, RandomSource& random) const {
  std::vector<std::string> cells{"household"};
  for (const std::size_t column : layout_.traits) {
    cells.emplace_back(sheet_.header()[column]);
  }
  for (const std::string_view name : amount_names()) {
    cells.emplace_back(kAmountMark).append(name);
  }
  std::string bytes;
  add_cells(bytes, cells);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    cells = {std::to_string(row + 1)};
    for (std::size_t trait = 0; trait < table.traits.size(); ++trait) {
      cells.emplace_back(values_[trait][table.traits[trait][row]]);
    }
    const std::size_t asked = random.below(table.amounts.size());
    for (std::size_t amount = 0; amount < table.amounts.size(); ++amount) {
      cells.push_back(amount == asked        ? "?"
                      : random.chance(share) ? number_text(table.amounts[amount][row])
                                             : "");
    }
    add_cells(bytes, cells);
  }
  return bytes;
}

Knowledge::Knowledge(const File& file) {
  const Sheet sheet(file, {.any_header = true, .max_rows = kMostLinked});
  if (lower_case(sheet.header()[0]) != "household" ||
      !sheet.header().back().starts_with(kAmountMark)) {
    refuse(file, 1, "header",
           "the knowledge's columns are `household`, the quasi-identifiers, and `amount:NAME`");
  }
  Faults faults(file);
  asked.assign(sheet.rows(), kNobody);
  for (std::size_t column = 1; column < sheet.columns(); ++column) {
    const std::string_view name = sheet.header()[column];
    if (!name.starts_with(kAmountMark)) {
      trait_names.push_back(name);
      Codes& codes = values.emplace_back(hidden_only());
      auto& traits = table.traits.emplace_back();
      for (std::size_t row = 0; row < sheet.rows(); ++row) {
        traits.push_back(codes.add(sheet(row, column)));
      }
      continue;
    }
    auto& amounts = table.amounts.emplace_back(sheet.rows(), kUnknown);
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      if (sheet(row, column) == "?") {
        asked[row] = static_cast<std::uint32_t>(amount_names.size());
      } else if (!sheet(row, column).empty()) {
        amounts[row] = read_amount(sheet, row, column, faults);
      }
    }
    amount_names.push_back(name.substr(kAmountMark.size()));
  }
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    if (to_whole(sheet(row, 0)) != row + 1 || asked[row] == kNobody) {
      faults.add(sheet.line(row), "household",
                 "households must count up from 1, each with a ? for the amount to estimate");
    }
  }
  faults.refuse_if_any();
}

Table Knowledge::read_release(const File& release) {
  const Sheet sheet(release, {.any_header = true, .max_rows = table.rows()});
  Faults faults(release);
  Table released = table.pick({});
  for (std::size_t trait = 0; trait < trait_names.size(); ++trait) {
    const std::size_t column = need_column(release, sheet, trait_names[trait]);
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      released.traits[trait].push_back(values[trait].add(sheet(row, column)));
    }
  }
  for (std::size_t amount = 0; amount < amount_names.size(); ++amount) {
    const std::size_t column = need_column(release, sheet, amount_names[amount]);
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      released.amounts[amount].push_back(read_amount(sheet, row, column, faults));
    }
  }
  faults.refuse_if_any();
  return released;
}

File write_estimates(std::span<const double> estimates) {
  File guess{"attribute.csv", "amount\n"};
  for (const double estimate : estimates) {
    add_row(guess.bytes, {number_text(estimate)});
  }
  return guess;
}

std::vector<double> read_estimates(const File& guess, std::size_t households) {
  const Sheet sheet(guess, {.header = "amount", .min_rows = households, .max_rows = households});
  Faults faults(guess);
  std::vector<double> estimates(households);
  for (std::size_t row = 0; row < households; ++row) {
    estimates[row] = read_amount(sheet, row, 0, faults);
  }
  faults.refuse_if_any();
  return estimates;
}

}  // namespace ashtrace::contest::households
