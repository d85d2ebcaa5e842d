#pragma once

#include "ashtrace/risk/link/assignment.hpp"

namespace ashtrace::linking {

/// The share of pseudonyms whose person is among their candidates, by each one's own evidence.
double estimate_share(const Groups<Candidate>& candidates);

/// Raises `share`, up to `most`, where claims clash less than they would if so many were wrong.
/// This holds even where the evidence is too modest, as it is on days of an unrehearsed kind.
double raise_share(const Groups<Candidate>& candidates, const Periods& periods, std::size_t people,
                   double share, double most);

}  // namespace ashtrace::linking
