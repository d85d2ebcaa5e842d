#include "ashtrace/contest/rules/retail/sales.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/cell_text.hpp"

namespace ashtrace::contest::retail {
namespace {

/// A submission may be padded to this many times the original's rows.
constexpr std::size_t kMostGrowth = 10;
constexpr std::size_t kLongestName = 64;

/// By the best of the names that the header has; case and punctuation don't count.
std::optional<std::size_t> find_column(const Sheet& sheet,
                                       std::initializer_list<std::string_view> names) {
  const auto plain = [](std::string_view name) {
    std::string letters = lower_case(name);
    std::erase_if(letters,
                  [](unsigned char letter) { return std::ispunct(letter) || letter == ' '; });
    return letters;
  };
  for (const std::string_view name : names) {
    if (const auto found = std::ranges::find(sheet.header(), name, plain);
        found != sheet.header().end()) {
      return found - sheet.header().begin();
    }
  }
  return std::nullopt;
}

/// A sheet of sales, with its columns found and its times read.
class SalesSheet {
 public:
  SalesSheet(const File& file, std::size_t most_rows)
      : sheet_(file, {.any_header = true, .max_rows = most_rows, .inner_quotes = true}),
        customer_(need(file, {"customer", "customerid", "pseudonym", "user", "userid"})),
        item_(need(file, {"item", "itemid", "stockcode", "sku", "product", "productid"})),
        price_(need(file, {"price", "unitprice"})),
        quantity_(need(file, {"quantity", "qty"})) {
    read_times(file);
  }

  std::size_t rows() const { return sheet_.rows(); }
  std::size_t line_number(std::size_t row) const { return sheet_.line(row); }
  std::string_view customer(std::size_t row) const { return sheet_(row, customer_); }
  std::string_view item(std::size_t row) const { return sheet_(row, item_); }

  /// With no item yet. Whatever can't be read is a fault.
  Line line(std::size_t row, Faults& faults) const {
    const auto number = [&](std::size_t column, const char* name) {
      const auto value = to_number(sheet_(row, column));
      if (!value || *value > kLargestNumber) {
        faults.add(line_number(row), name,
                   formatted("the {} must be a plain number such as 2.5, up to 1e9", name));
      }
      return value.value_or(1);
    };
    const std::optional<Seconds> time = times_[time_of_row_[row]];
    if (!time) {
      faults.add(line_number(row), "time", "the time must be written like 2011-03-14T09:30:00");
    }
    return {time.value_or(-1), 0, number(price_, "price"), number(quantity_, "quantity")};
  }

 private:
  std::size_t need(const File& file, std::initializer_list<std::string_view> names) const {
    const auto column = find_column(sheet_, names);
    if (!column) {
      refuse(file, 1, "header",
             formatted("the first line must name the columns customer, time, item, price and "
                       "quantity, with commas between; it has no {}",
                       *names.begin()));
    }
    return *column;
  }

  /// Lines of a receipt share their time, which is read once.
  void read_times(const File& file) {
    const std::size_t time = need(file, {"time", "timestamp", "datetime", "invoicedate", "date"});
    const auto date = find_column(sheet_, {"date"});
    const bool is_split = date && *date != time && find_column(sheet_, {"time"}) &&
                          sheet_(0, time).size() <= std::string_view("12:00:00 AM").size();
    std::vector<std::string> texts;
    for (std::size_t row = 0; row < rows(); ++row) {
      std::string text = is_split ? std::string(sheet_(row, *date)) + ' ' : "";
      text += sheet_(row, time);
      if (texts.empty() || texts.back() != text) {
        texts.push_back(std::move(text));
      }
      time_of_row_.push_back(static_cast<std::uint32_t>(texts.size() - 1));
    }
    LocalTimes read = parse_local_times(texts);
    if (read.is_ambiguous) {
      refuse(file, 0, "time",
             "the dates could have the day or the month first; write them like 2011-03-14");
    }
    times_ = std::move(read.times);
  }

  Sheet sheet_;
  std::size_t customer_;
  std::size_t item_;
  std::size_t price_;
  std::size_t quantity_;
  std::vector<std::optional<Seconds>> times_;
  std::vector<std::uint32_t> time_of_row_;
};

struct OwnedLine {
  PersonId customer;
  Line line;
};

Histories by_customer(const std::vector<OwnedLine>& lines, std::size_t customers) {
  Histories histories = gather_groups<Line>(customers, [&](const auto& add) {
    for (const auto& [customer, line] : lines) {
      add(customer, line);
    }
  });
  for (std::size_t customer = 0; customer < customers; ++customer) {
    std::ranges::sort(histories[customer]);
  }
  return histories;
}

/// Puts the codes in order of name, and returns the new code of each old one.
std::vector<std::uint32_t> put_in_order(Codes& codes) {
  std::vector<std::uint32_t> order(codes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::uint32_t code) { return std::pair(codes[code].size(), codes[code]); });
  Codes sorted;
  std::vector<std::uint32_t> renumbered(codes.size());
  for (const std::uint32_t code : order) {
    renumbered[code] = sorted.add(codes[code]);
  }
  codes = std::move(sorted);
  return renumbered;
}

bool is_label(std::string_view text) {
  return text.size() <= kLongestName && text.find('"') == std::string_view::npos;
}

}  // namespace

Sets item_sets(const Histories& histories) {
  Sets sets;
  for (std::size_t person = 0; person < histories.size(); ++person) {
    for (const Line& line : histories[person]) {
      sets.items.push_back(line.item);
    }
    close_set(sets);
  }
  return sets;
}

