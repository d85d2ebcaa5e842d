#pragma once

#include <cstdint>
#include <vector>

#include "ashtrace/base/random_source.hpp"

namespace ashtrace::contest {

/// For `RuleSet::prepare`: the part, from 0, of each of `people`. Parts differ in size by one at
/// most. Throws UsageError for a share outside (0, 1], and InputError if a part would have fewer
/// than two people.
std::vector<std::uint32_t> deal(std::size_t people, std::size_t parts, double share,
                                RandomSource& random);

}  // namespace ashtrace::contest
