#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "ashtrace/risk/link/histories.hpp"

namespace ashtrace::linking {

/// Nearness is judged at this many scales at once. The first is "the very same site".
inline constexpr std::size_t kScales = 8;
using ByScale = std::array<float, kScales>;

/// Ten visits to a site say far less than visits to ten.
inline float damped(float count) { return count > 1 ? std::sqrt(count) : count; }

/// Where the sites are, and how crowded it is around each.
struct Terrain {
  struct Site {
    /// Metres; far from everything if the site has no position.
    float x;
    float y;
  };

  std::vector<Site> sites;
  /// False if no site has a position, when only the first scale is in use.
  bool is_located = false;
  /// The mean distance by which released points seem to have been moved.
  float noise_m = 0;
  ByScale scale_m{};
  ByScale inverse_square_scale{};
  /// For each site, 1 over the share of the population that is near it; 0 for a scale not in use.
  std::vector<ByScale> rarity;

  /// How much likelier a stop at `to` is for someone known to be near `from` than for just anyone.
  /// Its mean over the population's stops is 1. The kernel is 1 / (1 + (distance / scale)^2)^2.
  ByScale lift(SiteId from, SiteId to) const {
    const float dx = sites[from].x - sites[to].x;
    const float dy = sites[from].y - sites[to].y;
    // A mask keeps the loop in whole vectors, which a store to the first scale would stall.
    static constexpr std::array<ByScale, 2> kMasks{
        {{0, 1, 1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, 1, 1, 1}}};
    const ByScale& mask = kMasks[static_cast<std::size_t>(from == to)];
    ByScale lifts;
    for (std::size_t scale = 0; scale < kScales; ++scale) {
      const float root = 1 + (dx * dx + dy * dy) * inverse_square_scale[scale];
      lifts[scale] = mask[scale] * rarity[from][scale] / (root * root);
    }
    return lifts;
  }

  /// A square, twice the scale wide.
  std::uint64_t cell(SiteId site, std::size_t scale) const;
};

/// The scales run from about the spacing of the sites to half the usual distance between stops.
Terrain survey(const Places& sites, const BothHistories& both);

/// Sets each stop's `expected`, by a model of steps that is fitted to these histories. Without it,
/// a long stay or a slow walk would count as many independent coincidences.
void expect_steps(Histories& histories, const Terrain& terrain, const Timing& timing);

}  // namespace ashtrace::linking
