#pragma once

#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

/// How well the known people's ways explain a release taken as it is: a mean log-likelihood ratio.
double plain_fit(const Traces& release, const Traces& knowledge);

/// Learns under which names each region was released, whether it traded names with a neighbour, was
/// merged with some or was scattered among them, and gives each row as the few regions that it may
/// well stand for. If regions seem to have kept their names, the release comes back as it is.
Traces without_renaming(Traces release, const Traces& knowledge);

}  // namespace ashtrace::contest::pws2019
