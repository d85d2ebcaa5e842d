#pragma once

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/flows_reader.hpp"
#include "ashtrace/model/counts.hpp"
#include "ashtrace/model/moves.hpp"

namespace ashtrace::release_check {

/// How far a table's shown counts are from the truth's, beyond rounding to `step`, as a share of
/// their sum. Places are matched by name.
double misfit_of(const PublishedCounts& table, const Counts& truth, std::uint32_t step);
double misfit_of(const PublishedFlows& table, const Flows& truth, std::uint32_t step);

}  // namespace ashtrace::release_check
