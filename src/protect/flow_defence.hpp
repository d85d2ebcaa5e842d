#pragma once

#include "ashtrace/model/flows.hpp"
#include "ashtrace/model/published_flows.hpp"
#include "ashtrace/protect/count_defence.hpp"

namespace ashtrace {

/// Hides and rounds flows as `hide_and_round` and `with_hidden_listed` do counts, with a pair of
/// origin and destination for a place: a pair is listed in every slot, or if it is always hidden,
/// in none.
PublishedFlows hide_and_round(const Flows& flows, const CountDefence& defence);

}  // namespace ashtrace
