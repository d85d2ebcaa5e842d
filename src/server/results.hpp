#pragma once

#include <string>
#include <vector>

#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/server/history.hpp"
#include "ashtrace/server/settings.hpp"

namespace ashtrace::server {

/// A row for each team, as things stand, whether or not the board is frozen.
std::vector<Column> results_table(const History& history, const Settings& settings);

/// A row for each score ever given, a team's or a built-in attack's.
std::vector<Column> scores_table(const History& history);

}  // namespace ashtrace::server
