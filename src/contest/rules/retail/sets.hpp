#pragma once

#include <cstdint>
#include <span>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/risk/link.hpp"

namespace ashtrace::contest::retail {

/// Each customer's or pseudonym's distinct codes, ascending.
using Sets = Groups<std::uint32_t>;

/// Sorts the codes pushed since the last set, drops repeats, and closes the set.
void close_set(Sets& sets);

/// For each of `codes`, the sets that hold it.
Groups<PersonId> holders_of(const Sets& sets, std::size_t codes);

std::size_t count_common(std::span<const std::uint32_t> one, std::span<const std::uint32_t> other);

/// What two sets share, over what either has.
double jaccard(std::span<const std::uint32_t> one, std::span<const std::uint32_t> other);

}  // namespace ashtrace::contest::retail
