#include "ashtrace/risk/link/histories.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/random.hpp"

namespace ashtrace::linking {
namespace {

/// A larger set says next to nothing, at a high cost.
constexpr std::size_t kLargestSet = 256;
constexpr std::size_t kSampledTimes = 1 << 16;

/// Reads the wall for runs of nearby instants.
class Wall {
 public:
  explicit Wall(const Clock& clock) : clock_(clock) {}

  std::uint32_t at(Seconds instant) {
    if (instant < period_.begin || instant >= period_.end) {
      period_ = clock_.period_at(instant);
    }
    return std::clamp<Seconds>(instant + period_.offset, 0, UINT32_MAX);
  }

 private:
  Clock clock_;
  Clock::Period period_{0, 0, 0};
};

Seconds step_of(const Records& records, const Clock& clock) {
  Wall wall(clock);
  std::uint32_t step = kDay;
  for (const Record& row : records.rows.items) {
    if (const std::uint32_t rest = wall.at(row.time) % step; rest != 0) {
      step = std::gcd(step, rest);
      if (step == 1) {
        break;
      }
    }
  }
  return step;
}

std::uint8_t amount_class(double amount) {
  if (std::isnan(amount)) {
    return 0;
  }
  return std::clamp(2 + 2 * std::log(1 + std::abs(amount)), 1.0, kAmountClasses - 1.0);
}

std::uint8_t amount_tag(double amount) {
  return std::isnan(amount) ? 0 : 1 + mix(std::bit_cast<std::uint64_t>(amount + 0.0)) % 255;
}

Histories to_stops(const Records& records, std::span<const PersonId> order,
                   const Groups<SiteId>& sites_of, const Clock& clock, std::uint32_t step) {
  return parallel_groups<Stop>(order.size(), [&](std::size_t index, std::vector<Stop>& stops) {
    Wall wall(clock);
    const PersonId person = order[index];
    for (auto i = records.rows.starts[person]; i < records.rows.starts[person + 1]; ++i) {
      const Record& row = records.rows.items[i];
      const auto sites = sites_of[row.place];
      const std::uint32_t time = wall.at(row.time) / step * step;
      const double amount = records.amounts.empty() ? std::nan("") : records.amounts[i];
      for (const SiteId site : sites.first(sites.size() > kLargestSet ? 0 : sites.size())) {
        stops.push_back({time, site, 1, static_cast<std::uint16_t>(sites.size()),
                         amount_class(amount), amount_tag(amount)});
      }
    }
    const auto key = [](const Stop& stop) { return std::uint64_t{stop.time} << 32 | stop.site; };
    if (!std::ranges::is_sorted(stops, {}, key)) {
      std::ranges::stable_sort(stops, {}, key);
    }
    stops.erase(std::ranges::unique(stops, {}, key).begin(), stops.end());
  });
}

/// Calls `visit(index)` for up to kSampledTimes of the stops.
template <typename Visit>
void sample_stops(const Histories& histories, const Visit& visit) {
  const std::size_t count = histories.items.size();
  SeededRandom random(count);
  for (std::size_t i = 0; i < std::min(count, kSampledTimes); ++i) {
    visit(count > kSampledTimes ? random.below(count) : i);
  }
}

std::vector<std::uint32_t> sampled_times(const Histories& histories) {
  std::vector<std::uint32_t> times;
  sample_stops(histories, [&](std::size_t i) { times.push_back(histories.items[i].time); });
  return times;
}

/// The sparser the data, the longer the times of day that have enough of it.
Seconds habit_slot(const Histories& histories) {
  std::vector<Seconds> gaps;
  sample_stops(histories, [&](std::size_t i) {
    if (i > 0 && histories.items[i].time > histories.items[i - 1].time) {
      gaps.push_back(histories.items[i].time - histories.items[i - 1].time);
    }
  });
  if (gaps.empty()) {
    return kDay;
  }
  std::ranges::nth_element(gaps, gaps.begin() + gaps.size() / 2);
  const Seconds gap = gaps[gaps.size() / 2];
  if (gap <= kHour) {
    return gap <= kHour / 2 ? kHour / 2 : kHour;
  }
  return 3 * kHour;
}

}  // namespace

BothHistories to_histories(const Records& released, std::span<const PersonId> released_order,
                           const Records& reference, std::span<const PersonId> reference_order,
                           const SiteMap& map) {
  // Instants written with different offsets must be read off one wall.
  const bool share_clock = released.clock.has_offsets() && reference.clock.has_offsets();
  const Clock& ours =
      share_clock && !released.clock.knows_local_time() ? reference.clock : released.clock;
  const Clock& theirs = share_clock ? ours : reference.clock;
  const Seconds step = std::max(step_of(released, ours), step_of(reference, theirs));
  BothHistories both{to_stops(released, released_order, map.of_released, ours, step),
                     to_stops(reference, reference_order, map.of_reference, theirs, step),
                     {.step = step}};
  both.timing.slot = std::max({step, habit_slot(both.released), habit_slot(both.reference)});
  return both;
}

Span span_of(std::span<const Stop> stops) {
  return stops.empty() ? Span{} : Span{stops.front().time, stops.back().time};
}

Span usual_span(const Histories& histories) {
  std::vector<std::uint32_t> times = sampled_times(histories);
  std::ranges::sort(times);
  return times.empty() ? Span{}
                       : Span{times[times.size() / 100], times.rbegin()[times.size() / 100]};
}

Seconds middle_cut(std::vector<std::uint32_t>& times, Seconds offset) {
  const auto middle = times.begin() + times.size() / 2;
  std::ranges::nth_element(times, middle);
  const auto before = [&](Seconds cut) {
    return static_cast<std::size_t>(std::ranges::count_if(times, [&](auto t) { return t < cut; }));
  };
  const Seconds median = *middle;
  const Seconds midnight = floor_to(median + offset + kDay / 2, kDay) - offset;
  if (const std::size_t early = before(midnight);
      4 * std::min(early, times.size() - early) >= times.size()) {
    return midnight;
  }
  return before(median) > 0 ? median : median + 1;
}

Rehearsal hold_out(const Histories& histories, Seconds window, std::size_t most_guests) {
  Rehearsal rehearsal;
  std::vector<std::uint32_t> times = sampled_times(histories);
  if (times.empty()) {
    return rehearsal;
  }
  const Span span = usual_span(histories);
  const Seconds origin = floor_to(span.first, kDay);
  const Seconds windows = window > 0 ? (span.last - origin) / window + 1 : 0;
  const Seconds cut = middle_cut(times);
  rehearsal.hosts.items.reserve(histories.items.size() * (windows > 2 ? 1 : 0.6));
  for (PersonId person = 0; person < histories.size(); ++person) {
    const auto stops = histories[person];
    Seconds from = cut;
    Seconds to = Seconds{UINT32_MAX} + 1;
    if (windows > 2 && !stops.empty()) {
      const Seconds time = stops[mix(person) % stops.size()].time;
      from = origin + floor_to(time - origin, window);
      to = from + window;
    }
    const auto at = [&](Seconds time) {
      return std::ranges::partition_point(stops, [&](const Stop& s) { return s.time < time; });
    };
    const std::span<const Stop> held(at(from), at(to));
    auto& kept = rehearsal.hosts.items;
    kept.insert(kept.end(), stops.begin(), at(from));
    kept.insert(kept.end(), at(to), stops.end());
    rehearsal.hosts.close_group();
    if (!held.empty() && held.size() < stops.size() && rehearsal.guests.size() < most_guests) {
      rehearsal.guests.add_group(held);
      rehearsal.host_of_guest.push_back(person);
    }
  }
  return rehearsal;
}

}  // namespace ashtrace::linking
