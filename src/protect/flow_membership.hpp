#pragma once

#include "ashtrace/model/moves.hpp"
#include "ashtrace/protect/membership.hpp"

namespace ashtrace {

/// The game of `membership` against a table of flows; the defence's coarsening is ignored. The
/// targets are people who move or, where there are no IDs, single trips. Throws UsageError, or
/// InputError for fewer than two of them.
Membership membership(const Moves& moves, const CountDefence& defence,
                      const MembershipOptions& options = {});

/// Of one trial release, over every pair of the moves' places and every slot of their timeline.
CountError flow_error(const Moves& moves, const CountDefence& defence, RandomSource& random);

}  // namespace ashtrace
