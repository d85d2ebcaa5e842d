#pragma once

#include <string>

#include "ashtrace/commands/flow_options.hpp"
#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace {

class Cluster;

struct AggregateOptions {
  TraceSource traces;
  std::string output;
  std::string slot = "1h";
  std::string gaps = "keep";
  FlowOptions flows;
  int hide_below = 0;
  int round_to = 1;
};

/// Writes the number of people in each place and slot, or of moves between each two places.
Outcome run_aggregate(const AggregateOptions& options);

/// The same for the table that a cluster holds.
Outcome run_aggregate(const AggregateOptions& options, Cluster& cluster);

}  // namespace ashtrace
