#include "ashtrace/audit/subject.hpp"

#include <numeric>

#include "ashtrace/base/text.hpp"
#include "ashtrace/report/wording.hpp"

namespace ashtrace {
namespace {

std::string places_text(const Places& places) {
  if (places.names.empty()) {
    return "exact coordinates";
  }
  const std::optional<Grid> grid = Grid::behind(places);
  if (!grid || grid->is_exact()) {
    return "named places";
  }
  const std::string width = distance_text(grid->width_m());
  return grid->kind() == Grid::Kind::kH3 ? formatted("{} cells ({})", width, grid->name())
                                         : width + " cells";
}

std::string slots_text(SlotLength slot) {
  const Seconds seconds = slot.seconds();
  if (slot.is_none()) {
    return "no times";
  }
  if (seconds % kDay == 0) {
    return formatted("{}-day slots", seconds / kDay);
  }
  return seconds % kHour == 0 ? formatted("{}-hour slots", seconds / kHour)
                              : formatted("{}-minute slots", seconds / kMinute);
}

}  // namespace

SlotLength finest_slot(const Records& records) {
  const Seconds origin = records.rows.items.front().time;
  Seconds step = kDay;
  for (const Record& row : records.rows.items) {
    if ((row.time - origin) % step != 0) {
      step = std::gcd(step, row.time - origin);
      if (step % kMinute != 0) {
        return SlotLength::of_seconds(kMinute);
      }
    }
  }
  return SlotLength::of_seconds(step);
}

Subject::Subject(Records own, std::optional<Records> coarser, AuditSettings settings)
    : settings_(std::move(settings)),
      own_(std::move(own)),
      own_slot_(finest_slot(own_)),
      coarser_(std::move(coarser)),
      traces_(to_traces(records(), settings_.slot)),
      // Held counts end with everybody, and may be far larger than the traces.
      largest_total_(settings_.gaps == Gaps::kHold
                         ? traces_.people.size()
                         : aggregate(traces_, Gaps::kKeep).largest_total()) {}

std::string Subject::own_resolution() const { return resolution_text(own_.places, own_slot_); }

std::string Subject::resolution() const {
  return resolution_text(traces_.places, settings_.slot, settings_.grid);
}

std::string resolution_text(const Places& places, SlotLength slot,
                            const std::optional<Grid>& laid) {
  const bool are_zones = laid && laid->zones() != nullptr;
  return formatted("{} and {}", are_zones ? "your zones" : places_text(places), slots_text(slot));
}

}  // namespace ashtrace
