#pragma once

// What is shown of a contest, and to whom. No file's content passes through here.

#include <string>
#include <vector>

#include "ashtrace/report/json.hpp"
#include "ashtrace/server/history.hpp"
#include "ashtrace/server/settings.hpp"

namespace ashtrace::server {

/// "defend" ("open" in continuous play), "attack" or "closed".
std::string phase_name(Phase phase, const Settings& settings);

/// The terms and the standings as of submission `last`. Nothing in it depends on a later one, but
/// for the list of programs after the close.
Json board_json(const History& history, Id last, const Settings& settings);

/// For its own team. A guess made since the freeze has no score.
Json submission_json(const History& history, const Submission& submission);

/// The rivals' releases, with the guesses that `team` has left at each.
Json releases_json(const History& history, Id team, const Settings& settings);

/// A team's quotas and submissions.
Json team_json(const History& history, Id team, const Settings& settings);

/// The page that follows a server, or, given a board, one that shows it and needs none.
std::string contest_page(const Settings& settings, const Json& board);

}  // namespace ashtrace::server
