#pragma once

#include <string>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/simulate/retail.hpp"

namespace ashtrace {

struct SimulateRetailOptions {
  RetailOptions shop;
  std::string output;
};

Outcome run_simulate_retail(const SimulateRetailOptions& options);

}  // namespace ashtrace
