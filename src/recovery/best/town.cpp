#include "ashtrace/recovery/best/town.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/geo/place_finder.hpp"
#include "ashtrace/recovery/seating.hpp"

namespace ashtrace::best {
namespace {

float median(std::vector<float> values) {
  const auto middle = values.begin() + values.size() / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

Town::Town(const Counts& given, const Days& given_days)
    : days(given_days),
      slot_length(given.timeline.length.seconds()),
      people(given.largest_total()),
      cells(given.cells) {
  const std::vector<Site> all_sites = lay_out(given.places);
  std::vector<PlaceId> number_of(all_sites.size(), kUnseen);
  std::vector<PlaceId> held;
  std::vector<Site> held_sites;
  for (const PlaceCount& cell : cells.items) {
    if (std::exchange(number_of[cell.place], 0) == kUnseen) {
      held.push_back(cell.place);
      held_sites.push_back(all_sites[cell.place]);
    }
  }
  for (const std::uint32_t i : nearness_order(held_sites)) {
    number_of[held[i]] = sites.size();
    original_place.push_back(held[i]);
    sites.push_back(held_sites[i]);
    spots.push_back({held_sites[i].x, held_sites[i].y});
  }
  for (PlaceCount& cell : cells.items) {
    cell.place = number_of[cell.place];
  }
  for (const PlaceId home : typical_homes(given, days, people)) {
    homes.push_back(number_of[home]);
  }
  std::ranges::sort(homes);

  const Seconds phase_length = std::max(30 * kMinute, slot_length);
  for (const Seconds time : days.since_nightfall) {
    phase.push_back(time / phase_length);
    watch.push_back(time / (3 * kHour));
  }
  measure_appeal();
  measure_ranges();
}

std::size_t Town::residents(PlaceId place) const {
  return std::ranges::equal_range(homes, place).size();
}

/// By how much its count rises in all.
void Town::measure_appeal() {
  std::vector<std::uint32_t> before(spots.size());
  for (SlotId slot = 0; slot < slots(); ++slot) {
    for (const PlaceCount& cell : cells[slot]) {
      spots[cell.place].appeal +=
          slot > 0 && cell.count > before[cell.place] ? cell.count - before[cell.place] : 0;
    }
    for (const PlaceCount& cell : cells[slot == 0 ? 0 : slot - 1]) {
      before[cell.place] = 0;
    }
    for (const PlaceCount& cell : cells[slot]) {
      before[cell.place] = cell.count;
    }
  }
  for (Spot& spot : spots) {
    spot.appeal += 1;
  }
}

/// The ranges run in equal ratios from the spacing of the places to the width of the town.
void Town::measure_ranges() {
  constexpr unsigned kNeighbours = 24;
  constexpr std::size_t kFarSample = 256;
  Places map{.frame = Frame::kMetres};
  for (const Spot& spot : spots) {
    map.positions.push_back({spot.y, spot.x});
  }
  const PlaceFinder finder(map);
  std::vector<float> spacings;
  std::vector<float> spans;
  const std::size_t stride = 1 + spots.size() / kFarSample;
  const auto spacing_of = [](const std::vector<NearPlace>& near) {
    return std::max(1.0F,
                    static_cast<float>(near[std::min<std::size_t>(2, near.size() - 1)].distance_m));
  };
  for (std::size_t place = 0; place < spots.size(); place += stride) {
    spacings.push_back(spacing_of(finder.nearest(map.positions[place], 3)));
    spans.push_back(whole_distance(sites[place], sites[mix(place) % sites.size()]));
  }
  const float spacing = median(spacings);
  const float width = 1.5F * std::max(spacing, median(spans));
  for (std::size_t range = 1; range < kRanges; ++range) {
    const float length = spacing * std::pow(width / spacing, range / (kRanges - 1.0F));
    closeness_[range] = 1 / (length * length);
  }

  parallel_ranges(spots.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      Spot& spot = spots[place];
      const std::vector<NearPlace> near = finder.nearest(map.positions[place], kNeighbours);
      spot.closeness = 1 / (spacing_of(near) * spacing_of(near));
      ByRange totals = ByRange{} + 1e-20F;
      const auto add = [&](std::size_t other, float weight) {
        totals += (other == place ? 0 : weight) * pulls(spot, spots[other]);
      };
      for (const NearPlace& neighbour : near) {
        add(neighbour.place, 1);
      }
      for (std::size_t other = place % stride; other < spots.size(); other += stride) {
        if (whole_distance(sites[place], sites[other]) > near.back().distance_m + 1) {
          add(other, stride);
        }
      }
      spot.inverse_total = 1 / totals;
    }
  });
}

}  // namespace ashtrace::best
