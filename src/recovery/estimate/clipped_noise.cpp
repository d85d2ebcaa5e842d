#include "ashtrace/recovery/estimate/clipped_noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

namespace ashtrace::estimate {
namespace {

using Kind = PublishedCell::Kind;

/// A cell that follows this many zeros at its place is taken to be empty.
constexpr SlotId kQuietRun = 4;

/// What the cells that are taken to be empty show.
struct QuietCells {
  double cells = 0;
  double positive = 0;
  /// Positive, as is the next of their place.
  double lasting = 0;
  double sum = 0;
  double squares = 0;
};

QuietCells tally_quiet_cells(const PublishedCounts& table) {
  struct Run {
    SlotId zeros_from = 0;
    bool follows_quiet_cell = false;
  };
  QuietCells quiet;
  std::vector<Run> runs(table.places.size());
  const auto slots = static_cast<SlotId>(table.cells.size());
  for (SlotId slot = 0; slot < slots; ++slot) {
    for (const auto& [place, kind, value] : table.cells[slot]) {
      if (value == 0) {
        continue;
      }
      const SlotId zeros = slot - runs[place].zeros_from;
      quiet.lasting += zeros == 0 && runs[place].follows_quiet_cell ? 1 : 0;
      if (zeros >= kQuietRun) {
        quiet.cells += zeros - kQuietRun + 1;
        ++quiet.positive;
        quiet.sum += value;
        quiet.squares += value * value;
      }
      runs[place] = {slot + 1, zeros >= kQuietRun};
    }
  }
  for (const Run& run : runs) {
    quiet.cells += std::max(slots - run.zeros_from, kQuietRun) - kQuietRun;
  }
  return quiet;
}

/// Judged from one slot to the next, so that a slow drift adds little.
double variance_of_totals(const PublishedCounts& table) {
  double squares = 0;
  double last = 0;
  for (SlotId slot = 0; slot < table.cells.size(); ++slot) {
    double total = 0;
    for (const PublishedCell& cell : table.cells[slot]) {
      total += cell.value;
    }
    squares += slot > 0 ? (total - last) * (total - last) : 0;
    last = total;
  }
  return squares / 2 / static_cast<double>(table.cells.size() - 1);
}

std::optional<ClippedNoise> by_empty_places(const PublishedCounts& table, const QuietCells& quiet) {
  constexpr double kFewestCounts = 20;
  if (quiet.positive < kFewestCounts) {
    return std::nullopt;
  }
  const double share = quiet.positive / quiet.cells;
  // Noise alone, once rounded, makes a little under half of the cells positive. Any more hold
  // people.
  const double by_noise = std::min(share, 0.45);
  const double variance = 2 * by_noise * quiet.squares / quiet.positive;
  const double of_totals =
      variance_of_totals(table) / (variance * static_cast<double>(table.places.size()));
  // About 1 where people turn up one by one, as in a Poisson distribution.
  const double bunching = quiet.sum / quiet.cells / -std::log1p(-share);
  if (share < 0.2 || share > 0.75 || bunching < 1.15 + 2 / std::sqrt(quiet.positive) ||
      quiet.lasting > (share + 0.25) * quiet.positive || of_totals < 0.1 || of_totals > 2) {
    return std::nullopt;
  }
  return ClippedNoise{std::sqrt(variance), quiet.sum / quiet.positive * by_noise / (1 - by_noise)};
}

/// For each slot but the first and last, the variance of noise that would make the places' counts
/// stray as far as they do from the mean of their neighbours. A place's weight is 0 or 1.
std::vector<double> roughness(const PublishedCounts& table, const std::vector<double>& weights) {
  const double places = std::reduce(weights.begin(), weights.end());
  std::vector<double> variances;
  std::vector<double> strays(weights.size());
  for (SlotId slot = 1; slot + 1 < table.cells.size(); ++slot) {
    for (const SlotId near : {slot - 1, slot, slot + 1}) {
      for (const PublishedCell& cell : table.cells[near]) {
        strays[cell.place] += weights[cell.place] * cell.value * (near == slot ? 1 : -0.5);
      }
    }
    variances.push_back(std::inner_product(strays.begin(), strays.end(), strays.begin(), 0.0) /
                        (1.5 * places));
    std::ranges::fill(strays, 0);
  }
  return variances;
}

double quantile(std::vector<double> values, double share) {
  const auto at = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

/// People make a place's counts vary in step with their size, and hardly at all while they rest.
/// Noise is as large at small places as at large ones, in every slot, and shows in the totals.
std::optional<ClippedNoise> by_occupied_places(const PublishedCounts& table,
                                               const QuietCells& quiet) {
  constexpr std::size_t kFewestPlaces = 16;
  constexpr std::size_t kFewestSlots = 12;
  const std::size_t slots = table.cells.size();
  std::vector<double> sums(table.places.size());
  std::vector<std::size_t> occupied(table.places.size());
  for (const PublishedCell& cell : table.cells.items) {
    sums[cell.place] += cell.value;
    occupied[cell.place] += cell.value > 0 ? 1 : 0;
  }
  std::vector<PlaceId> full;
  for (PlaceId place = 0; place < sums.size(); ++place) {
    if (10 * occupied[place] >= 8 * slots) {
      full.push_back(place);
    }
  }
  if (slots < kFewestSlots || full.size() < std::max(kFewestPlaces, sums.size() / 3)) {
    return std::nullopt;
  }
  std::ranges::stable_sort(full, {}, [&](PlaceId place) { return sums[place]; });
  const auto measure = [&](std::span<const PlaceId> places) {
    std::vector<double> weights(sums.size());
    double size = 0;
    for (const PlaceId place : places) {
      weights[place] = 1;
      size += sums[place];
    }
    // The calmer slots have little but noise. So few places' mean is under theirs by about this.
    const double low_by = std::exp(-1.3 / std::sqrt(places.size()));
    return std::pair(size, quantile(roughness(table, weights), 0.25) / low_by);
  };
  const auto [small, at_small] = measure(std::span(full).first(full.size() / 2));
  const auto [large, at_large] = measure(std::span(full).last(full.size() / 2));
  const double variance = std::sqrt(at_small * at_large);
  const double of_totals =
      variance_of_totals(table) / (variance * static_cast<double>(full.size()));
  if (variance < 0.5 || large < 2 * small || at_large > at_small * std::sqrt(large / small) ||
      of_totals < 0.4 || of_totals > 2.5) {
    return std::nullopt;
  }
  // People's moves add to the roughness, but cancel in the totals.
  const double deviation = std::sqrt(variance * std::min(of_totals, 1.0));
  // Cells that stay empty were given no noise. Laplace noise that is rounded to 0 or less is this
  // far under zero.
  const double scale = deviation / std::numbers::sqrt2;
  return ClippedNoise{deviation, 5 * quiet.positive < quiet.cells ? 0 : 1 / std::expm1(1 / scale)};
}

}  // namespace

std::optional<ClippedNoise> find_clipped_noise(const PublishedCounts& table, bool is_rounded) {
  if (table.absent_below || std::ranges::any_of(table.cells.items, [](const PublishedCell& cell) {
        return cell.kind != Kind::kShown || cell.value < 0;
      })) {
    return std::nullopt;
  }
  const QuietCells quiet = tally_quiet_cells(table);
  const auto noise = by_empty_places(table, quiet);
  return noise || is_rounded ? noise : by_occupied_places(table, quiet);
}

PublishedCounts unclipped(const PublishedCounts& table, const ClippedNoise& noise) {
  PublishedCounts full{table.places, table.timeline, {}};
  std::vector<PublishedCell>& cells = full.cells.items;
  for (SlotId slot = 0; slot < table.cells.size(); ++slot) {
    const std::size_t first = cells.size();
    for (PlaceId place = 0; place < table.places.size(); ++place) {
      cells.push_back({place, Kind::kShown, -noise.shortfall});
    }
    for (const PublishedCell& cell : table.cells[slot]) {
      if (cell.value > 0) {
        cells[first + cell.place] = cell;
      }
    }
    full.cells.close_group();
  }
  return full;
}

}  // namespace ashtrace::estimate
