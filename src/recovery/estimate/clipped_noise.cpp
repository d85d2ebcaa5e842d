#include "ashtrace/recovery/estimate/clipped_noise.hpp"

#include <algorithm>
#include <cmath>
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

}  // namespace

std::optional<ClippedNoise> find_clipped_noise(const PublishedCounts& table) {
  constexpr double kFewestCounts = 20;
  if (table.absent_below || std::ranges::any_of(table.cells.items, [](const PublishedCell& cell) {
        return cell.kind != Kind::kShown || cell.value < 0;
      })) {
    return std::nullopt;
  }
  const QuietCells quiet = tally_quiet_cells(table);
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
