#include "ashtrace/audit/period.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace ashtrace {

std::optional<DayRun> affordable_period(const Traces& traces, std::uint64_t tracks,
                                        std::uint64_t most_points, std::size_t fewest_days) {
  const Timeline& timeline = traces.timeline;
  const std::vector<SlotId> starts = timeline.day_starts();
  const std::size_t all_days = starts.size() - 1;
  const std::size_t days =
      std::max(fewest_days, all_days * most_points / (tracks * timeline.size()));
  if (days >= all_days) {
    return std::nullopt;
  }
  std::vector<std::uint64_t> before(timeline.size() + 1);
  for (const Point& point : traces.points.items) {
    ++before[point.slot + 1];
  }
  std::partial_sum(before.begin(), before.end(), before.begin());
  const auto points_from = [&](std::size_t day) {
    return before[starts[day + days]] - before[starts[day]];
  };
  std::size_t best = 0;
  for (std::size_t day = 1; day + days <= all_days; ++day) {
    best = points_from(day) > points_from(best) ? day : best;
  }
  const Slot& last = timeline.slots[starts[best + days] - 1];
  return DayRun{timeline.slots[starts[best]].start,
                timeline.length.slot_after(last, timeline.clock).start, days};
}

Records select_period(const Records& records, const std::optional<DayRun>& period) {
  const Seconds from = period ? period->from : 0;
  const Seconds to = period ? period->to : std::numeric_limits<Seconds>::max();
  const auto time = [](const Record& row) -> Seconds { return row.time; };
  Records selected{.places = records.places, .clock = records.clock};
  for (std::size_t person = 0; person < records.people.size(); ++person) {
    const auto all = records.rows[person];
    const std::span<const Record> rows(std::ranges::lower_bound(all, from, {}, time),
                                       std::ranges::lower_bound(all, to, {}, time));
    if (!rows.empty()) {
      selected.people.push_back(records.people[person]);
      selected.rows.add_group(rows);
    }
  }
  return selected;
}

}  // namespace ashtrace
