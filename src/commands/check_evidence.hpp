#pragma once

#include <functional>

#include "ashtrace/audit/verdict.hpp"
#include "ashtrace/commands/check.hpp"

namespace ashtrace::release_check {

/// One run of `check`.
struct Case {
  const CheckOptions& options;
  const Policy& policy;
  ReleaseKind kind;
  Limits limits;

  bool has_truth() const { return !options.truth.paths.empty(); }

  /// The release, with the options that name columns and nothing that would coarsen it.
  TraceSource release_source() const;

  /// Adds the figure if the policy limits it. An attack's refusal of the data makes it a check that
  /// could not be made, so that the other results still stand.
  void measure(Limit limit, Evidence& evidence, const std::function<Figure()>& attack) const;
};

Figure needs_truth();

/// These leave the hash to the caller. They throw InputError if the release can't be read.
Evidence examine_traces(const Case& job);
Evidence examine_trips(const Case& job);
/// For counts and flows.
Evidence examine_table(const Case& job, const std::optional<std::string>& sha256);

}  // namespace ashtrace::release_check
