#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/geo/grid.hpp"
#include "ashtrace/risk/panel.hpp"

namespace ashtrace {

/// The resolutions to try: every grid with every slot length.
struct SweepAxes {
  /// An empty entry stands for the records' places as they are.
  std::vector<std::optional<Grid>> grids;
  std::vector<SlotLength> slots;

  /// Five by five, finest first; or five slot lengths alone, unless every place is located.
  static SweepAxes default_for(const Places& places);
};

/// The grid's name, or "places" for the records' places as they are.
inline std::string grid_name(const std::optional<Grid>& grid) {
  return grid ? grid->name() : "places";
}

struct SweepCell {
  std::optional<Grid> grid;
  SlotLength slot;
  /// Always sampled. People with too few points are counted, but `fewer_singled_out` is not found.
  std::vector<Unicity> unicity;
};

/// unicity = alpha - (v * h)^beta (de Montjoye et al., 2013), by least squares. v is a cell's area
/// and h a slot's length, each as a multiple of the sweep's smallest.
struct ScalingLaw {
  int points = 0;
  double alpha = 0;
  double beta = 0;
  /// The share of the variance that the law explains.
  double r_squared = 0;
};

struct Sweep {
  SweepAxes axes;
  /// Grid g with slot length s is at g * axes.slots.size() + s.
  std::vector<SweepCell> cells;
  /// For each number of points that has at least three resolutions to fit.
  std::vector<ScalingLaw> laws;
};

/// Throws UsageError unless a sweep can go with these options.
void check_sweep(const UnicityOptions& options);

/// Unicity at each resolution. The grids are laid over the records' places, so read those at their
/// own resolution. The slot length and the method in `options` are not used.
Sweep sweep_unicity(const Records& records, const SweepAxes& axes, const UnicityOptions& options);

/// Gives the people at one resolution. With no `cells`, their places stay as they are.
using PanelAt =
    std::function<std::unique_ptr<Panel>(const std::optional<PlaceMap>& cells, SlotLength slot)>;

/// The same for people at `places` who are not on this machine.
Sweep sweep_unicity(const Places& places, const SweepAxes& axes, const UnicityOptions& options,
                    const PanelAt& panel_at);

}  // namespace ashtrace
