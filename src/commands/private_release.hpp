#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "ashtrace/commands/outcome.hpp"
#include "ashtrace/io/declared_domain.hpp"
#include "ashtrace/io/ledger.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {

/// The options of every differentially private release.
struct ReleaseOptions {
  TraceSource traces;
  DomainOptions domain;
  Budget budget;
  std::string output;
  /// By default, the output's name and ".manifest.json".
  std::optional<std::string> manifest;
  std::optional<std::string> measurements;
  std::optional<std::string> ledger;
  std::string source = kDefaultSource;
};

/// A table that is ready to be written. All of it is public.
struct FinishedTable {
  /// "40 places by 24 slots".
  std::string shape;
  /// Empty where the unit of privacy is a trip.
  std::optional<std::string> user_column;
  std::span<const EstimatedCell> cells;
  const MeasuredTable& measured;
  /// Lacking only the release's hash.
  const Json& manifest;
  std::function<void(const std::string& path)> write;
  std::function<void(const std::string& path)> write_measurements;
};

/// The files and the account of one release.
class PrivateRelease {
 public:
  /// `options` must outlive it. Throws UsageError for an output that can't be written, or that is
  /// an input or another output.
  explicit PrivateRelease(const ReleaseOptions& options);

  /// Throws as `publish` would for a cap, but records nothing: for a refusal before the work.
  void check(const Charge& charge) const;

  /// Charges the ledger, and only then writes the table, its manifest and its measurements.
  Outcome publish(const Charge& charge, const FinishedTable& table) const;

 private:
  void check_outputs() const;

  const ReleaseOptions& options_;
  Ledger ledger_;
  std::optional<std::string> manifest_;
};

}  // namespace ashtrace
