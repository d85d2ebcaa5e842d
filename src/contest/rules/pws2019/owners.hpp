#pragma once

#include <vector>

#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

/// Whose trace each of a submission's looks like, one to one. That is the person in whose rows it
/// stands, unless traces were swapped.
std::vector<PersonId> apparent_owners(const Traces& original, const Cells& submission);

}  // namespace ashtrace::contest::pws2019
