#include "ashtrace/contest/rules/pws2017/purchases.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "ashtrace/base/text.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

/// Reads numbers and marks off the front of a cell.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  /// Of 1 to `most` digits.
  std::uint32_t number(std::size_t most) {
    std::uint32_t value = 0;
    for (digits_ = 0; digits_ < most && !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
         ++digits_) {
      value = value * 10 + static_cast<std::uint32_t>(rest_[0] - '0');
      rest_.remove_prefix(1);
    }
    is_sound_ &= digits_ > 0;
    return value;
  }

  std::uint32_t unpadded(std::size_t most) {
    is_sound_ &= !rest_.starts_with('0');
    return number(most);
  }

  bool skip(char mark) {
    const bool is_there = rest_.starts_with(mark);
    rest_.remove_prefix(is_there ? 1 : 0);
    return is_there;
  }

  void expect(char mark) { is_sound_ &= skip(mark); }
  std::size_t last_digits() const { return digits_; }
  bool is_done() const { return is_sound_ && rest_.empty(); }

 private:
  std::string_view rest_;
  std::size_t digits_ = 0;
  bool is_sound_ = true;
};

bool read_date(std::string_view text, Row& row) {
  Scanner scanner(text);
  const std::uint32_t year = scanner.unpadded(4);
  scanner.expect('/');
  const std::uint32_t month = scanner.unpadded(2);
  scanner.expect('/');
  row.day = static_cast<std::uint8_t>(scanner.unpadded(2));
  row.month = year * kMonths + month;
  return scanner.is_done() && year >= 1000 && month <= kMonths &&
         row.day <= days_in_month(row.month);
}

bool read_time(std::string_view text, Row& row) {
  Scanner scanner(text);
  const std::uint32_t hour = scanner.number(2);
  scanner.expect(':');
  const std::uint32_t minute = scanner.number(2);
  row.minute = static_cast<std::uint16_t>(hour * 60 + minute);
  return scanner.is_done() && hour < 24 && minute < 60;
}

bool read_price(std::string_view text, Row& row) {
  Scanner scanner(text);
  row.cents = scanner.number(5) * 100;
  if (scanner.skip('.')) {
    const std::uint32_t decimals = scanner.number(2);
    row.cents += scanner.last_digits() == 1 ? decimals * 10 : decimals;
  }
  return scanner.is_done();
}

bool read_quantity(std::string_view text, Row& row) {
  Scanner scanner(text);
  row.quantity = scanner.number(6);
  return scanner.is_done();
}

}  // namespace

Purchases::Purchases(const File& file, std::size_t rows_wanted)
    : sheet(file, {.columns = kColumns,
                   .min_rows = std::max<std::size_t>(rows_wanted, 1),
                   .max_rows = rows_wanted > 0 ? rows_wanted : kMaxRows}) {
  Faults faults(file);
  rows.reserve(sheet.rows());
  for (std::uint32_t index = 0; index < sheet.rows(); ++index) {
    if (sheet(index, kUser) == kDeleted) {
      continue;
    }
    const auto require = [&](bool holds, const char* rule, const char* message) {
      if (!holds) {
        faults.add(sheet.line(index), rule, message);
      }
    };
    Row& row = rows.emplace_back(index);
    require(is_name(sheet(index, kUser)), "pseudonym",
            "an ID or a pseudonym must be 1 to 64 letters, digits, _ and -");
    require(is_name(sheet(index, kReceipt)), "receipt",
            "a receipt must be 1 to 64 letters, digits, _ and -");
    require(read_date(sheet(index, kDate), row), "date",
            "a date must be real and unpadded, as in 2011/1/5; the file has no header");
    require(read_time(sheet(index, kTime), row), "time", "a time must be real, as in 9:05");
    require(!sheet(index, kItem).empty(), "item", "an item can't be blank");
    require(read_price(sheet(index, kPrice), row), "price",
            "a price must have 1 to 5 digits, and at most 2 more after a point");
    require(read_quantity(sheet(index, kQuantity), row), "quantity",
            "a quantity must have 1 to 6 digits");
    row.user = users.add(sheet(index, kUser));
    row.item = items.add(sheet(index, kItem));
  }
  faults.refuse_if_any();
  if (rows.empty()) {
    refuse(file, 0, "survivors", "every row is deleted");
  }
}

Cells Purchases::cells(const Row& row) const {
  Cells cells;
  for (std::size_t column = 0; column < kColumns; ++column) {
    cells[column] = sheet(row.index, column);
  }
  return cells;
}

std::vector<std::uint32_t> Purchases::users_in_order() const {
  std::vector<std::uint32_t> order(users.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::uint32_t user) { return std::pair(users[user].size(), users[user]); });
  return order;
}

std::vector<Months> no_pseudonyms(std::size_t customers) {
  Months none;
  none.fill(kNone);
  return {customers, none};
}

std::string write_months(const Purchases& customers, const Codes& pseudonyms,
                         const std::vector<Months>& months) {
  std::string bytes;
  for (const std::uint32_t customer : customers.users_in_order()) {
    bytes += customers.users[customer];
    for (const std::uint32_t pseudonym : months[customer]) {
      bytes.append(",").append(pseudonym == kNone ? kDeleted : pseudonyms[pseudonym]);
    }
    bytes += '\n';
  }
  return bytes;
}

std::vector<std::uint32_t> top_items(const Purchases& purchases,
                                     std::span<const std::uint32_t> rows) {
  std::map<std::string_view, std::pair<std::uint32_t, double>> spent_by_name;
  double most = 0;
  for (const std::uint32_t place : rows) {
    const Row& row = purchases.rows[place];
    auto& [item, cents] = spent_by_name[purchases.items[row.item]];
    item = row.item;
    cents += static_cast<double>(row.cents) * row.quantity;
    most = std::max(most, cents);
  }
  std::vector<std::uint32_t> top;
  for (const auto& [name, spent] : spent_by_name) {
    if (spent.second == most) {
      top.push_back(spent.first);
    }
  }
  return top;
}

Groups<std::uint32_t> rows_by_user(const Purchases& purchases) {
  return gather_groups<std::uint32_t>(purchases.users.size(), [&](const auto& add) {
    for (std::uint32_t place = 0; place < purchases.rows.size(); ++place) {
      add(purchases.rows[place].user, place);
    }
  });
}

Groups<std::uint32_t> rows_by_month(const Purchases& purchases) {
  return gather_groups<std::uint32_t>(purchases.users.size() * kMonths, [&](const auto& add) {
    for (std::uint32_t place = 0; place < purchases.rows.size(); ++place) {
      add(purchases.rows[place].user * kMonths + purchases.rows[place].slot(), place);
    }
  });
}

unsigned days_in_month(std::uint32_t month) {
  constexpr std::array<unsigned, kMonths> kDays{31, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30};
  const std::uint32_t year = month / kMonths;
  const bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return kDays[month % kMonths] + (is_leap && month % kMonths == 2 ? 1 : 0);
}

std::string write_date(std::uint32_t month, unsigned day) {
  return formatted("{}/{}/{}", (month - 1) / kMonths, (month - 1) % kMonths + 1, day);
}

std::string write_price(std::uint32_t cents) { return formatted("{}", cents / 100.0); }

}  // namespace ashtrace::contest::pws2017
