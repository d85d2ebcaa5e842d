#pragma once

#include <optional>
#include <string>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/simulate/city.hpp"

namespace ashtrace {

struct SimulateCityOptions {
  CityOptions city;
  bool trips = false;
  std::optional<std::string> scatter;
  bool no_ids = false;
  std::string output;
};

Outcome run_simulate_city(const SimulateCityOptions& options);

}  // namespace ashtrace
