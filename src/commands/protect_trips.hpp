#pragma once

#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace {

struct ProtectTripsOptions {
  TraceSource source;
  int k = 5;
  std::string slot = "1h";
  std::vector<std::string> wider_slots;
  std::string max_shift = "5km";
  std::string output;
};

Outcome run_protect_trips(const ProtectTripsOptions& options);

}  // namespace ashtrace
