#pragma once

#include "ashtrace/model/traces.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace {

/// An index of the slots that hold either end of a trip.
SlotIndex index_slots(const Trips& trips, SlotLength length);

}  // namespace ashtrace
