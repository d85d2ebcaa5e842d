#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest::households {

/// What each column of a table is.
struct Layout {
  /// The quasi-identifiers.
  std::vector<std::size_t> traits;
  std::vector<std::size_t> amounts;
  /// The sum of `parts`, which are among the amounts. It says nothing of its own.
  std::optional<std::size_t> total;
  std::vector<std::size_t> parts;
};

/// Amounts are the columns that add up to a total beside them, and those with "amount" in their
/// names. IDs and names of households, and unnamed columns, are left out. Throws Refusal.
Layout find_layout(const File& file, const Sheet& sheet);

/// A total may be off by rounding.
bool adds_up(double total, double sum);

/// A number whose sums and squares stay finite.
std::optional<double> to_amount(std::string_view text);

/// The first column of that name, in any case.
std::optional<std::size_t> find_column(const Sheet& sheet, std::string_view name);

}  // namespace ashtrace::contest::households
