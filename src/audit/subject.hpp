#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/geo/grid.hpp"
#include "ashtrace/model/counts.hpp"
#include "ashtrace/model/traces.hpp"

namespace ashtrace {

struct AuditSettings {
  /// The grid that was laid; unset where named places stayed as they are.
  std::optional<Grid> grid;
  SlotLength slot;
  Gaps gaps = Gaps::kKeep;
  std::vector<int> points{1, 2, 3, 4};
  /// The number of people of whom the data is a random sample.
  std::optional<std::uint64_t> population;
  /// For trips: a group of fewer is small.
  int k = 5;
  /// Whether each of the people is really a trip.
  bool are_people_trips = false;
  std::uint64_t seed = 0;
};

/// The data under audit, at its own resolution and at the audit's.
class Subject {
 public:
  /// `coarser` has the audit's places, unless those are the data's own.
  Subject(Records own, std::optional<Records> coarser, AuditSettings settings);

  const AuditSettings& settings() const { return settings_; }

  const Records& own() const { return own_; }
  /// The longest slot that tells the data's times apart, but at least a minute.
  SlotLength own_slot() const { return own_slot_; }
  std::string own_resolution() const;

  const Records& records() const { return coarser_ ? *coarser_ : own_; }
  const Traces& traces() const { return traces_; }
  std::string resolution() const;
  /// The most people counted in one slot.
  std::uint64_t largest_total() const { return largest_total_; }

 private:
  AuditSettings settings_;
  Records own_;
  SlotLength own_slot_;
  std::optional<Records> coarser_;
  Traces traces_;
  std::uint64_t largest_total_;
};

/// As Subject::own_slot.
SlotLength finest_slot(const Records& records);

/// "500 m cells and 30-minute slots". `laid` tells zones from other named places.
std::string resolution_text(const Places& places, SlotLength slot,
                            const std::optional<Grid>& laid = {});

/// A part of the audit, or why it couldn't be done.
template <typename Result>
struct Part {
  std::optional<Result> result;
  std::string why_not;
};

}  // namespace ashtrace
