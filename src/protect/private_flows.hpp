#pragma once

#include <optional>

#include "ashtrace/model/moves.hpp"
#include "ashtrace/protect/flows/timing.hpp"

namespace ashtrace {

/// Throws UsageError if the table would have more than kMostPrivateCells.
void check_flows_size(std::size_t places, std::size_t slots);

/// Flows for every origin, destination and slot. A pair is `origin * places.size() + destination`.
struct PrivateFlows {
  Places places;
  Timeline timeline;
  Levels levels;
  /// With a row for each pair.
  MeasuredTable pairs;
  /// With a row of departures for each place, and then one of arrivals. None for a single slot.
  std::optional<MeasuredTable> ends;
  EstimatedFlows estimate;

  std::size_t cell_of(const Move& move) const {
    return (move.origin * places.size() + move.destination) * timeline.size() + move.slot;
  }
};

/// Spends the meter's whole budget, for each of `moves.people`. The guarantee holds only if the
/// places and `timeline` were fixed without looking at the data. Throws as check_flows_size does.
PrivateFlows private_flows(const Moves& moves, const Timeline& timeline, Meter& meter);

}  // namespace ashtrace
