#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ashtrace/model/clock.hpp"

namespace ashtrace {

struct RetailOptions {
  std::uint64_t customers = 400;
  std::uint64_t items = 2000;
  std::uint64_t seed = 0;
};

struct RetailCustomer {
  /// Digits, all of one width and ascending.
  std::string id;
  std::string country;
};

/// One line of a receipt.
struct Purchase {
  /// An index into the customers.
  std::uint32_t customer;
  /// Counts from 1, in order of time.
  std::uint32_t receipt;
  /// Local, in whole minutes.
  Seconds time;
  /// An index into the items.
  std::uint32_t item;
  /// Of one unit: 1 to 99,999.
  std::uint32_t price_cents;
  /// 1 to 9,999.
  std::uint32_t quantity;
};

struct Retail {
  std::vector<RetailCustomer> customers;
  /// Codes of digits, all of one width and ascending. The first two name the item's department.
  std::vector<std::string> items;
  /// In order of receipt. Every customer has some, about 90 on average.
  std::vector<Purchase> purchases;
};

/// A year of a gift shop's sales, from December 2010 to November 2011. Throws UsageError.
Retail simulate_retail(const RetailOptions& options);

}  // namespace ashtrace
