#pragma once

#include <set>
#include <string>

namespace ashtrace::detail {

inline constexpr const char* kDeltaLog = "_delta_log";

/// The files that a table of Delta Lake has replaced or deleted, by the commits in its log. They
/// stay on the disk until it is vacuumed. Each path starts with `table`.
std::set<std::string> removed_by_delta_log(const std::string& table);

}  // namespace ashtrace::detail
