#include "ashtrace/audit/trip_audit.hpp"

namespace ashtrace {

double TripAudit::share_under_k(const GroupSizes& sizes) const {
  return static_cast<double>(sizes.trips_under(k)) / static_cast<double>(sizes.trips);
}

TripAudit audit_trips(const Trips& own, const Trips& audited, const AuditSettings& settings) {
  TripAudit audit{.k = settings.k,
                  .has_riders = own.has_riders,
                  .own = {"places and times as they are written", group_sizes(own)},
                  .audited = {resolution_text(audited.places, settings.slot, settings.grid),
                              group_sizes(audited, {settings.slot})},
                  .grids = {Grid()}};
  if (own.places.frame != Frame::kNone) {
    for (const double side_m : {250, 1000, 4000}) {
      audit.grids.push_back(Grid::square(side_m));
    }
  }
  for (const Seconds length : {15 * kMinute, kHour, 3 * kHour, kDay}) {
    audit.slots.push_back(SlotLength::of_seconds(length));
  }
  for (const Grid& grid : audit.grids) {
    std::vector<GroupSizes>& row = audit.sweep.emplace_back();
    for (const SlotLength& slot : audit.slots) {
      row.push_back(group_sizes(own, {slot, grid}));
    }
  }
  return audit;
}

}  // namespace ashtrace
