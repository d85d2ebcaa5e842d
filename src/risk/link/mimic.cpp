#include "ashtrace/risk/link/mimic.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/geo/place_finder.hpp"

namespace ashtrace::linking {
namespace {

constexpr std::size_t kSampledSteps = 4000;
constexpr std::size_t kCells = 1 << 20;
/// In nats a step: what a kind of noise must explain to be believed in.
constexpr double kNoisePrice = 0.01;

using Step = std::pair<SiteId, SiteId>;
/// The shares of steps that stay, and then by length in half octaves.
using Lengths = std::array<double, 48>;

/// Pairs of stops that follow each other closely.
std::vector<Step> sample_steps(const Histories& histories, Seconds longest_gap) {
  std::vector<Step> steps;
  SeededRandom random(1);
  const auto& stops = histories.items;
  for (std::size_t draw = 0;
       draw < std::min(50 * kSampledSteps, stops.size()) && steps.size() < kSampledSteps; ++draw) {
    const std::size_t i = random.below(stops.size());
    if (i > 0 && stops[i].time > stops[i - 1].time &&
        stops[i].time - stops[i - 1].time <= longest_gap &&
        !std::ranges::binary_search(histories.starts, i)) {
      // A set is stood for by its first member.
      steps.emplace_back(stops[i - std::min<std::size_t>(i, stops[i - 1].among)].site,
                         stops[i].site);
    }
  }
  return steps;
}

/// Of the steps with each end moved by `move`.
template <typename Move>
Lengths lengths_of(const std::vector<Step>& steps, const Places& sites, const Move& move) {
  Lengths lengths{};
  for (const Step& step : steps) {
    const SiteId from = move(step.first);
    const SiteId to = move(step.second);
    const double metres = std::hypot(sites.positions[from].north - sites.positions[to].north,
                                     sites.positions[from].east - sites.positions[to].east);
    const double bin = std::isnan(metres) ? 1 : 1 + 2 * std::log2(1 + metres / 10);
    lengths[from == to ? 0 : std::min<std::size_t>(bin, lengths.size() - 1)] += 1.0 / steps.size();
  }
  return lengths;
}

/// Planar Laplace noise, landing on the nearest site that `finder` knows.
SiteId displaced(SiteId site, const Places& sites, const PlaceFinder& finder, double mean_m,
                 SeededRandom& random) {
  const Position from = sites.positions[site];
  if (mean_m == 0 || !from.is_located()) {
    return site;
  }
  const double first = random.exponential();
  const double metres = (first + random.exponential()) * mean_m / 2;
  const double angle = random.uniform(0, 2 * std::numbers::pi);
  const auto near = finder.nearest(
      {from.north + metres * std::cos(angle), from.east + metres * std::sin(angle)}, 1);
  return near.empty() ? site : near[0].place;
}

/// Stops a second, for the time that people are in the data.
double stop_rate(const Histories& histories, Seconds slot) {
  double stops = 0;
  double seconds = slot;
  for (std::size_t person = 0; person < histories.size(); ++person) {
    for (const Stop& stop : histories[person]) {
      stops += 1.0 / stop.among;
    }
    if (const Span span = span_of(histories[person]); span.length() >= 0) {
      seconds += floor_to(span.last, kDay) - floor_to(span.first, kDay) + kDay;
    }
  }
  return stops / seconds;
}

}  // namespace

Mimic::Mimic(const BothHistories& both, const Places& sites)
    : sites_(sites),
      timing_(both.timing),
      released_places_{sites.frame, {}, std::vector<Position>(sites.size())} {
  std::vector<bool> is_used(sites.size());
  for (const Stop& stop : both.released.items) {
    if (!is_used[stop.site]) {
      is_used[stop.site] = true;
      released_sites_.push_back(stop.site);
      released_places_.positions[stop.site] = sites.positions[stop.site];
    }
  }
  infer_displacement(both);
  infer_hiding(both);
}

/// Noise lengthens steps. Each kind is tried on the reference's, to see which gives the release's.
void Mimic::infer_displacement(const BothHistories& both) {
  const auto seen_steps = sample_steps(both.released, 2 * timing_.slot);
  const auto steps = sample_steps(both.reference, 2 * timing_.slot);
  const double sample_size = std::min(seen_steps.size(), steps.size());
  if (sample_size < 100) {
    return;
  }
  const Lengths seen = lengths_of(seen_steps, sites_, std::identity());
  const auto fit_of = [&](const auto& share_in) {
    double fit = 0;
    for (std::size_t bin = 0; bin < seen.size(); ++bin) {
      fit += seen[bin] * std::log(share_in(bin) + 2 / sample_size);
    }
    return fit;
  };
  const double price = kNoisePrice + 20 / sample_size;
  const Lengths usual = lengths_of(steps, sites_, std::identity());
  // Not even a perfect fit would be worth its price.
  if (fit_of([&](auto bin) { return seen[bin]; }) - price <
      fit_of([&](auto bin) { return usual[bin]; })) {
    return;
  }
  SeededRandom any(2);
  const Lengths scattered = lengths_of(
      steps, sites_, [&](SiteId) { return released_sites_[any.below(released_sites_.size())]; });

  const PlaceFinder finder(released_places_);
  std::array<Lengths, 24> moved;
  const auto mean_m = [](std::size_t rung) { return rung == 0 ? 0 : 10 * std::exp2(rung / 2.0); };
  parallel_tasks(moved.size(), [&](std::size_t rung) {
    SeededRandom random(3);
    moved[rung] = lengths_of(steps, sites_, [&](SiteId site) {
      return displaced(site, sites_, finder, mean_m(rung), random);
    });
  });
  double best = -HUGE_VAL;
  for (std::size_t rung = 0; rung < moved.size(); ++rung) {
    for (int twentieths = 0; twentieths < 18; ++twentieths) {
      const double replaced = twentieths / 20.0;
      const double intact = (1 - replaced) * (1 - replaced);
      const double fit =
          fit_of([&](auto bin) { return std::lerp(scattered[bin], moved[rung][bin], intact); }) -
          price * ((rung > 0 ? 1 : 0) + (replaced > 0 ? 1 : 0));
      if (fit > best) {
        best = fit;
        noise_m_ = mean_m(rung);
        replaced_ = replaced;
      }
    }
  }
}

std::size_t Mimic::cell_of(const Stop& stop) const {
  return mix(stop.site, timing_.time_of_day(stop.time)) % kCells;
}

/// A release with fewer stops may have lost them evenly, or where few people go.
void Mimic::infer_hiding(const BothHistories& both) {
  const double kept =
      stop_rate(both.released, timing_.slot) / stop_rate(both.reference, timing_.slot);
  if (!(kept < 0.85)) {
    return;
  }
  std::vector<std::uint32_t> counts(kCells);
  for (const Stop& stop : both.reference.items) {
    ++counts[cell_of(stop)];
  }
  crowding_.resize(kCells);
  std::ranges::transform(counts, crowding_.begin(),
                         [](auto count) { return std::bit_width(count); });
  const auto shares = [&](const Histories& histories) {
    std::array<double, 33> by_crowding{};
    for (const Stop& stop : histories.items) {
      by_crowding[std::max<int>(crowding_[cell_of(stop)], 1)] += 1.0 / histories.items.size();
    }
    return by_crowding;
  };
  std::ranges::transform(
      shares(both.released), shares(both.reference), std::back_inserter(kept_),
      [&](double ours, double theirs) { return kept * ours / (theirs + 1e-12); });
}

Histories Mimic::apply(const Histories& histories) const {
  const PlaceFinder finder(released_places_);
  return parallel_groups<Stop>(histories.size(), [&](std::size_t person, auto& stops) {
    SeededRandom random(person);
    for (Stop stop : histories[person]) {
      if (kept_.empty() || random.chance(kept_[crowding_[cell_of(stop)]])) {
        stop.site = random.chance(replaced_)
                        ? released_sites_[random.below(released_sites_.size())]
                        : displaced(stop.site, sites_, finder, noise_m_, random);
        stops.push_back(stop);
      }
    }
    if (stops.empty()) {
      stops.push_back(histories[person][random.below(histories[person].size())]);
    }
  });
}

}  // namespace ashtrace::linking
