#pragma once

#include <algorithm>
#include <vector>

#include "ashtrace/contest/rule_set.hpp"

namespace ashtrace::contest {

/// An error as a share of that of somebody who knows nothing, up to 1.
inline double relative_loss(double error, double blind_error) {
  return error <= 1e-12 ? 0 : error >= blind_error ? 1 : error / blind_error;
}

/// Half is lost with the people's own records, which the swap cheat ruins, and half with the worst
/// of the statistics, which it leaves alone.
inline Utility utility_from_losses(double records, std::vector<Measure> statistics) {
  const double worst = std::ranges::max(statistics, {}, &Measure::value).value;
  statistics.insert(statistics.begin(), {"records", records});
  return {1 - (records + worst) / 2, std::move(statistics)};
}

}  // namespace ashtrace::contest
