#pragma once

#include <string>

#include "ashtrace/io/moves_reader.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace {

/// What was counted as a move: `from` "trips" or "traces", and for traces, the rule's seconds.
Json moves_json(const std::optional<StayRule>& rule);
/// The same in a sentence, on a line.
std::string moves_text(const std::optional<StayRule>& rule);

/// How the input was understood, as input_json and input_text say it for traces.
Json input_json(const MovesReading& reading);
std::string input_text(const MovesReading& reading);

}  // namespace ashtrace
