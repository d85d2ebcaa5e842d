#pragma once

#include <cstdint>

#include "ashtrace/model/trips.hpp"

namespace ashtrace {

/// The fewest people who have just the same rows, to the second: the k of k-anonymity.
std::uint64_t fewest_alike(const Records& records);

/// The same for riders and their trips. Trips with no rider's ID are left out; if that is all of
/// them, it is the largest number there is.
std::uint64_t fewest_alike(const Trips& trips);

}  // namespace ashtrace
