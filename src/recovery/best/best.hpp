#pragma once

#include <cstdint>

#include "ashtrace/model/counts.hpp"
#include "ashtrace/model/tracks.hpp"
#include "ashtrace/recovery/days.hpp"

namespace ashtrace::best {

/// Draws many sets of tracks that add up to the counts, each by how well people in it keep to
/// habits of their own, and gives the set that agrees most with them all.
Tracks recover(const Counts& counts, const Days& days, std::uint64_t seed, bool is_quick);

/// The sweeps that so many tracks × slots can afford. It depends on the size alone, so that the
/// result is repeatable.
int count_sweeps(std::size_t points);

}  // namespace ashtrace::best
