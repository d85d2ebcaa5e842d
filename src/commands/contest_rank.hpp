#pragma once

#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"

namespace ashtrace {

struct ContestRankOptions {
  /// Has ROUND_utility.csv, ROUND_id.csv and ROUND_trace.csv for each round.
  std::string folder;
  /// "NAME:WEIGHT".
  std::vector<std::string> rounds{"prelim:1", "final:9"};
};

/// Ranks teams by the rules of the PWS Cup 2019.
Outcome run_contest_rank(const ContestRankOptions& options);

}  // namespace ashtrace
