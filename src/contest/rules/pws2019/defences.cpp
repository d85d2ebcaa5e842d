#include "ashtrace/contest/rules/pws2019/defences.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "ashtrace/contest/sheet.hpp"
#include "ashtrace/protect/trace_defences.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

/// NumPy's legacy generator, which the organisers' programs draw from.
class NumpyRandom {
 public:
  explicit NumpyRandom(std::uint64_t seed) : twister_(seed) {
    // NumPy takes 32 bits, which an attacker could try one by one.
    if (seed >> 32 != 0) {
      std::seed_seq halves{seed >> 32, seed};
      twister_.seed(halves);
    }
  }

  double uniform() {
    const std::uint64_t high = twister_() >> 5;
    return static_cast<double>(high << 26 | twister_() >> 6) * 0x1p-53;
  }

  void shuffle(std::span<std::size_t> values) {
    for (std::size_t left = values.size(); left > 1; --left) {
      std::size_t other = left;
      while (other >= left) {
        other = twister_() & (std::bit_ceil(left) - 1);
      }
      std::swap(values[left - 1], values[other]);
    }
  }

 private:
  std::mt19937 twister_;
};

/// `add(region, members)` appends what stands for each row.
template <typename Add>
Cells for_each_row(const Traces& original, const Add& add) {
  Cells cells;
  for (const Region region : original.cells.items) {
    add(region, cells.items);
    cells.close_group();
  }
  return cells;
}

Cells merge_and_hide(const Traces& original, int column_bits, int row_bits, double hidden,
                     NumpyRandom& random) {
  return for_each_row(original, [&](Region region, std::vector<Region>& members) {
    if (random.uniform() < hidden) {
      return;
    }
    const int south = row_of(region) >> row_bits << row_bits;
    const int west = column_of(region) >> column_bits << column_bits;
    for (int row = south; row < south + (1 << row_bits); ++row) {
      for (int column = west; column < west + (1 << column_bits); ++column) {
        members.push_back(region_at(row, column));
      }
    }
  });
}

Cells respond_randomly(const Traces& original, double epsilon, NumpyRandom& random) {
  const double other = 1 / (kRegions - 1 + std::exp(epsilon));
  const double same = other * std::exp(epsilon);
  return for_each_row(original, [&](Region region, std::vector<Region>& members) {
    if (const double draw = random.uniform(); draw >= same) {
      const auto entry = static_cast<Region>(std::min<double>((draw - same) / other, kRegions - 2));
      region = entry < region ? entry : entry + 1;
    }
    members.push_back(region);
  });
}

/// The quantile of the gamma distribution of shape 2: the root of r - log(1 + r) = -log(1 - p).
double laplace_radius(double probability) {
  const double target = -std::log1p(-probability);
  double radius = target + std::sqrt(2 * target);
  for (int step = 0; step < 6 && radius > 0; ++step) {
    radius -= (radius - std::log1p(radius) - target) * (1 + radius) / radius;
  }
  return radius;
}

Cells add_noise(const Traces& original, double epsilon_per_km, NumpyRandom& random) {
  return for_each_row(original, [&](Region region, std::vector<Region>& members) {
    const double angle = 2 * std::numbers::pi * random.uniform();
    const double km = laplace_radius(random.uniform()) / epsilon_per_km;
    const auto cells = [](double steps) { return static_cast<int>(std::floor(steps + 0.5)); };
    members.push_back(region_at(row_of(region) + cells(km * std::sin(angle) / kRowKm),
                                column_of(region) + cells(km * std::cos(angle) / kColumnKm)));
  });
}

Cells swap_traces(const Traces& original, double share, NumpyRandom& random) {
  std::vector<std::size_t> target(original.people);
  std::iota(target.begin(), target.end(), 0);
  random.shuffle(std::span(target).first(
      static_cast<std::size_t>(share * static_cast<double>(original.people))));
  Cells cells = original.cells;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    cells.items[target[row / original.times] * original.times + row % original.times] =
        original.cells.items[row];
  }
  return cells;
}

/// A defence of `protect traces`.
Cells protect(const Traces& original, TraceDefence defence, std::uint64_t seed) {
  defence.slot = SlotLength::of_seconds(30 * kMinute);
  RandomSource random = RandomSource::seeded(seed);
  const DefendedTraces defended = defend_traces(to_records(original), defence, random);
  const Records& release = defended.release;
  return gather_groups<Region>(original.cells.size(), [&](const auto& add) {
    for (std::size_t pseudonym = 0; pseudonym < release.rows.size(); ++pseudonym) {
      const std::size_t person = to_whole(defended.true_ids[pseudonym]).value_or(0);
      for (const Record& record : release.rows[pseudonym]) {
        add(person * original.times + time_of(original, record),
            static_cast<Region>(to_whole(release.places.names[record.place]).value_or(1) - 1));
      }
    }
  });
}

}  // namespace

std::vector<Method> sample_defences() {
  return {
      {"none", "A1: no change."},
      {"mrlh",
       "A2: gives blocks of 2^x by 2^y regions, and hides a share of the rows.",
       {{"x", 1, 0, 4}, {"y", 1, 0, 4}, {"share", 0.1, 0, 1}}},
      {"krr", "A3: randomised response over the regions.", {{"epsilon", 8, 0, 30}}},
      {"pl",
       "A4: planar Laplace noise, with a level of privacy within a radius in km.",
       {{"level", 4, 0.01, 1000}, {"radius", 1, 0.01, 100}}},
      {"swap",
       "A5, the swap cheat: shuffles whole traces among a share of the people.",
       {{"share", 0.3, 0, 1}}},
      {"merge", "Gives groups of at least k people one and the same trace.", {{"k", 2, 2, 1000}}},
      {"hide", "Hides the points that fewer than k people share.", {{"k", 2, 2, 1000}}}};
}

Cells defend(const Traces& original, std::string_view name, std::span<const double> parameters,
             std::uint64_t seed) {
  NumpyRandom random(seed);
  const auto whole = [&](std::size_t i) { return static_cast<int>(parameters[i]); };
  if (name == "mrlh") {
    return merge_and_hide(original, whole(0), whole(1), parameters[2], random);
  }
  if (name == "krr") {
    return respond_randomly(original, parameters[0], random);
  }
  if (name == "pl") {
    return add_noise(original, parameters[0] / parameters[1], random);
  }
  if (name == "swap") {
    return swap_traces(original, parameters[0], random);
  }
  if (name == "merge") {
    return protect(original, {.merge = whole(0)}, seed);
  }
  if (name == "hide") {
    return protect(original, {.hide_below = whole(0)}, seed);
  }
  return original.cells;
}

}  // namespace ashtrace::contest::pws2019
