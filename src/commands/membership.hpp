#pragma once

#include <optional>
#include <string>

#include "ashtrace/commands/flow_options.hpp"
#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/protect/membership.hpp"

namespace ashtrace {

struct MembershipCommandOptions {
  TraceSource traces;
  std::string slot = "1h";
  std::string gaps = "keep";
  FlowOptions flows;
  int hide_below = 0;
  int round_to = 1;
  std::optional<double> epsilon;
  std::optional<double> delta;
  MembershipOptions game;
};

/// Tests whether counts or flows under a defence would show who is in them. It releases nothing.
Outcome run_membership(const MembershipCommandOptions& options);

}  // namespace ashtrace
