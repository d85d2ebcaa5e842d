#include "ashtrace/commands/simulate_retail.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kBatchRows = 100'000;

Batch batch_of(std::span<const Purchase> purchases) {
  Picks customers;
  Integers receipts;
  Times times;
  Picks items;
  Numbers prices;
  Integers quantities;
  for (const Purchase& purchase : purchases) {
    customers.push_back(purchase.customer);
    receipts.push_back(purchase.receipt);
    times.values.push_back({purchase.time, 0});
    items.push_back(purchase.item);
    prices.push_back(purchase.price_cents / 100.0);
    quantities.push_back(purchase.quantity);
  }
  return {customers,      Values(receipts),   Values(times), items,
          Values(prices), Values(quantities), customers};
}

void write_retail(const std::string& path, const Retail& retail) {
  Texts ids;
  Texts countries;
  for (const RetailCustomer& customer : retail.customers) {
    ids.push_back(customer.id);
    countries.push_back(customer.country);
  }
  const std::span purchases(retail.purchases);
  write_table(path,
              {{"customer", ids},
               {"receipt", Integers()},
               {"time", Times()},
               {"item", retail.items},
               {"price", Numbers()},
               {"quantity", Integers()},
               {"country", countries}},
              Access::kOwnerOnly, (purchases.size() + kBatchRows - 1) / kBatchRows,
              [&](std::size_t index) {
                const auto rest = purchases.subspan(index * kBatchRows);
                return batch_of(rest.first(std::min(kBatchRows, rest.size())));
              });
}

}  // namespace

Outcome run_simulate_retail(const SimulateRetailOptions& options) {
  check_output(options.output, {});
  const Retail retail = simulate_retail(options.shop);
  write_retail(options.output, retail);

  const std::size_t receipts = retail.purchases.back().receipt;
  return {.summary = formatted("Wrote {} to {}: {} of {} in a year.\n",
                               counted(retail.purchases.size(), "row", "rows"), options.output,
                               counted(receipts, "receipt", "receipts"),
                               counted(retail.customers.size(), "customer", "customers")),
          .json = to_text({{"customers", retail.customers.size()},
                           {"items", retail.items.size()},
                           {"receipts", receipts},
                           {"rows", retail.purchases.size()}})};
}

}  // namespace ashtrace
