#pragma once

#include "ashtrace/recovery/best/routes.hpp"
#include "ashtrace/recovery/best/samples.hpp"

namespace ashtrace::best {

/// Tracks that add up to the counts, in which people go home, commute or stay put where they can,
/// and otherwise travel least.
Itineraries first_guess(const Town& town, const Routes& routes);

}  // namespace ashtrace::best
