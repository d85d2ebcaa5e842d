#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/base/secret.hpp"
#include "ashtrace/geo/grid.hpp"
#include "ashtrace/model/records.hpp"
#include "ashtrace/model/timeline.hpp"

namespace ashtrace {

/// The steps of a defence, in the order in which they are taken; each is the option of
/// `protect traces` of its name. None is a guarantee for a whole trace.
struct TraceDefence {
  /// Planar Laplace noise: the mean distance by which a point moves, in metres. It lands in a cell
  /// of `grid` or, with none, at the nearest named place.
  std::optional<double> noise_m;
  /// Coarser cells. Without it, places stay as they are.
  std::optional<Grid> grid;
  /// Times become the starts of these slots.
  SlotLength slot;
  /// Randomised response over the places: the epsilon of one point.
  std::optional<double> response;
  /// The chance that a person who shares a point with others joins in swapping tails there.
  std::optional<double> swap;
  /// Gives groups of at least this many people one and the same trace.
  std::optional<int> merge;
  /// Drops the points that fewer people than this share.
  std::optional<int> hide_below;
  /// Gives each person a new pseudonym in each such period.
  std::optional<SlotLength> rotate;
  /// For pseudonyms that agree across releases. Without it, one is drawn and forgotten.
  std::optional<Secret> key;

  /// Throws UsageError.
  void check() const;

  /// The arguments of `protect traces` that ask for this, such as "--slot 1h --noise 500m".
  std::string arguments() const;
};

/// What a defence cost. Each original point is set against the nearest point that stands for its
/// person in its slot.
struct TraceUtility {
  /// The headline, from 0 to 1: a point loses its error as a share of 2 km, and everything if it is
  /// hidden or, where places have no position, changed (the measure of the PWS Cup 2019).
  double loss = 0;
  /// The share of points whose person has no point in their slot.
  double hidden = 0;
  /// Of the other points. Empty where places have no position.
  std::optional<double> mean_error_m;
  /// From a row's time to the start of its slot.
  double mean_time_error_seconds = 0;
  /// Of people by place and slot, at the release's resolution: the sum of the absolute errors over
  /// the sum of the true counts.
  double count_error = 0;
  /// The share of steps, from a point to its person's next, that one pseudonym still shows.
  double steps_kept = 1;
};

struct DefendedTraces {
  /// One row for each distinct point. Its people are the pseudonyms; it has no amounts or other
  /// columns, and only the places that it uses. It has no rows if all were hidden.
  Records release;
  /// For scoring only, never to be written: the ID of the person behind each pseudonym (after
  /// swapping, behind most of its points).
  std::vector<std::string> true_ids;
  TraceUtility utility;
};

/// Throws UsageError for a step that the data can't take, such as noise on places with no position.
DefendedTraces defend_traces(const Records& records, const TraceDefence& defence,
                             RandomSource& random);

}  // namespace ashtrace