Sales Sales::read(const File& file) {
  const SalesSheet sheet(file, kMaxRows);
  Faults faults(file);
  Sales sales;
  std::vector<OwnedLine> lines;
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    if (sheet.customer(row).empty() || sheet.item(row).empty()) {
      continue;
    }
    if (!is_label(sheet.customer(row)) || !is_label(sheet.item(row))) {
      faults.add(sheet.line_number(row), "name",
                 formatted("a customer or item has {} bytes at most, and no quote", kLongestName));
    }
    if (Line line = sheet.line(row, faults); line.price > 0 && line.quantity > 0) {
      line.item = sales.items.add(sheet.item(row));
      lines.push_back({sales.customers.add(sheet.customer(row)), line});
    }
  }
  if (lines.empty()) {
    faults.add(0, "row-count", "no row has a customer, an item, and a positive price and quantity");
  }
  faults.refuse_if_any();
  const std::vector<std::uint32_t> customer_codes = put_in_order(sales.customers);
  const std::vector<std::uint32_t> item_codes = put_in_order(sales.items);
  for (auto& [customer, line] : lines) {
    customer = customer_codes[customer];
    line.item = item_codes[line.item];
  }
  sales.histories = by_customer(lines, sales.customers.size());
  return sales;
}

Histories Sales::read_submission(const File& file, const Sales& original) {
  const std::vector<Line>& sold = original.histories.items;
  const SalesSheet sheet(file, std::min(kMaxRows, kMostGrowth * sold.size()));
  const auto [first, last] = std::ranges::minmax(sold, {}, &Line::time);
  Faults faults(file);
  std::vector<OwnedLine> lines;
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    const auto require = [&](bool holds, const char* rule, const char* message) {
      if (!holds) {
        faults.add(sheet.line_number(row), rule, message);
      }
    };
    const auto customer = original.customers.find(sheet.customer(row));
    const auto item = original.items.find(sheet.item(row));
    require(customer.has_value(), "customer", "the customer must be one of the original's");
    require(item.has_value(), "item", "the item must occur in the original");
    Line line = sheet.line(row, faults);
    require(line.time < 0 ||
                (line.time / kDay >= first.time / kDay && line.time / kDay <= last.time / kDay),
            "time", "the time must lie between the original's first day and its last");
    require(line.price > 0, "price", "the price must be above 0");
    require(line.quantity > 0, "quantity", "the quantity must be above 0");
    line.item = item.value_or(0);
    lines.push_back({customer.value_or(0), line});
  }
  faults.refuse_if_any();
  Histories histories = by_customer(lines, original.customers.size());
  std::size_t kept = 0;
  for (std::size_t customer = 0; customer < histories.size(); ++customer) {
    kept += histories[customer].empty() ? 0 : 1;
  }
  if (2 * kept < histories.size()) {
    refuse(file, 0, "customer-count", "half of the customers at least must keep a row");
  }
  return histories;
}

Histories recode(const Sales& sales, Codes& items) {
  Histories histories = sales.histories;
  for (Line& line : histories.items) {
    line.item = items.add(sales.items[line.item]);
  }
  return histories;
}

void add_history(File& file, std::string_view person_word, std::string_view person,
                 std::span<const Line> lines, const Codes& items) {
  if (file.bytes.empty()) {
    add_row(file.bytes, {person_word, "time", "item", "price", "quantity"});
  }
  std::string time;
  for (const Line& line : lines) {
    if (&line == lines.data() || line.time != (&line - 1)->time) {
      time = format_local_time(line.time);
    }
    add_row(file.bytes,
            {person, time, items[line.item], number_text(line.price), number_text(line.quantity)});
  }
}

File join(std::span<const File> source) {
  File joined{source.front().name, ""};
  for (const File& file : source) {
    const Sales sales = Sales::read(file);
    std::vector<std::string> texts(sales.items.size());
    Codes items;
    for (std::size_t item = 0; item < texts.size(); ++item) {
      texts[item] = as_spreadsheet_text(sales.items[item]);
      if (items.add(texts[item]) != item) {
        refuse(file, 0, "name", "two items differ only by a leading apostrophe");
      }
    }
    for (std::size_t customer = 0; customer < sales.customers.size(); ++customer) {
      add_history(joined, "customer", sales.customers[customer], sales.histories[customer], items);
    }
  }
  return joined;
}

File write_item_guess(const Sets& guessed, const Codes& customers, const Codes& items) {
  File guess{"attribute.csv", "customer,item\n"};
  for (std::size_t customer = 0; customer < guessed.size(); ++customer) {
    for (const std::uint32_t item : guessed[customer]) {
      add_row(guess.bytes, {customers[customer], items[item]});
    }
  }
  return guess;
}

Sets read_item_guess(const File& guess, const Codes& customers, Codes items) {
  const Sheet sheet(guess, {.header = "customer,item", .min_rows = 0});
  Faults faults(guess);
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    if (!customers.find(sheet(row, 0))) {
      faults.add(sheet.line(row), "customer", "the customer must be one that the knowledge lists");
    }
  }
  faults.refuse_if_any();
  const Sets listed = gather_groups<std::uint32_t>(customers.size(), [&](const auto& add) {
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      add(customers.find(sheet(row, 0)).value_or(0), items.add(sheet(row, 1)));
    }
  });
  Sets guessed;
  for (std::size_t customer = 0; customer < listed.size(); ++customer) {
    guessed.items.insert(guessed.items.end(), listed[customer].begin(), listed[customer].end());
    close_set(guessed);
  }
  return guessed;
}

}  // namespace ashtrace::contest::retail
