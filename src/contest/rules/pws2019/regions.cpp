#include "ashtrace/contest/rules/pws2019/regions.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ashtrace::contest::pws2019 {
namespace {

/// By the difference in rows and in columns.
const std::array<double, kRegions> kErrors = []() noexcept {
  std::array<double, kRegions> errors{};
  for (Region offset = 0; offset < kRegions; ++offset) {
    const double north = kRowKm * row_of(offset);
    const double east = kColumnKm * column_of(offset);
    errors[offset] = std::min(1.0, std::sqrt(north * north + east * east) / 2);
  }
  return errors;
}();

/// Those of the organisers' public scorer.
constexpr std::array<bool, kRegions> kIsHospital = [] {
  std::array<bool, kRegions> is_hospital{};
  for (const int id : {2,   43,  50,  147, 150, 152, 174, 183, 186, 205, 237, 296, 303,
                       326, 331, 344, 358, 420, 434, 449, 471, 491, 497, 507, 522, 535,
                       550, 561, 628, 631, 708, 771, 782, 821, 871, 883, 995}) {
    is_hospital[id - 1] = true;
  }
  return is_hospital;
}();

}  // namespace

Region region_at(int row, int column) {
  return static_cast<Region>(std::clamp(row, 0, kSide - 1) * kSide +
                             std::clamp(column, 0, kSide - 1));
}

Region middle_of(std::span<const Region> regions) {
  const int size = static_cast<int>(regions.size());
  int rows = size / 2;
  int columns = size / 2;
  for (const Region region : regions) {
    rows += row_of(region);
    columns += column_of(region);
  }
  return region_at(rows / size, columns / size);
}

double error_of(Region one, Region other) {
  return kErrors[std::abs(row_of(one) - row_of(other)) * kSide +
                 std::abs(column_of(one) - column_of(other))];
}

double sensitivity_of(Region region) { return kIsHospital[region] ? 10 : 1; }

}  // namespace ashtrace::contest::pws2019
