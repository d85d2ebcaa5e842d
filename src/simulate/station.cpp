#include "ashtrace/simulate/station.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/simulate/city.hpp"
#include "ashtrace/wifi/ids.hpp"

namespace ashtrace {
namespace {

constexpr double kMostPassengers = 2e7;
constexpr double kHeadwayS = 180;
constexpr double kEmptyingS = 30;
constexpr double kRepeatGapS = 5;
/// How much a commuter's time varies from day to day.
constexpr double kPunctualityS = 300;

std::uint64_t draw_address(SeededRandom& random, bool is_made_up) {
  return (random() >> 16 & ~(std::uint64_t{3} << 40)) | static_cast<std::uint64_t>(is_made_up)
                                                            << 41;
}

std::size_t pick(const std::vector<double>& shares, double uniform) {
  std::size_t index = 0;
  while (index + 1 < shares.size() && (uniform -= shares[index]) >= 0) {
    ++index;
  }
  return index;
}

class Simulation {
 public:
  Simulation(const Layout& layout, const StationOptions& options)
      : layout_(layout), options_(options), random_(options.seed), open_s_(options.hours * kHour) {
    station_.sightings.sensors = layout.sensors;
    station_.passengers.resize(layout.routes.size());
    station_.devices = station_.passengers;
    for (const Route& route : layout.routes) {
      shares_.push_back(route.share);
      station_.seconds.emplace_back(route.legs());
    }
  }

  void run_day(int day) {
    drift_shares(shares_, day == 0 ? 0 : options_.drift, random_);
    opening_ = kCityStart + day * kDay + (options_.hours <= 19 ? 5 * kHour : 0);
    trains_.assign(layout_.sensors.size(), {});
    for (std::vector<double>& times : trains_) {
      for (double time = random_.uniform(0, kHeadwayS); time < open_s_;) {
        times.push_back(time);
        time += kHeadwayS * random_.uniform(0.5, 1.5);
      }
    }
    const auto commuters = static_cast<std::uint32_t>(options_.commuters * options_.rate * open_s_);
    for (std::uint32_t commuter = 1; commuter <= commuters; ++commuter) {
      SeededRandom habits(mix(options_.seed, commuter));
      const double time = habits.uniform(0, open_s_) + kPunctualityS * random_.normal();
      travel(std::min(std::abs(time), 2 * open_s_ - time), commuter, habits);
    }
    const double rate = options_.rate * (1 - options_.commuters);
    for (double time = random_.exponential() / rate; time < open_s_;) {
      travel(time, 0, random_);
      time += random_.exponential() / rate;
    }
  }

  Station finish() {
    std::ranges::sort(seen_);
    for (const auto& [sighting, journey] : seen_) {
      station_.sightings.items.push_back(sighting);
      station_.journey_of.push_back(journey);
    }
    for (std::size_t route = 0; route < shares_.size(); ++route) {
      for (double& seconds : station_.seconds[route]) {
        seconds /= std::max<std::uint64_t>(station_.devices[route], 1);
      }
    }
    return std::move(station_);
  }

 private:
  /// `habits` decides what is the same for a commuter every day.
  void travel(double time, std::uint32_t commuter, SeededRandom& habits) {
    const std::size_t index = pick(shares_, habits.uniform());
    const Route& route = layout_.routes[index];
    const std::vector<double>& trains = trains_[route.sensors[0]];
    if (habits.chance(options_.bursts) && !trains.empty()) {
      const auto next = std::ranges::lower_bound(trains, time);
      time = (next == trains.end() ? trains.back() : *next) + random_.uniform(0, kEmptyingS);
    }
    ++station_.passengers[index];
    if (habits.chance(route.no_device.value_or(options_.no_device))) {
      return;
    }
    ++station_.devices[index];
    std::uint64_t address = draw_address(habits, false);
    for (std::size_t stop = 0; stop <= route.legs(); ++stop) {
      if (stop > 0) {
        const double seconds = leg_seconds(route, stop - 1);
        station_.seconds[index][stop - 1] += seconds;
        time += seconds;
        address = random_.chance(options_.changes) ? draw_address(random_, true) : address;
      }
      if (!random_.chance(options_.missed)) {
        sight(time, route.sensors[stop], address);
      }
    }
    station_.journeys.emplace_back(index, commuter);
  }

  double leg_seconds(const Route& route, std::size_t leg) {
    const double mean = route.seconds[leg] * (1 + options_.slower);
    const double spread = route.relative_spread(leg);
    if (!options_.skewed) {
      return std::max(1.0, mean * (1 + spread * random_.normal()));
    }
    const double variance = std::log1p(spread * spread);
    return mean * std::exp(std::sqrt(variance) * random_.normal() - variance / 2);
  }

  void sight(double time, SensorId sensor, std::uint64_t address) {
    do {
      seen_.emplace_back(Sighting(opening_ + static_cast<Seconds>(time), sensor, address),
                         station_.journeys.size());
      time += kRepeatGapS * random_.exponential();
    } while (random_.chance(options_.repeats / (1 + options_.repeats)));
  }

  const Layout& layout_;
  const StationOptions& options_;
  SeededRandom random_;
  double open_s_;
  Seconds opening_ = 0;
  std::vector<double> shares_;
  std::vector<std::vector<double>> trains_;
  std::vector<std::pair<Sighting, std::uint32_t>> seen_;
  Station station_;
};

}  // namespace

void StationOptions::check() const {
  check_range("--rate", rate, 1e-4, 1000);
  check_range("--hours", hours, 0.1, 24);
  check_range("--days", days, 1, 3660);
  check_range("--bursts", bursts, 0, 1);
  check_range("--slower", slower, -0.9, 10);
  check_range("--missed", missed, 0, 0.9);
  check_range("--repeats", repeats, 0, 50);
  check_range("--changes", changes, 0, 0.9);
  check_range("--commuters", commuters, 0, 0.99);
  check_range("--no-device", no_device, 0, 0.99);
  check_range("--drift", drift, 0, 1);
  check_range("the number of passengers, times 1 + --repeats,",
              rate * hours * kHour * days * (1 + repeats), 0, kMostPassengers);
}

Station simulate_station(const Layout& layout, const StationOptions& options) {
  options.check();
  layout.check();
  Simulation simulation(layout, options);
  for (int day = 0; day < options.days; ++day) {
    simulation.run_day(day);
  }
  return simulation.finish();
}

void drift_shares(std::vector<double>& shares, double drift, SeededRandom& random) {
  for (double& share : shares) {
    share *= std::exp(drift * random.normal());
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::ranges::transform(shares, shares.begin(), [&](double share) { return share / total; });
}

Sightings with_short_ids(Sightings sightings, const IdScheme& scheme, std::uint64_t seed) {
  RandomSource random = RandomSource::seeded(seed);
  const IdMaker maker(scheme, random);
  // The hash takes in the period, so one key is as good as a chain.
  const KeyChain::HashKey key = KeyChain(draw_secret(random), 0).hash_key();
  for (Sighting& sighting : sightings.items) {
    sighting.id = maker.id_of(sighting, key);
  }
  return sightings;
}

}  // namespace ashtrace
