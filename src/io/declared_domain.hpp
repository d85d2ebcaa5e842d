#pragma once

#include <optional>
#include <string>

#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/protect/account.hpp"
#include "ashtrace/protect/private_counts.hpp"

namespace ashtrace {

/// With the source's --places, --grid and --zone, what a private release covers.
struct DomainOptions {
  std::optional<std::string> area;
  std::string from;
  std::string to;
  std::string slot = "1h";
};

/// The places and slots of a private release. No row of the data has any say in them.
struct Domain {
  Places places;
  std::optional<Grid> grid;
  Period period;
  Timeline timeline;

  /// What a release over this domain is charged.
  Charge charge(const Budget& budget, PrivacyUnit unit = PrivacyUnit::kPerson) const;

  /// The source with the options that put each row in the domain by that row alone.
  TraceSource confine(TraceSource source) const;
  /// Checks the places and the clock of what was so read, and replaces them with the domain's own.
  /// Throws InputError for times with an offset that no zone was declared for.
  void adopt(Places& read_places, Clock& read_clock) const;
};

/// Reads the files that the options name and, to tell degrees from metres, the traces' header.
/// Throws UsageError or InputError.
Domain declare_domain(const TraceSource& source, const DomainOptions& options);

struct RowsWithin {
  Records records;
  /// Each of its values is one person. It follows from the header and the arguments.
  std::string user_column;
};

/// The rows in the domain, at its places and on its clock; there may be none. A row's place and
/// time depend on that row and the arguments alone. Throws InputError for a broken file.
RowsWithin read_within(const TraceSource& source, const Domain& domain);

}  // namespace ashtrace
