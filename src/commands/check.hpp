#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/commands/subtract.hpp"
#include "ashtrace/io/ledger.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace {

struct CheckOptions {
  std::string release;
  std::string policy;
  /// Told from the header if not given.
  std::optional<std::string> kind;
  /// The data that the release was made from; it may have no paths. Its options that name columns
  /// are tried on the release too, but its grid and places never coarsen that.
  TraceSource truth;
  std::string gaps = "keep";
  /// Other tables of the same source. Its slots begin with the release's.
  RelatedTables related;
  std::optional<std::string> manifest;
  std::optional<std::string> ledger;
  std::string source = kDefaultSource;
  std::string output = "annex.html";
  std::uint64_t seed = 0;
};

/// Measures a release against a policy, and writes the annex. Anything but a pass is a breach.
Outcome run_check(const CheckOptions& options);

}  // namespace ashtrace
