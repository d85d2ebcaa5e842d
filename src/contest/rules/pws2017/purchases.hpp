#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest::pws2017 {

inline constexpr std::size_t kMonths = 12;
inline constexpr std::uint32_t kMostCents = 9'999'999;
inline constexpr std::uint32_t kMostQuantity = 999'999;
inline constexpr std::string_view kDeleted = "DEL";
inline constexpr std::string_view kDeletedLine = "DEL,,,,,,\n";
inline constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

enum Column : std::size_t { kUser, kReceipt, kDate, kTime, kItem, kPrice, kQuantity, kColumns };

using Cells = std::array<std::string_view, kColumns>;

/// A row that isn't deleted.
struct Row {
  /// Its place in the sheet.
  std::uint32_t index;
  /// A customer or a pseudonym.
  std::uint32_t user;
  std::uint32_t item;
  std::uint32_t cents;
  std::uint32_t quantity;
  /// Months since the year 0, with December as a multiple of 12.
  std::uint32_t month;
  std::uint16_t minute;
  std::uint8_t day;

  /// The month's column in a secret or a guess: 0 for December, 1 for January.
  std::uint32_t slot() const { return month % kMonths; }
};

/// An original, a submission, a release or knowledge: all have one layout. The file must outlive
/// it.
struct Purchases {
  /// Throws Refusal. `rows_wanted` is 0 for any number.
  explicit Purchases(const File& file, std::size_t rows_wanted = 0);
  explicit Purchases(File&& file, std::size_t rows_wanted = 0) = delete;

  Cells cells(const Row& row) const;

  /// In ascending order of ID: shorter first, so that numbers are in their own order.
  std::vector<std::uint32_t> users_in_order() const;

  Sheet sheet;
  Codes users;
  Codes items;
  std::vector<Row> rows;
};

/// All that attackers know of an item.
inline std::string_view department_of(std::string_view item) { return item.substr(0, 2); }

/// For each customer, the code of a pseudonym or kNone in each month.
using Months = std::array<std::uint32_t, kMonths>;
std::vector<Months> no_pseudonyms(std::size_t customers);

/// A secret or a guess.
std::string write_months(const Purchases& customers, const Codes& pseudonyms,
                         const std::vector<Months>& months);

/// The items on which most was spent in these of the rows: more than one if they tie.
std::vector<std::uint32_t> top_items(const Purchases& purchases,
                                     std::span<const std::uint32_t> rows);

/// Each user's rows, as places in `rows`.
Groups<std::uint32_t> rows_by_user(const Purchases& purchases);

/// The same for each user and month, at `user * kMonths + slot`.
Groups<std::uint32_t> rows_by_month(const Purchases& purchases);

unsigned days_in_month(std::uint32_t month);
std::string write_date(std::uint32_t month, unsigned day);
std::string write_price(std::uint32_t cents);

}  // namespace ashtrace::contest::pws2017
