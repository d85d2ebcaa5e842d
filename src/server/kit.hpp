#pragma once

#include <vector>

#include "ashtrace/server/settings.hpp"

namespace ashtrace::server {

/// A README with the rules and the commands, and an example of each kind of file, from one round
/// played on the practice data.
std::vector<contest::File> starter_kit(const Settings& settings, const contest::Dataset& practice);

}  // namespace ashtrace::server
