#pragma once

#include <string>
#include <vector>

#include "ashtrace/audit/subject.hpp"
#include "ashtrace/risk/trip_groups.hpp"

namespace ashtrace {

struct GroupsAt {
  std::string resolution;
  GroupSizes sizes;
};

/// How many trips are in groups of fewer than k, at each resolution.
struct TripAudit {
  int k = 0;
  bool has_riders = false;
  GroupsAt own;
  GroupsAt audited;
  /// The exact grid stands for places as they are.
  std::vector<Grid> grids;
  std::vector<SlotLength> slots;
  /// For each grid, and then each slot.
  std::vector<std::vector<GroupSizes>> sweep;

  double share_under_k(const GroupSizes& sizes) const;
};

/// `own` are the trips at their own resolution, and `audited` at the audit's places.
TripAudit audit_trips(const Trips& own, const Trips& audited, const AuditSettings& settings);

}  // namespace ashtrace
