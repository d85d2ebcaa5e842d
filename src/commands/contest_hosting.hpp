#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/commands/outcome.hpp"

namespace ashtrace {

struct ContestInitOptions {
  std::string folder;
  std::string rules;
  /// With none, the data is simulated.
  std::vector<std::string> data;
  std::optional<std::string> title;
  /// Needed with `data`.
  std::optional<int> teams;
  /// These three default to the rule set's.
  std::optional<int> people;
  std::optional<double> knowledge_share;
  std::optional<double> utility_floor;
  bool continuous = false;
  bool open_source = false;
};

/// Makes a contest's folder.
Outcome run_contest_init(const ContestInitOptions& options);

struct ContestServeOptions {
  std::string folder;
  std::string host = "127.0.0.1";
  int port = 8750;
  std::vector<std::string> names;
};

/// Gives its address on standard error, and returns once it is cancelled or, if it has no
/// supervisor, interrupted.
Outcome run_contest_serve(const ContestServeOptions& options);

struct ContestExportOptions {
  std::string folder;
  std::string output;
};

/// Writes the results as they stand. The server may be running.
Outcome run_contest_export(const ContestExportOptions& options);

}  // namespace ashtrace
