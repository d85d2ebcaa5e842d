#include "ashtrace/wifi/linking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/wifi/detail/shapes.hpp"
#include "ashtrace/wifi/detail/travel.hpp"

namespace ashtrace {
namespace {

using namespace wifi;

/// Of more candidates for a hop than this, an even sample stands for all.
constexpr std::size_t kMostCandidates = 32;
constexpr int kRounds = 8;
/// So that every sighting has some explanation.
constexpr double kLeastMissed = 0.003;
/// Arrivals are judged from those within so many seconds.
constexpr std::uint32_t kCrowdS = 7;

/// The sightings by sensor, ID and time.
class SightingIndex {
 public:
  using Entry = std::pair<std::uint64_t, std::uint32_t>;

  /// Only the bits of `id_mask` tell IDs apart.
  SightingIndex(const std::vector<Sighting>& items, std::uint64_t id_mask) : id_mask_(id_mask) {
    for (const Sighting& item : items) {
      entries_.emplace_back(key_of(item.sensor, item.id) + item.time, entries_.size());
    }
    std::ranges::sort(entries_);
  }

  /// From the time `first` up to, but not at, `end`.
  std::span<const Entry> find(SensorId sensor, std::uint64_t id, Seconds first, Seconds end) const {
    if (first >= end) {
      return {};
    }
    const std::uint64_t key = key_of(sensor, id);
    const auto from = std::ranges::lower_bound(entries_, key + first, {}, &Entry::first);
    return {from, std::ranges::lower_bound(from, entries_.end(), key + end, {}, &Entry::first)};
  }

 private:
  std::uint64_t key_of(std::uint64_t sensor, std::uint64_t id) const {
    return sensor << 48 | (id & id_mask_) << 32;
  }

  std::uint64_t id_mask_;
  std::vector<Entry> entries_;
};

/// The chance of each lag of a hop, and the lags that are worth trying.
struct HopTimes {
  std::vector<double> chances;
  Seconds first = 0;
  Seconds end = 0;
};

HopTimes time_hop(const Route& route, std::size_t from, const Shapes::Hop& hop, bool is_skewed) {
  std::vector<Travel> legs;
  for (std::size_t leg = from; leg < from + hop.to - hop.from; ++leg) {
    const double spread = std::max(route.relative_spread(leg), 0.5 / route.seconds[leg]);
    const double median = route.seconds[leg] / (is_skewed ? std::hypot(1, spread) : 1);
    legs.push_back({{std::log(median), std::log(spread), is_skewed ? 0.0 : 1.0}});
  }
  HopTimes times{Travel::sum(legs).chances(hop.lags)};
  const double least = std::ranges::max(times.chances) * 3e-4;
  const auto is_likely = [&](double chance) { return chance > least; };
  times.first = std::ranges::find_if(times.chances, is_likely) - times.chances.begin();
  times.end =
      times.chances.rend() - std::find_if(times.chances.rbegin(), times.chances.rend(), is_likely);
  return times;
}

/// Every journey that the sightings could make, as a path through visits. Each sighting belongs to
/// one journey, so its weight is scaled until the paths through it add up to one (Sinkhorn): an
/// exit that fits another entry well is then a poor guess.
class JourneyPaths {
 public:
  JourneyPaths(const Sightings& ids, const IdScheme& scheme, const Layout& layout,
               const StationKnowledge& knowledge)
      : items_(ids.items), layout_(layout), shapes_(layout), scales_(items_.size(), 1) {
    list_visits(knowledge);
    list_steps(scheme, knowledge);
  }

  void balance() {
    for (int round = 0; round < kRounds; ++round) {
      sweep_backward();
      if (round > 1) {
        find_crowds();
      }
      sweep_forward();
    }
    sweep_backward();
  }

