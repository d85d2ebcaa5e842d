#include "ashtrace/wifi/detail/log.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::wifi {
namespace {

/// A stable radix sort by `key`, of which only the low `bits` vary.
template <typename Item, typename Key>
void sort_by(std::vector<Item>& items, int bits, const Key& key) {
  constexpr int kDigit = 11;
  for (int shift = 0; shift < bits; shift += kDigit) {
    items = gather_groups<Item>(1 << kDigit, [&](const auto& add) {
              for (const Item& item : items) {
                add(key(item) >> shift & ((1 << kDigit) - 1), item);
              }
            }).items;
  }
}

Groups<Arrivals> count_traffic(const Log& log) {
  auto ticks = gather_groups<std::uint32_t>(log.sensors, [&](const auto& add) {
    for (const Seen& seen : log.trails.items) {
      add(seen.sensor, seen.tick);
    }
  });
  Groups<Arrivals> traffic;
  for (std::size_t sensor = 0; sensor < log.sensors; ++sensor) {
    std::vector own(ticks[sensor].begin(), ticks[sensor].end());
    sort_by(own, std::bit_width(log.ticks()), std::identity());
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (i == 0 || own[i] != own[i - 1]) {
        traffic.items.emplace_back(own[i], 0);
      }
      ++traffic.items.back().count;
    }
    traffic.close_group();
  }
  return traffic;
}

/// Of a histogram of arrivals, the bin length with the least squared error (Shimazaki and
/// Shinomoto, 2007). A finer one must do clearly better, and not leave most bins empty: a sweep
/// costs time for each, and where sightings are so few their IDs settle the matter.
std::uint32_t best_bin_s(const Log& log) {
  std::uint32_t best = kHour;
  double best_fit = -HUGE_VAL;
  for (const std::uint32_t width : {3600, 900, 300, 120, 60, 30, 15, 10, 5}) {
    if (log.sensors * log.ticks() / width > 4 * log.trails.items.size()) {
      break;
    }
    double fit = 0;
    double variance = 0;
    for (std::size_t sensor = 0; sensor < log.sensors; ++sensor) {
      const auto own = log.traffic[sensor];
      for (std::size_t i = 0; i < own.size();) {
        double count = 0;
        for (const auto end = (own[i].tick / width + 1) * width;
             i < own.size() && own[i].tick < end; ++i) {
          count += own[i].count;
        }
        fit += count * (count - 2) / width;
        variance += 2 * count * (count - 1) / width / width;
      }
    }
    if (fit - 2 * std::sqrt(variance) > best_fit) {
      best = width;
      best_fit = fit;
    }
  }
  return best;
}

/// Rounded times give lags of only a few values, which no smooth travel time fits. So each is moved
/// to a moment within its step, at random; the mean lag stays. Returns the longest step.
std::uint32_t spread_rounded_times(std::vector<Sighting>& items, std::size_t sensors) {
  constexpr std::size_t kEnoughGaps = 12;
  // A sensor may report at its own beat; a longer step is a timetable, unless all sensors share it.
  constexpr std::uint32_t kLongestBeat = 30;
  struct Rhythm {
    std::optional<std::uint32_t> last;
    std::uint32_t step = 0;
    std::size_t gaps = 0;
    bool has_ties = false;
  };
  std::vector<Rhythm> rhythms(sensors);
  std::uint32_t shared_step = 0;
  for (const Sighting& item : items) {
    Rhythm& own = rhythms[item.sensor];
    if (own.step != 1 && own.last) {
      own.step = std::gcd(own.step, item.time - *own.last);
      own.gaps += item.time > *own.last ? 1 : 0;
      own.has_ties |= item.time == *own.last;
      shared_step = std::gcd(shared_step, item.time - items[0].time);
    }
    own.last = item.time;
  }
  std::uint32_t longest = 1;
  for (Rhythm& own : rhythms) {
    own.step = own.step > kLongestBeat ? shared_step : own.step;
    own.step = own.gaps >= kEnoughGaps && own.has_ties ? own.step : 1;
    longest = std::max(longest, own.step);
  }
  if (longest > 1) {
    SeededRandom random(0);
    for (Sighting& item : items) {
      item.time +=
          std::min<std::uint32_t>(random() % rhythms[item.sensor].step, UINT32_MAX - item.time);
    }
    sort_sightings(items);
  }
  return longest;
}

