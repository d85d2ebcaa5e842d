#pragma once

#include <string>

#include "ashtrace/protect/private_counts.hpp"
#include "ashtrace/protect/private_flows.hpp"

namespace ashtrace {

/// `time,place,lat,lon,count,margin`, with a row for every slot and place.
void write_private_counts(const std::string& path, const PrivateCounts& counts);

/// `level,place,block,time,sum,noise`: the table's noisy sums as they were measured, in weighted
/// person-slots. `time` is the block's first slot, and `noise` the deviation of the noise in `sum`.
void write_measurements(const std::string& path, const PrivateCounts& counts);

/// `time,origin,destination,count,margin,mean`, with a row for every slot and pair of places.
void write_private_flows(const std::string& path, const PrivateFlows& flows);

/// The sums of the pairs, as for counts but with `origin,destination` for `place`.
void write_measurements(const std::string& path, const PrivateFlows& flows);

}  // namespace ashtrace
