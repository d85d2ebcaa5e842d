#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ashtrace/cluster/cluster.hpp"
#include "ashtrace/model/records.hpp"

// Spark copies each byte many times over, so rows travel as runs: so many rows at one place, each
// so long after the one before.
namespace ashtrace::detail {

Bytes to_runs(std::span<const Record> rows);

/// Throws std::runtime_error unless `runs` hold exactly `count` rows.
std::vector<Record> from_runs(std::string_view runs, std::size_t count);

}  // namespace ashtrace::detail
