#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/risk/unicity.hpp"

namespace ashtrace {

class Cluster;

struct UnicityCommandOptions {
  TraceSource traces;
  /// The four options in words below set their parts of it.
  UnicityOptions unicity;
  std::string slot = "1h";
  std::optional<std::string> within;
  std::string subsets = "person";
  std::string method = "auto";

  /// Either list implies the sweep, and takes the place of its default.
  bool sweep = false;
  std::vector<std::string> sweep_grids;
  std::vector<std::string> sweep_slots;

  /// A population implies the curve.
  bool curve = false;
  std::optional<std::uint64_t> population;
};

/// The share of people whom a few known points single out.
Outcome run_unicity(const UnicityCommandOptions& options);

/// The same for the table that a cluster holds.
Outcome run_unicity(const UnicityCommandOptions& options, Cluster& cluster);

}  // namespace ashtrace
