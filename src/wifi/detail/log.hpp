#pragma once

#include <cmath>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/wifi/flows.hpp"

namespace ashtrace::wifi {

inline constexpr std::size_t kHoursADay = 24;

struct Seen {
  std::uint32_t time;
  /// Seconds on an axis from which hours with no sighting are left out.
  std::uint32_t tick;
  SensorId sensor;
  /// How strongly the ID's last sighting at this sensor calls for a repeat now, on the scale of
  /// sightings a second of all IDs.
  float echo = 0;
  /// The share of its sensor's sightings that are no repeats.
  float weight = 1;
};

/// The sightings at one sensor in one second, whatever their IDs, and less the repeats.
struct Arrivals {
  std::uint32_t tick;
  float count;
};

/// The sightings, as every method wants them.
struct Log {
  /// Those of each ID in each key period, in order of time.
  Groups<Seen> trails;
  /// For each sensor, in order of time.
  Groups<Arrivals> traffic;
  std::size_t sensors = 0;
  IdScheme scheme;
  double changes = 0;
  /// For each hour of the axis, its first instant and the local hour of the day.
  std::vector<Seconds> hour_starts;
  std::vector<std::uint8_t> hour_of_day;
  /// The length of the bins that best show how arrivals vary; it divides an hour.
  std::uint32_t bin_s = kHour;

  /// By what factor repeats multiply the variance of a count of devices.
  double bunching = 1;

  /// To how many seconds the coarsest sensor's times were rounded.
  std::uint32_t rounding_s = 1;
  /// What was left out with the devices that stay in range: sightings, and IDs at a time.
  std::size_t fixed_sightings = 0;
  double ids_lost = 0;

  double ids() const { return std::ldexp(1.0, scheme.bits) - ids_lost; }
  std::uint32_t time_of(std::uint32_t tick) const {
    return hour_starts[tick / kHour] + tick % kHour;
  }
  std::size_t ticks() const { return hour_of_day.size() * kHour; }
  std::size_t hour_of(const Seen& seen) const { return hour_of_day[seen.tick / kHour]; }

  /// Whole seconds since the key changed, and the longest lag that ends before it changes again.
  std::uint32_t since_change(std::uint32_t time) const {
    return scheme.period == 0 ? UINT32_MAX : time % static_cast<std::uint32_t>(scheme.period);
  }
  std::uint32_t until_change(std::uint32_t time) const {
    return scheme.period == 0 ? UINT32_MAX : scheme.period - 1 - since_change(time);
  }

  /// Flips are treated as giving some sightings an unrelated ID. This is the share that keep
  /// theirs, set so that two sightings of a device agree as often as they really do.
  double unflipped() const;

  /// For each sensor and each lag under `lags`, the share of its sightings that are followed by so
  /// long under one key.
  std::vector<std::vector<double>> lasting_shares(std::size_t lags) const;
};

/// `sensor_of` numbers the sightings' sensors afresh; those from `sensors` up are left out. A
/// repeat is looked for up to `longest_repeat` seconds after a sighting.
Log make_log(const Sightings& sightings, const std::vector<SensorId>& sensor_of,
             std::size_t sensors, const StationFlowOptions& options, Seconds longest_repeat);

/// The key period at whose multiples IDs stop carrying over, or 0. `by_id` has one list for each
/// ID.
Seconds find_key_period(const Groups<Seen>& by_id, std::size_t sensors, double ids);

/// Leaves out an ID for each quarter of an hour in which it is at one sensor nearly every minute,
/// and far more often than others. One kiosk in range of two sensors would make more pairs of
/// sightings than all the passengers. `log.trails` has one list for each ID.
void leave_out_fixed_devices(Log& log);

/// Sets `echo` and `weight` if the same ID comes back to a sensor more than chance explains.
/// Merging all close sightings instead would lose the many devices that share an ID.
void weigh_repeats(Log& log, Seconds longest_repeat);

}  // namespace ashtrace::wifi
