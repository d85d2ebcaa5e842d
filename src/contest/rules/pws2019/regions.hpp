#pragma once

#include <cstdint>
#include <span>

namespace ashtrace::contest::pws2019 {

/// From 0: one less than in the files. Rows of the grid run from the south-west.
using Region = std::uint16_t;

inline constexpr int kSide = 32;
inline constexpr std::size_t kRegions = std::size_t{kSide} * kSide;
inline constexpr double kRowKm = 0.346875;
inline constexpr double kColumnKm = 0.34125;
/// Half hours, from 08:00.
inline constexpr std::size_t kSlotsADay = 20;

constexpr int row_of(Region region) { return region / kSide; }
constexpr int column_of(Region region) { return region % kSide; }

/// The nearest, for a position off the grid.
Region region_at(int row, int column);

/// The region at the mean of some, of which there must be one.
Region middle_of(std::span<const Region> regions);

/// The distance as a share of 2 km, and at most 1.
double error_of(Region one, Region other);

/// How much it counts to be found in a region: 10 at a hospital, and 1 elsewhere.
double sensitivity_of(Region region);

}  // namespace ashtrace::contest::pws2019
