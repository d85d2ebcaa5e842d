#include "ashtrace/protect/meter.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/protect/discrete_noise.hpp"

namespace ashtrace {
namespace {

using Wide = __uint128_t;

/// The proof treats discrete noise as continuous noise followed by random rounding of this width.
constexpr std::int64_t kRoundingWidth = 2;
constexpr int kWeightBits = 32;

Wide square(std::int64_t amount) { return static_cast<Wide>(__int128_t{amount} * amount); }

std::int64_t root_rounded_up(Wide value) {
  auto root = static_cast<std::int64_t>(std::sqrt(static_cast<double>(value)));
  while (square(root) < value) {
    ++root;
  }
  return root;
}

}  // namespace

void bounded_contribution(const Query& query, std::size_t person, std::vector<Entry>& entries) {
  entries.clear();
  query.contribute(person, entries);
  Wide squared_norm = 0;
  std::size_t first_free = 0;
  for (const Entry& entry : entries) {
    // Two entries at one index would add up to more than their norm says.
    if (entry.index < first_free || entry.index >= query.size) {
      throw std::logic_error("a query's entries are out of order");
    }
    first_free = std::size_t{entry.index} + 1;
    squared_norm += square(entry.amount);
  }
  if (squared_norm <= square(query.bound)) {
    return;
  }
  // Both roundings are toward zero, so neither can carry the norm over the bound.
  const auto weight = static_cast<std::int64_t>((static_cast<Wide>(query.bound) << kWeightBits) /
                                                root_rounded_up(squared_norm));
  for (Entry& entry : entries) {
    entry.amount = static_cast<std::int64_t>(__int128_t{entry.amount} * weight /
                                             (__int128_t{1} << kWeightBits));
  }
}

Meter::Meter(const Budget& budget, RandomSource& random)
    : mu_(budget.gaussian_mu()), random_(&random) {}

Meter::Meter(Meter& parent, int parts)
    : mu_(parent.mu_ * std::sqrt(1.0 * parts / kParts)),
      share_(parent.share_ * parts / kParts),
      parent_(&parent),
      random_(parent.random_) {}

void Meter::spend(int parts) {
  if (parts < 1 || parts > parts_left_) {
    throw std::logic_error("the budget of this release is spent");
  }
  parts_left_ -= parts;
}

Meter Meter::split_off(int parts) {
  spend(parts);
  return {*this, parts};
}

Measurement Meter::measure(const Query& query, int parts) {
  spend(parts);
  const double sigma = std::ceil(query.bound / (mu_ * std::sqrt(1.0 * parts / kParts)));
  if (query.size == 0 || query.bound < 1 || sigma > kLargestNoiseScale - kRoundingWidth) {
    throw std::logic_error("a query's size or bound is out of range");
  }
  Measurement measurement{query.name, parts, query.bound,
                          static_cast<std::int64_t>(sigma) + kRoundingWidth, exact_sums(query)};
  measurement.share = share_ * parts / kParts;
  add_noise(query, measurement);
  return measurement;
}

std::vector<std::int64_t> Meter::exact_sums(const Query& query) {
  // Each task has sums of its own, so a large table gets fewer tasks.
  constexpr std::size_t kSpareSums = 1 << 25;
  const std::size_t tasks = std::min(thread_count(), 1 + kSpareSums / query.size);
  std::vector<std::vector<std::int64_t>> sums(tasks);
  parallel_tasks(tasks, [&](std::size_t task) {
    sums[task].resize(query.size);
    std::vector<Entry> entries;
    const std::size_t end = query.people * (task + 1) / tasks;
    for (std::size_t person = query.people * task / tasks; person < end; ++person) {
      bounded_contribution(query, person, entries);
      for (const Entry& entry : entries) {
        sums[task][entry.index] += entry.amount;
      }
    }
  });
  for (std::size_t task = 1; task < tasks; ++task) {
    std::ranges::transform(sums[0], sums[task], sums[0].begin(), std::plus());
  }
  return std::move(sums[0]);
}

void Meter::add_noise(const Query& query, Measurement& measurement) {
  if (parent_ != nullptr) {
    parent_->add_noise(query, measurement);
    return;
  }
  constexpr std::size_t kBatch = 1 << 14;
  std::vector<std::int64_t>& values = measurement.values;
  std::vector<RandomSource> sources = random_->split((values.size() + kBatch - 1) / kBatch);
  parallel_tasks(sources.size(), [&](std::size_t batch) {
    for (std::size_t i = batch * kBatch; i < std::min(values.size(), (batch + 1) * kBatch); ++i) {
      values[i] += discrete_gaussian(measurement.sigma, sources[batch]);
    }
  });
}

}  // namespace ashtrace
