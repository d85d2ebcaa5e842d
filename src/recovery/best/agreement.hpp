#pragma once

#include <vector>

#include "ashtrace/recovery/best/samples.hpp"
#include "ashtrace/recovery/best/town.hpp"

namespace ashtrace::best {

/// The share of stays away from home that both samples give to a resident of the same place. A stay
/// counts less the more crowded the two places are, as the samples may then agree by chance.
double share_of_agreed_outings(const Town& town, const Sample& own, const Sample& other);

/// For each track of one sample, the most alike of the other. Both have the same homes, so only
/// neighbours are compared; the crowds at workplaces would make nearly all pairs candidates.
std::vector<TrackId> match_tracks(const Town& town, const Sample& own, const Sample& other);

}  // namespace ashtrace::best
