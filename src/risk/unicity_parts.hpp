#pragma once

#include <cstdint>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/risk/panel.hpp"

// A Panel's work on some of the people, with results that add up. All parts must have the same
// places and clock, and each person's rows must be in one part.
namespace ashtrace {

/// A point, in terms that hold in every part.
struct DrawnPoint {
  Seconds time = 0;
  /// A hash of the amount's bin and the known values.
  std::uint64_t detail = 0;
  PlaceId place = 0;
};

/// Sets of points, with nothing to say whose they are. Each is the start of a list.
struct DrawnSets {
  Groups<DrawnPoint> lists;
  /// For each quota, the index among the lists' items of each set's last point.
  std::vector<std::vector<std::size_t>> ends;

  void add(const DrawnSets& other);

  /// `crowds` is the sum of all parts' count_crowds.
  std::vector<CrowdSizes> tally(const std::vector<std::uint32_t>& crowds) const;
};

Census take_census(const Records& part, const UnicityOptions& options);

DrawnSets draw_sets(const Records& part, const UnicityOptions& options,
                    const std::vector<Quota>& quotas);

/// Beside each point: how many of the part's people have it and all before it in its list.
std::vector<std::uint32_t> count_crowds(const Records& part, const UnicityOptions& options,
                                        const Groups<DrawnPoint>& lists, std::uint32_t enough);

}  // namespace ashtrace
