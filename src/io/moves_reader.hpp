#pragma once

#include <optional>
#include <string>

#include "ashtrace/io/declared_domain.hpp"
#include "ashtrace/model/moves.hpp"

namespace ashtrace {

/// How traces are cut into stays and moves: the options of the same names.
struct StayOptions {
  std::optional<std::string> min_stay;
  std::optional<std::string> max_gap;

  bool is_given() const { return min_stay || max_gap; }
};

struct MovesReading {
  Moves moves;
  ReadSummary summary;
};

/// Reads trips, or else traces. Throws UsageError for `stays` with trips, and InputError as their
/// readers do, or if there is no move.
MovesReading read_moves(const TraceSource& source, SlotLength length, const StayOptions& stays);

struct MovesWithin {
  Moves moves;
  /// Each of its values is one person. It follows from the header and the arguments, and is empty
  /// for trips with no IDs.
  std::optional<std::string> user_column;
};

/// The moves that begin in the domain's period and join two of its places; there may be none. A
/// person's moves depend on their own rows and the arguments alone. Where there is a column of IDs,
/// a trip with a blank in it is left out, as nothing bounds what its rider adds.
MovesWithin read_moves_within(const TraceSource& source, const Domain& domain,
                              const StayOptions& stays);

}  // namespace ashtrace