  /// Where the likeliest whole path from each sighting ends.
  std::vector<std::uint32_t> best_exits() const {
    using Path = std::pair<double, std::uint32_t>;
    std::vector<Path> best(visits_.items.size());
    std::vector<std::uint32_t> exits(items_.size());
    for (std::uint32_t i = items_.size(); i-- > 0;) {
      Path whole{0, i};
      for (auto visit = visits_.starts[i]; visit < visits_.starts[i + 1]; ++visit) {
        const auto [route, place] = shapes_.stops[visits_.items[visit].stop];
        Path path{place == layout_.routes[route].legs() ? 1 : 0, i};
        for (const Step& step : steps_[visit]) {
          path = std::max(path, {step.odds * best[step.visit].first, best[step.visit].second});
        }
        best[visit] = {path.first * scales_[i], path.second};
        if (place == 0 && path.second != i) {
          whole = std::max(whole, {path.first * visits_.items[visit].opening, path.second});
        }
      }
      exits[i] = whole.second;
    }
    return exits;
  }

 private:
  /// A sighting, taken as one stop of one route.
  struct Visit {
    std::uint32_t stop;
    /// The weight of a journey's being first seen here, and last.
    double opening;
    double closing;
  };

  struct Step {
    std::uint32_t visit;
    float odds;
    /// With those of the candidates that it stands for.
    float weight;
  };

  void list_visits(const StationKnowledge& knowledge) {
    const double missed = std::max(knowledge.missed, kLeastMissed);
    std::vector<std::vector<Visit>> at_sensor(layout_.sensors.size());
    start_rates_.resize(at_sensor.size());
    for (std::uint32_t stop = 0; const auto [index, place] : shapes_.stops) {
      const Route& route = layout_.routes[index];
      const double opening = (knowledge.rates[index] + 1e-12) * std::pow(missed, place);
      start_rates_[route.sensors[place]] += place == 0 ? opening * (1 - missed) : 0;
      std::vector<Visit>& own = at_sensor[route.sensors[place]];
      rank_at_sensor_.push_back(own.size());
      own.push_back({stop++, opening, std::pow(missed, route.legs() - place)});
    }
    for (const Sighting& item : items_) {
      visits_.add_group(at_sensor[item.sensor]);
    }
    crowds_.assign(items_.size(), 1);
    before_.assign(visits_.items.size(), 0);
    after_ = scaled_after_ = before_;
  }

  void list_steps(const IdScheme& scheme, const StationKnowledge& knowledge) {
    std::vector<HopTimes> times;
    std::vector<std::vector<std::size_t>> hops_from(shapes_.stops.size());
    for (const Shapes::Hop& hop : shapes_.hops) {
      if (hop.to == hop.from + 1 || knowledge.missed > 0) {
        hops_from[hop.from].push_back(times.size());
      }
      const auto [route, place] = shapes_.stops[hop.from];
      times.push_back(time_hop(layout_.routes[route], place, hop, knowledge.skewed));
    }
    const SightingIndex by_id(items_, 0xffff);
    const SightingIndex by_time(items_, 0);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      const Seconds time = items_[i].time;
      const Seconds new_key =
          scheme.period > 0 ? (scheme.period_of(time) + 1) * scheme.period : UINT32_MAX;
      for (const Visit& visit : visits_[i]) {
        for (const std::size_t index : hops_from[visit.stop]) {
          const std::uint32_t stop = shapes_.hops[index].to;
          const auto [route, place] = shapes_.stops[stop];
          const double skips = std::pow(knowledge.missed, stop - visit.stop - 1);
          const auto add = [&](const SightingIndex& sightings, Seconds first, Seconds end,
                               double odds) {
            const auto found = sightings.find(layout_.routes[route].sensors[place], items_[i].id,
                                              std::max(first, time + times[index].first),
                                              std::min(end, time + times[index].end));
            const std::size_t stride = found.size() / kMostCandidates + 1;
            for (std::size_t at = i % stride; at < found.size(); at += stride) {
              const std::uint32_t j = found[at].second;
              const double own = odds * skips * times[index].chances[items_[j].time - time];
              steps_.items.emplace_back(visits_.starts[j] + rank_at_sensor_[stop], own,
                                        own * stride);
            }
          };
          const double lasts = std::pow(1 - knowledge.changes, stop - visit.stop);
          add(by_id, time + 1, new_key, std::ldexp(lasts, scheme.bits));
          add(by_time, time + 1, lasts < 1 ? new_key : 0, 1 - lasts);
          add(by_time, new_key, UINT32_MAX, 1);
        }
        steps_.close_group();
      }
    }
  }

