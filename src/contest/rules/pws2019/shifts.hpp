#pragma once

#include <optional>

#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

/// Moving rows by a cell or two costs little utility and spoils every comparison by region. Where
/// the rows of a time, of a trace or of a trace's day clearly moved together, this moves them back
/// to where they best fit the regions that people are known to visit.
std::optional<Traces> without_shifts(const Traces& release, const Traces& knowledge);

}  // namespace ashtrace::contest::pws2019
