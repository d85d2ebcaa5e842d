#include "ashtrace/wifi/detail/lag_model.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace ashtrace::wifi {
namespace {

constexpr double kNudge = 1e-4;

std::vector<double> scaled(std::vector<double> values, double factor) {
  std::ranges::transform(values, values.begin(), [&](double value) { return value * factor; });
  return values;
}

}  // namespace

LagModel::LagModel(const Log& log, const Layout& layout)
    : log_(log),
      layout_(layout),
      first_parameters_{layout.routes.size()},
      totals_(kHoursADay + 1, std::vector<double>(log.sensors)) {
  std::map<std::pair<SensorId, SensorId>, std::vector<Stretch>> by_pair;
  double shortest_s = Layout::kLongestLegS;
  std::size_t longest = 1;
  for (std::size_t index = 0; const Route& route : layout.routes) {
    first_parameters_.push_back(first_parameters_.back() + route.legs() * Travel::kParameters);
    for (std::size_t to = 1; to <= route.legs(); ++to) {
      shortest_s = std::min(shortest_s, route.seconds[to - 1]);
      longest = std::max(longest, lag_limit(route, 0, to));
      for (std::size_t from = 0; from < to; ++from) {
        by_pair[{route.sensors[from], route.sensors[to]}].push_back({index, from, to});
      }
    }
    ++index;
  }
  step_ = std::max<std::size_t>({1, static_cast<std::size_t>(shortest_s / 16), longest / 600});
  for (const auto& [sensors, stretches] : by_pair) {
    Lags& pair = pairs_.emplace_back(sensors.first, sensors.second, 1);
    for (const auto [route, from, to] : stretches) {
      pair.bins = std::max(pair.bins, lag_limit(layout.routes[route], from, to) / step_ + 1);
    }
    stretches_.push_back(stretches);
  }
  count_lags(log, step_, true, pairs_);
  lasting_ = log.lasting_shares(longest + 2 * step_);
  for (const Seen& seen : log.trails.items) {
    totals_[log.hour_of(seen)][seen.sensor] += seen.weight;
    totals_.back()[seen.sensor] += seen.weight;
  }
}

double LagModel::sightings(std::size_t hour) const {
  return std::accumulate(totals_[hour].begin(), totals_[hour].end(), 0.0);
}

std::vector<Block> LagModel::compare_hour(const Profile& profile, std::size_t hour) const {
  return compare(
      {scaled(profile.passengers, sightings(hour) / sightings()), profile.travels, profile.missed},
      hour);
}

std::vector<Block> LagModel::compare(const Profile& profile, std::size_t hour) const {
  std::vector<Block> blocks{compare_totals(profile, hour)};
  for (std::size_t i = 0; i < pairs_.size(); ++i) {
    const bool is_hour = hour < kHoursADay;
    const Lags::Counts& counts = is_hour ? pairs_[i].by_hour[hour] : pairs_[i].all;
    Block& block = blocks.emplace_back(counts.excess, scaled(counts.by_chance, kClumping));
    // Where nothing is expected, a stray pair must not count for everything.
    const double floor = 0.2 + std::ranges::max(counts.excess) * 0.003;
    std::ranges::transform(block.variance, block.variance.begin(),
                           [&](double v) { return v + std::max(floor, 0.2); });
    for (const Stretch& stretch : stretches_[i]) {
      add_stretch(profile, stretch, pairs_[i], is_hour, block);
    }
    block.variance = scaled(std::move(block.variance), log_.bunching * log_.bunching);
  }
  return blocks;
}

void LagModel::add_stretch(const Profile& profile, const Stretch& stretch, const Lags& pair,
                           bool is_hour, Block& block) const {
  const auto [route, from, to] = stretch;
  const double seen = (1 - profile.missed) * log_.unflipped();
  const double caught = seen * seen * std::pow(1 - log_.changes, to - from) * (1 - 1 / log_.ids());
  std::vector<Travel> legs(profile.travels[route].begin() + from,
                           profile.travels[route].begin() + to);
  const auto one_passenger = [&](const Travel& travel) {
    std::vector<double> counts = travel.chances(pair.bins, step_);
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      counts[bin] *= caught * lasting_[pair.from][bin * step_ + step_ / 2];
    }
    return counts;
  };
  const std::vector<double> each = one_passenger(Travel::sum(legs));
  const double passengers = profile.passengers[route];
  for (std::size_t bin = 0; bin < each.size(); ++bin) {
    block.misfit[bin] -= passengers * each[bin];
    block.variance[bin] += passengers * each[bin];
  }
  const auto add_slopes = [&](std::size_t parameter, const Travel& nudged) {
    std::vector<double> slopes = one_passenger(nudged);
    std::ranges::transform(slopes, each, slopes.begin(), std::minus());
    block.columns.push_back({parameter, scaled(std::move(slopes), passengers / kNudge)});
  };
  block.columns.push_back({route, each});
  if (is_hour) {
    Travel slower = Travel::sum(legs);
    slower.values[Travel::kLogMedian] += kNudge;
    return add_slopes(layout_.routes.size() + route, slower);
  }
  block.columns.push_back(
      {missed_parameter(), scaled(each, -2 * passengers / (1 - profile.missed))});
  for (std::size_t leg = 0; leg < legs.size(); ++leg) {
    for (std::size_t i = 0; i < Travel::kParameters; ++i) {
      std::vector<Travel> nudged = legs;
      nudged[leg].values[i] += kNudge;
      add_slopes(leg_parameter(route, from + leg) + i, Travel::sum(nudged));
    }
  }
}

Block LagModel::compare_totals(const Profile& profile, std::size_t hour) const {
  Block block{totals_[hour], totals_[hour]};
  std::ranges::transform(block.variance, block.variance.begin(),
                         [&](double n) { return n * log_.bunching + 1; });
  std::vector<double> by_missed(log_.sensors);
  for (std::size_t route = 0; route < layout_.routes.size(); ++route) {
    std::vector<double> slopes(log_.sensors);
    for (const SensorId sensor : layout_.routes[route].sensors) {
      slopes[sensor] += 1 - profile.missed;
      block.misfit[sensor] -= (1 - profile.missed) * profile.passengers[route];
      by_missed[sensor] -= profile.passengers[route];
    }
    block.columns.push_back({route, std::move(slopes)});
  }
  if (hour == kHoursADay) {
    block.columns.push_back({missed_parameter(), std::move(by_missed)});
  }
  return block;
}

}  // namespace ashtrace::wifi
