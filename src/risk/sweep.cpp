#include "ashtrace/risk/sweep.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <limits>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/risk/detail/sampling.hpp"

namespace ashtrace {
namespace {

struct Observation {
  double coarseness;
  double unicity;
};

/// The cells whose size is known. Where no grid is laid, the slot length alone sets it.
std::vector<Observation> observe(const Sweep& sweep, std::size_t index) {
  const auto width = [](const std::optional<Grid>& grid) { return grid ? grid->width_m() : 0; };
  const bool has_widths = std::ranges::any_of(sweep.axes.grids, width);
  std::vector<Observation> seen;
  double finest = std::numeric_limits<double>::infinity();
  for (const SweepCell& cell : sweep.cells) {
    const double area = has_widths ? std::pow(width(cell.grid), 2) : 1;
    if (area > 0 && !cell.slot.is_none() && cell.unicity[index].people > 0) {
      seen.push_back({area * cell.slot.seconds(), cell.unicity[index].share.estimate});
      finest = std::min(finest, seen.back().coarseness);
    }
  }
  for (Observation& one : seen) {
    one.coarseness /= finest;
  }
  return seen;
}

ScalingLaw fit_law(int points, const std::vector<Observation>& seen) {
  // For a given beta, the best alpha is a mean.
  const auto alpha_for = [&](double beta) {
    double sum = 0;
    for (const Observation& one : seen) {
      sum += one.unicity + std::pow(one.coarseness, beta);
    }
    return sum / seen.size();
  };
  const auto squared_error = [&](double beta) {
    const double alpha = alpha_for(beta);
    double sum = 0;
    for (const Observation& one : seen) {
      sum += std::pow(alpha - std::pow(one.coarseness, beta) - one.unicity, 2);
    }
    return sum;
  };
  const auto [beta, error] = boost::math::tools::brent_find_minima(squared_error, 0.0, 1.0, 24);
  const double variation = squared_error(0);
  if (error >= variation || variation < 1e-20) {
    return {points, alpha_for(0), 0, 0};
  }
  return {points, alpha_for(beta), beta, 1 - error / variation};
}

void fit_laws(const UnicityOptions& options, Sweep& sweep) {
  const std::vector<int> points = detail::sorted_points(options);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (const auto seen = observe(sweep, i); seen.size() >= 3) {
      sweep.laws.push_back(fit_law(points[i], seen));
    }
  }
}

std::vector<Unicity> sample_cell(const Panel& panel, const UnicityOptions& options) {
  std::vector<Unicity> results = count_people(panel.census(), options);
  sample_unicity(panel, options, ShortTraces::kOnlyCounted, results);
  return results;
}

/// All rows take part in a sweep, so whatever is in no zone is one more place.
PlaceMap cells_of(const Grid& grid, const Places& places) {
  PlaceMap map = lay_grid(grid, places);
  if (grid.zones() != nullptr) {
    std::ranges::replace(map.place_of, kUnseen, static_cast<PlaceId>(map.places.size()));
    map.places.names.emplace_back();
    map.places.positions.emplace_back();
  }
  return map;
}

/// Whether no slot of the timeline is split by the other length, so that rows thinned for one
/// still serve the other.
bool fit_within(const Timeline& timeline, const SlotLength& other) {
  return !timeline.length.is_none() && std::ranges::all_of(timeline.slots, [&](const Slot& slot) {
    const Seconds last = timeline.length.slot_after(slot, timeline.clock).start - 1;
    return other.slot_at(last, timeline.clock).start <= slot.start;
  });
}

}  // namespace

SweepAxes SweepAxes::default_for(const Places& places) {
  SweepAxes axes;
  if (!places.are_all_located()) {
    axes.grids = {std::nullopt};
    for (const char* slot : {"1h", "6h", "1d", "1w", "1mo"}) {
      axes.slots.push_back(SlotLength::parse(slot));
    }
    return axes;
  }
  for (const double side_m : {250, 500, 1000, 2000, 4000}) {
    axes.grids.emplace_back(Grid::square(side_m));
  }
  for (const Seconds hours : {1, 3, 6, 12, 24}) {
    axes.slots.push_back(SlotLength::of_seconds(hours * kHour));
  }
  return axes;
}

void check_sweep(const UnicityOptions& options) {
  options.check();
  if (options.knowledge.within.is_set()) {
    throw UsageError("--sweep varies cells and slots, which --within does without; give only one");
  }
}

Sweep sweep_unicity(const Records& records, const SweepAxes& axes, const UnicityOptions& options) {
  check_sweep(options);
  const detail::RowDetails details(records, options.knowledge.amount_resolution);
  const detail::Lottery lottery(records, options.seed);
  std::vector<PlaceMap> maps(axes.grids.size());
  parallel_tasks(maps.size(), [&](std::size_t g) {
    maps[g] = axes.grids[g] ? cells_of(*axes.grids[g], records.places) : PlaceMap();
  });

  Sweep sweep{.axes = axes, .cells = std::vector<SweepCell>(maps.size() * axes.slots.size())};
  Progress progress("Sweeping resolutions", sweep.cells.size());
  std::optional<detail::ThinnedRows> thinned;
  for (std::size_t s = 0; s < axes.slots.size(); ++s) {
    const SlotIndex slots(thinned ? thinned->records : records, axes.slots[s]);
    thinned = thinned ? detail::ThinnedRows(thinned->records, thinned->details, slots)
                      : detail::ThinnedRows(records, details.of_row, slots);
    parallel_tasks(maps.size(), [&](std::size_t g) {
      const detail::PointView view({thinned->records.rows, thinned->details, details.keys}, &slots,
                                   axes.grids[g] ? maps[g].places : records.places,
                                   maps[g].place_of, {});
      sweep.cells[g * axes.slots.size() + s] = {
          axes.grids[g], axes.slots[s],
          sample_cell(detail::ViewPanel(view, lottery, options), options)};
      progress.advance();
    });
    if (s + 1 < axes.slots.size() && !fit_within(slots.timeline(), axes.slots[s + 1])) {
      thinned.reset();
    }
  }
  fit_laws(options, sweep);
  return sweep;
}

Sweep sweep_unicity(const Places& places, const SweepAxes& axes, const UnicityOptions& options,
                    const PanelAt& panel_at) {
  check_sweep(options);
  Sweep sweep{.axes = axes};
  for (const std::optional<Grid>& grid : axes.grids) {
    const auto cells = grid ? std::optional(cells_of(*grid, places)) : std::nullopt;
    for (const SlotLength slot : axes.slots) {
      sweep.cells.push_back({grid, slot, sample_cell(*panel_at(cells, slot), options)});
    }
  }
  fit_laws(options, sweep);
  return sweep;
}

}  // namespace ashtrace
