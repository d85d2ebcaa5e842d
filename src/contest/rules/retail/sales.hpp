#pragma once

// The files of the rule set, and their contents.

#include <cstdint>
#include <string>
#include <vector>

#include "ashtrace/contest/rules/retail/sets.hpp"
#include "ashtrace/contest/sheet.hpp"
#include "ashtrace/model/clock.hpp"

namespace ashtrace::contest::retail {

inline constexpr double kLargestNumber = 1e9;

/// One line of a receipt.
struct Line {
  Seconds time;
  std::uint32_t item;
  double price;
  double quantity;

  double spend() const { return price * quantity; }
  auto operator<=>(const Line&) const = default;
};

/// Each customer's or pseudonym's lines.
using Histories = Groups<Line>;

Sets item_sets(const Histories& histories);

/// A table of sales. Customers and items are numbered in order of name, shorter first, and lines
/// are sorted. The file must outlive it.
struct Sales {
  /// Finds its columns by name. Rows that are no sale to a known customer, such as returns, are
  /// left out. Throws Refusal.
  static Sales read(const File& file);

  /// With the customers and items of `original`; customers who are left out have no lines.
  static Histories read_submission(const File& file, const Sales& original);

  Codes customers;
  Codes items;
  Histories histories;
};

/// The same histories with the codes of `items`, which takes any that it lacks.
Histories recode(const Sales& sales, Codes& items);

/// Appends to a table of sales, which gets its header first: `person_word`, then the lines'
/// columns.
void add_history(File& file, std::string_view person_word, std::string_view person,
                 std::span<const Line> lines, const Codes& items);

/// The sales of all the files, as one. No item is left as a spreadsheet's formula.
File join(std::span<const File> source);

File write_item_guess(const Sets& guessed, const Codes& customers, const Codes& items);

/// Unknown items get new codes, as a refusal would tell which items the original holds.
Sets read_item_guess(const File& guess, const Codes& customers, Codes items);

}  // namespace ashtrace::contest::retail
