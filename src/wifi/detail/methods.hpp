#pragma once

#include <vector>

#include "ashtrace/wifi/detail/log.hpp"
#include "ashtrace/wifi/detail/travel.hpp"

namespace ashtrace::wifi {

/// One value of everything that a method estimates.
struct Profile {
  /// For each route.
  std::vector<double> passengers;
  Travels travels;
  double missed = 0;
};

struct Estimate {
  /// Its routes, hours, missed and convergence.
  StationFlows flows;
  Profile best;
  /// Draws from the estimate's uncertainty.
  std::vector<Profile> draws;
};

/// The chance of a miss if it is fixed, by the user or for want of evidence.
inline std::optional<double> fixed_missed(const Layout& layout, const StationFlowOptions& options) {
  return options.missed || layout.reveals_misses() ? options.missed : 0;
}

/// Takes each ID for one device, and its first sighting at each sensor for its route.
StationFlows match_naively(const Log& log, const Layout& layout);

/// Fits the routes to the excess of lags between sightings with one ID, and to each sensor's total,
/// by weighted least squares. It assumes nothing of when passengers come.
Estimate fit_moments(const Log& log, const Layout& layout, const StationFlowOptions& options);

/// After Vida (Danezis and Troncoso, 2009): samples the journeys given the profile, and the profile
/// given the journeys. Each chain begins at one of `starts`.
Estimate sample_journeys(const Log& log, const Layout& layout, const StationFlowOptions& options,
                         std::span<const Profile> starts);

}  // namespace ashtrace::wifi
