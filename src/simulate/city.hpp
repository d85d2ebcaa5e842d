#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ashtrace/model/records.hpp"

namespace ashtrace {

struct CityOptions {
  std::uint64_t people = 1000;
  std::uint64_t places = 300;
  int days = 7;
  /// The time between a person's rows. It must divide a day.
  std::string slot = "30min";
  /// The share of rows that are missing, in runs, and more for some people than for others.
  double missed = 0;
  /// One-off gatherings, each of 100 to 1,000 people (at most a fifth of all) for three hours.
  int crowds = 0;
  std::uint64_t seed = 0;
};

/// `people` were drawn to `place` for [start, end), beside whoever would have been there anyway.
struct Crowd {
  PlaceId place;
  Seconds start;
  Seconds end;
  std::size_t people;
};

struct City {
  /// The places are the towers' positions in degrees, including any tower that nobody visits.
  Records records;
  std::vector<Crowd> crowds;
};

/// Monday 2024-04-01 00:00, local time: the time of every city's first rows.
inline constexpr Seconds kCityStart = 1711929600;

/// With none missed, each person has one row at the start of each slot. Takes 8 bytes a row. Throws
/// UsageError.
City simulate_city(const CityOptions& options);

}  // namespace ashtrace
