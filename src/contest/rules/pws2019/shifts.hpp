#pragma once

#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

/// Moving whole traces by a cell or two, all alike or each its own way, costs little utility and
/// spoils every comparison by region. This moves each back to where it best fits the regions that
/// people are known to visit. A release with no clear sign of shifts comes back as it is.
Traces without_shifts(Traces release, const Traces& knowledge);

}  // namespace ashtrace::contest::pws2019