/// Lays out the axis, for sightings in order of time.
void list_hours(const std::vector<Sighting>& items, const Clock& clock, Log& log) {
  std::vector<Seconds>& starts = log.hour_starts;
  const Seconds shift = clock.period_at(items[0].time).offset;
  for (const Sighting& item : items) {
    if (starts.empty() || item.time >= starts.back() + kHour) {
      starts.push_back(floor_to(item.time + shift, kHour) - shift);
      const Seconds local = starts.back() + clock.period_at(item.time).offset;
      log.hour_of_day.push_back((local - floor_to(local, kDay)) / kHour);
    }
  }
}

Groups<Seen> group_by_id(const std::vector<Sighting>& items, const std::vector<Seconds>& hours) {
  Groups<Seen> groups;
  groups.items.reserve(items.size());
  std::size_t hour = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::uint32_t time = items[i].time;
    if (time < hours[hour] || time >= hours[hour] + kHour) {
      hour = std::ranges::upper_bound(hours, time) - hours.begin() - 1;
    }
    groups.items.emplace_back(time, hour * kHour + time - hours[hour], items[i].sensor);
    if (i + 1 == items.size() || items[i + 1].id != items[i].id) {
      groups.close_group();
    }
  }
  return groups;
}

void split_at_key_changes(Log& log) {
  const std::vector<std::size_t> ids = std::move(log.trails.starts);
  const std::vector<Seen>& items = log.trails.items;
  log.trails.starts = {0};
  for (std::size_t i = 1, id = 1; i <= items.size(); ++i) {
    if (i == ids[id] || items[i].time - items[i - 1].time > log.until_change(items[i - 1].time)) {
      log.trails.starts.push_back(i);
      id += i == ids[id] ? 1 : 0;
    }
  }
}

}  // namespace

double Log::unflipped() const {
  const double agree = std::pow(1 - 2 * scheme.flips * (1 - scheme.flips), scheme.bits);
  return std::sqrt((agree - 1 / ids()) / (1 - 1 / ids()));
}

std::vector<std::vector<double>> Log::lasting_shares(std::size_t lags) const {
  std::vector shares(sensors, std::vector<double>(lags));
  for (const Seen& seen : trails.items) {
    shares[seen.sensor][std::min<std::size_t>(until_change(seen.time), lags - 1)] += seen.weight;
  }
  for (std::vector<double>& own : shares) {
    std::partial_sum(own.rbegin(), own.rend(), own.rbegin());
    const double all = own[0];
    std::ranges::transform(own, own.begin(), [&](double sum) { return all > 0 ? sum / all : 1; });
  }
  return shares;
}

Log make_log(const Sightings& sightings, const std::vector<SensorId>& sensor_of,
             std::size_t sensors, const StationFlowOptions& options, Seconds longest_repeat) {
  std::vector<Sighting> items;
  items.reserve(sightings.items.size());
  std::uint64_t id_bits = 0;
  for (const Sighting& item : sightings.items) {
    if (sensor_of[item.sensor] < sensors) {
      items.push_back({item.time, sensor_of[item.sensor], item.id});
      id_bits |= item.id;
    }
  }
  if (items.empty()) {
    throw InputError("no sighting is at one of the layout's sensors; check their names");
  }
  sort_sightings(items);
  Log log{
      .sensors = sensors, .scheme = {options.bits, 0, options.flips}, .changes = options.changes};
  log.rounding_s = spread_rounded_times(items, sensors);
  list_hours(items, sightings.clock, log);
  sort_by(items, std::bit_width(id_bits), [](const Sighting& item) { return item.id; });
  log.trails = group_by_id(items, log.hour_starts);
  if (log.trails.size() > log.ids()) {
    throw InputError(formatted("the sightings have {} different IDs, more than --bits {} allows",
                               with_commas(log.trails.size()), options.bits));
  }
  // Every ID of a shorter length, many times each, is no coincidence.
  if (const std::size_t count = log.trails.size();
      std::has_single_bit(count) && count >= 16 && count < log.ids() && items.size() > 20 * count) {
    throw InputError(
        formatted("the sightings have just {} different IDs, so --bits must be {}, not {}",
                  with_commas(count), std::countr_zero(count), options.bits));
  }
  log.scheme.period =
      options.period ? *options.period : find_key_period(log.trails, sensors, log.ids());
  leave_out_fixed_devices(log);
  if (log.trails.items.empty()) {
    throw InputError("every ID stays in range of a sensor, so the sightings show no journey");
  }
  split_at_key_changes(log);
  log.traffic = count_traffic(log);
  log.bin_s = best_bin_s(log);
  weigh_repeats(log, longest_repeat);
  return log;
}

}  // namespace ashtrace::wifi
