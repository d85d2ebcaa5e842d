#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace {

struct AuditOptions {
  TraceSource traces;
  std::string slot = "1h";
  std::string gaps = "keep";
  std::vector<int> points{1, 2, 3, 4};
  std::optional<std::uint64_t> population;
  int k = 5;
  /// The holder's own table, if its path is set. It shares the traces' --places and --zone.
  CountsSource counts;
  bool defences = false;
  std::uint64_t seed = 0;
  /// A folder, made if need be.
  std::string output = "audit";
};

Outcome run_audit(const AuditOptions& options);

}  // namespace ashtrace
