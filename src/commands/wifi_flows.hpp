#pragma once

#include <optional>
#include <string>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/column_reader.hpp"
#include "ashtrace/wifi/flows.hpp"

namespace ashtrace {

struct WifiFlowsOptions {
  TableSource source;
  std::optional<std::string> layout;
  /// These three are parsed into `flows`.
  std::string method = "bayes";
  std::optional<std::string> rotate;
  std::string max_travel = "15min";
  StationFlowOptions flows;
  std::optional<std::string> report;
};

Outcome run_wifi_flows(const WifiFlowsOptions& options);

}  // namespace ashtrace
