#pragma once

#include <string>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/simulate/households.hpp"

namespace ashtrace {

struct SimulateHouseholdsOptions {
  HouseholdsOptions survey;
  std::string output;
};

Outcome run_simulate_households(const SimulateHouseholdsOptions& options);

}  // namespace ashtrace