  double opening_of(std::size_t sighting, std::size_t visit) const {
    const Visit& own = visits_.items[visit];
    return own.opening * (shapes_.stops[own.stop].place_in_route == 0 ? crowds_[sighting] : 1);
  }

  void rescale(std::size_t sighting) {
    double total = 0;
    for (auto visit = visits_.starts[sighting]; visit < visits_.starts[sighting + 1]; ++visit) {
      total += (opening_of(sighting, visit) + before_[visit]) * after_[visit];
    }
    scales_[sighting] = 1 / total;
  }

  void sweep_forward() {
    std::ranges::fill(before_, 0);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      rescale(i);
      for (auto visit = visits_.starts[i]; visit < visits_.starts[i + 1]; ++visit) {
        const double reached = (opening_of(i, visit) + before_[visit]) * scales_[i];
        for (const Step& step : steps_[visit]) {
          before_[step.visit] += reached * step.weight;
        }
      }
    }
  }

  void sweep_backward() {
    for (std::size_t i = items_.size(); i-- > 0;) {
      for (auto visit = visits_.starts[i]; visit < visits_.starts[i + 1]; ++visit) {
        double onward = visits_.items[visit].closing;
        for (const Step& step : steps_[visit]) {
          onward += step.weight * scaled_after_[step.visit];
        }
        after_[visit] = onward;
      }
      rescale(i);
      for (auto visit = visits_.starts[i]; visit < visits_.starts[i + 1]; ++visit) {
        scaled_after_[visit] = after_[visit] * scales_[i];
      }
    }
  }

  /// One who is seen among many who set out, as off a train, is likelier to be setting out too.
  void find_crowds() {
    std::vector<double> starts(items_.size());
    for (std::size_t i = 0; i < items_.size(); ++i) {
      for (auto visit = visits_.starts[i]; visit < visits_.starts[i + 1]; ++visit) {
        const bool is_start = shapes_.stops[visits_.items[visit].stop].place_in_route == 0;
        starts[i] += is_start ? opening_of(i, visit) * scaled_after_[visit] : 0;
      }
    }
    std::vector<double> near(start_rates_.size());
    for (std::size_t i = 0, first = 0, end = 0; i < items_.size(); ++i) {
      for (; end < items_.size() && items_[end].time <= items_[i].time + kCrowdS; ++end) {
        near[items_[end].sensor] += starts[end];
      }
      for (; items_[first].time + kCrowdS < items_[i].time; ++first) {
        near[items_[first].sensor] -= starts[first];
      }
      const SensorId sensor = items_[i].sensor;
      crowds_[i] = (near[sensor] - starts[i] + 2) / (start_rates_[sensor] * (2 * kCrowdS + 1) + 2);
    }
  }

  const std::vector<Sighting>& items_;
  const Layout& layout_;
  Shapes shapes_;
  /// For each stop, its place among the visits of a sighting at its sensor.
  std::vector<std::uint32_t> rank_at_sensor_;
  /// For each sensor, the journeys that are seen to begin there, a second.
  std::vector<double> start_rates_;
  /// For each sighting.
  Groups<Visit> visits_;
  std::vector<double> scales_;
  std::vector<double> crowds_;
  /// For each visit: its steps, and the weights of the paths that lead to it and from it.
  Groups<Step> steps_;
  std::vector<double> before_;
  std::vector<double> after_;
  std::vector<double> scaled_after_;
};

}  // namespace

std::vector<std::uint32_t> guess_exits(const Sightings& ids, const IdScheme& scheme,
                                       const Layout& layout, const StationKnowledge& knowledge) {
  JourneyPaths paths(ids, scheme, layout, knowledge);
  paths.balance();
  return paths.best_exits();
}

}  // namespace ashtrace
