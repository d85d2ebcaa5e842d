#pragma once

#include <span>
#include <vector>

#include "ashtrace/model/published_counts.hpp"
#include "ashtrace/model/traces.hpp"

namespace ashtrace {

/// Judges from a release alone whether a known trace is counted in it. As in Guan et al. (2024),
/// the release stands in for the people that the adversary doesn't know: it shows how counts move
/// from slot to slot, and so whether they move more usually with the trace taken out or left in.
class ReleaseAttack {
 public:
  /// What the publisher says of the release.
  struct Precision {
    /// Counts are multiples of this.
    int step = 1;
    /// A count of 0 means that nobody was there.
    bool has_true_zeros = true;
  };

  /// Traces are to be given on `timeline`. The release must outlive the attack.
  ReleaseAttack(const PublishedCounts& release, const Timeline& timeline, Precision precision);

  /// The log of the odds that the trace is in, given as one point a slot, in order.
  double score(std::span<const Point> trace) const;

 private:
  std::span<const PublishedCell> cells_of(SlotId slot) const;
  /// Negative if hidden. `cells` has none before the place.
  int first_count(std::span<const PublishedCell> cells, PlaceId place) const;
  int count_at(SlotId slot, PlaceId place) const;
  void learn_changes(std::size_t slots);
  double log_chance(int before, int after) const;
  double evidence(SlotId slot, PlaceId place, int own_before, int own_after) const;

  const PublishedCounts* release_;
  std::vector<SlotId> slot_of_;
  Precision precision_;
  /// By the size of a count, and then by its change to the next slot.
  std::vector<std::vector<double>> log_chances_;
};

}  // namespace ashtrace
