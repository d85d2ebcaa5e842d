#include "ashtrace/risk/panel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ashtrace/base/random.hpp"
#include "ashtrace/risk/detail/crowds.hpp"
#include "ashtrace/risk/detail/sampling.hpp"

namespace ashtrace {
namespace {

struct Tally {
  double draws = 0;
  double alone = 0;
  /// The sum of 1 / crowd.
  double weight = 0;

  explicit Tally(const CrowdSizes& crowds) {
    for (const auto& [crowd, sets] : crowds) {
      draws += sets;
      alone += crowd == 1 ? sets : 0;
      weight += 1.0 * sets / crowd;
    }
  }
};

/// For each size, one person's share of all the sets of `points` points, repeats between people
/// included.
std::vector<double> shares_of_subsets(const Census& census, int points) {
  const double largest = census.people.size() - 1;
  std::vector<double> shares(census.people.size(), 1);
  double total = 0;
  for (std::size_t size = 0; size < shares.size(); ++size) {
    for (int taken = 0; taken < points; ++taken) {
      shares[size] *= std::max(0.0, 1.0 * size - taken) / (largest - taken);
    }
    total += shares[size] * census.people[size];
  }
  std::ranges::for_each(shares, [&](double& share) { share /= total; });
  return shares;
}

/// A set that c people have is drawn c times as often as it should be, so it weighs 1 / c. Keeping
/// each draw with that chance would be uniform, and noisier: so the sum of weights can stand for
/// the number of trials.
void estimate_uniformly(const Panel& panel, std::uint64_t samples, Unicity& unicity) {
  const double most_draws = std::max(4e6 / unicity.points, 2.0 * samples);
  const std::vector<double> shares = shares_of_subsets(panel.census(), unicity.points);
  for (double draws = 1.05 * samples;;) {
    Quota quota{.points = static_cast<std::uint32_t>(unicity.points), .draws_by_size = shares};
    std::ranges::for_each(quota.draws_by_size, [&](double& share) { share *= draws; });
    const Tally tally(panel.poll({quota}, detail::kWholeCrowd).front());
    if (tally.weight >= samples || draws >= most_draws) {
      unicity.share = wilson_interval(tally.alone, tally.weight);
      unicity.samples = tally.draws;
      return;
    }
    draws = std::min(most_draws, 1.1 * draws * samples / std::max(tally.weight, 1.0));
  }
}

Quota quota_of_whole_traces(const Census& census, std::uint32_t size) {
  Quota quota{size, census.tickets[size].back(), std::vector<double>(size + 2)};
  quota.draws_by_size[size] = 1;
  return quota;
}

void count_short_traces(std::uint32_t size, double people, const Tally& tally,
                        std::span<Unicity> results) {
  for (Unicity& result : results) {
    if (std::cmp_less(size, result.points)) {
      result.fewer_singled_out += std::llround(tally.alone / tally.draws * people);
      result.is_fewer_exact = result.is_fewer_exact && tally.draws == people;
    }
  }
}

}  // namespace

std::uint64_t Census::people_from(std::size_t size) const {
  return std::accumulate(people.begin() + std::min(size, people.size()), people.end(),
                         std::uint64_t{0});
}

std::uint64_t Census::room(std::size_t size, const UnicityOptions& options) const {
  if (size + 1 == tickets.size()) {
    return options.samples;
  }
  // A short trace is matched against every block of people, so where both are many, a sample of
  // each size stands for them.
  constexpr std::uint64_t kMostPairs = 50'000'000;
  const std::uint64_t blocks = people_from(0) / detail::CrowdCounter::kBlockPeople + 1;
  return options.method == UnicityMethod::kExact ? UINT64_MAX
                                                 : std::max(options.samples, kMostPairs / blocks);
}

void Census::add(const Census& other, const UnicityOptions& options) {
  people.resize(std::max(people.size(), other.people.size()));
  std::ranges::transform(other.people, people, people.begin(), std::plus());
  tickets.resize(std::max(tickets.size(), other.tickets.size()));
  for (std::size_t size = 0; size < other.tickets.size(); ++size) {
    std::vector<std::uint64_t> both;
    std::ranges::merge(tickets[size], other.tickets[size], std::back_inserter(both));
    both.resize(std::min<std::uint64_t>(both.size(), room(size, options)));
    tickets[size] = std::move(both);
  }
}

std::uint64_t Quota::draws_of(std::uint64_t ticket, std::size_t size) const {
  const double draws =
      ticket > last_ticket ? 0 : draws_by_size[std::min(size, draws_by_size.size() - 1)];
  return draws == std::floor(draws) ? draws : draws + SeededRandom(ticket).uniform();
}

std::vector<Unicity> count_people(const Census& census, const UnicityOptions& options) {
  std::vector<Unicity> results;
  for (const int points : detail::sorted_points(options)) {
    const std::uint64_t people = census.people_from(points);
    results.push_back({.points = points,
                       .share = {0, 0, 1},
                       .people = people,
                       .people_with_fewer = census.people_from(0) - people});
  }
  return results;
}

Quota quota_by_person(const Census& census, std::uint32_t points, std::uint64_t samples) {
  std::vector<std::uint64_t> tickets;
  for (const auto& lowest : std::span(census.tickets).subspan(points)) {
    tickets.insert(tickets.end(), lowest.begin(), lowest.end());
  }
  Quota quota{points, 0, std::vector<double>(points + 1)};
  if (const std::uint64_t people = std::min<std::uint64_t>(tickets.size(), samples); people > 0) {
    std::ranges::nth_element(tickets, tickets.begin() + (people - 1));
    quota.last_ticket = tickets[people - 1];
    quota.draws_by_size.back() = std::ceil(1.0 * samples / people);
  }
  return quota;
}

void sample_unicity(const Panel& panel, const UnicityOptions& options, ShortTraces short_traces,
                    std::span<Unicity> results) {
  const Census& census = panel.census();
  std::vector<Quota> quotas;
  std::vector<Unicity*> by_person;
  for (Unicity& result : results) {
    if (result.is_exact || result.people == 0) {
      continue;
    }
    if (options.subsets == Subsets::kUniform) {
      estimate_uniformly(panel, options.samples, result);
    } else {
      quotas.push_back(quota_by_person(census, result.points, options.samples));
      by_person.push_back(&result);
    }
  }
  for (std::uint32_t size = 1; size + 1 < census.tickets.size(); ++size) {
    if (short_traces == ShortTraces::kMatched && !census.tickets[size].empty()) {
      quotas.push_back(quota_of_whole_traces(census, size));
    }
  }
  if (quotas.empty()) {
    return;
  }
  const std::vector<CrowdSizes> crowds = panel.poll(quotas, 2);
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    const Tally tally(crowds[i]);
    if (i < by_person.size()) {
      by_person[i]->share = wilson_interval(tally.alone, tally.draws);
      by_person[i]->samples = tally.draws;
    } else {
      count_short_traces(quotas[i].points, census.people[quotas[i].points], tally, results);
    }
  }
}

}  // namespace ashtrace
