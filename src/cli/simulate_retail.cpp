#include "ashtrace/commands/simulate_retail.hpp"

#include <memory>

#include "ashtrace/cli/command.hpp"

namespace ashtrace::cli {

Command simulate_retail_command() {
  const auto options = std::make_shared<SimulateRetailOptions>();
  RetailOptions& shop = options->shop;
  return {.name = "simulate retail",
          .description = "A year of a shop's sales, by customer and receipt",
          .example = "ashtrace simulate retail --customers 400 -o retail.csv",
          .arguments =
              {
                  {"-o,--output", &options->output, "FILE",
                   "Where to write customer,receipt,time,item,price,quantity,country", true},
                  {"--customers", &shop.customers, "N", "How many customers"},
                  {"--items", &shop.items, "N", "How many items the shop stocks"},
                  {"--seed", &shop.seed, "N", "Another seed gives another shop"},
              },
          .run = [options] { return run_simulate_retail(*options); }};
}

}  // namespace ashtrace::cli
