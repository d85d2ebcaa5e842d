#include "ashtrace/risk/population.hpp"

#include <algorithm>
#include <set>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/risk/detail/crowds.hpp"
#include "ashtrace/risk/detail/extrapolation.hpp"
#include "ashtrace/risk/detail/sampling.hpp"

namespace ashtrace {
namespace {

using detail::Crowds;
using detail::Draw;
using detail::MatchCounts;

/// A sample's crowds, kept by random groups of people so that any one can be left out.
struct GroupedCrowds {
  std::vector<std::uint32_t> group_of;
  std::vector<Crowds> groups;
  Crowds all;
};

GroupedCrowds count_by_group(const detail::PointView& view, const detail::Lottery& lottery,
                             const Groups<detail::Fact>& lists, std::size_t count) {
  GroupedCrowds crowds{.group_of = std::vector<std::uint32_t>(view.people())};
  for (std::size_t rank = 0; rank < view.people(); ++rank) {
    crowds.group_of[lottery.order[rank]] = rank % count;
  }
  const auto people = gather_groups<PersonId>(count, [&](const auto& add) {
    for (PersonId person = 0; person < view.people(); ++person) {
      add(crowds.group_of[person], person);
    }
  });
  crowds.groups = detail::count_crowds(view, lists, people);
  crowds.all.sizes.resize(lists.items.size());
  for (const Crowds& group : crowds.groups) {
    crowds.all.merge(group);
  }
  return crowds;
}

MatchCounts count_matches(std::span<const Draw> draws, const GroupedCrowds& crowds,
                          std::optional<std::size_t> left_out = {}) {
  MatchCounts counts{};
  for (const auto& [person, last] : draws) {
    if (crowds.group_of[person] != left_out) {
      const std::size_t others =
          crowds.all.sizes[last] - 1 - (left_out ? crowds.groups[*left_out].sizes[last] : 0);
      ++counts[std::min(others, counts.size() - 1)];
    }
  }
  return counts;
}

detail::Extrapolation fit(std::span<const Draw> draws, const GroupedCrowds& crowds) {
  std::vector<MatchCounts> without_groups(crowds.groups.size());
  parallel_tasks(without_groups.size(), [&](std::size_t group) {
    without_groups[group] = count_matches(draws, crowds, group);
  });
  return {count_matches(draws, crowds), without_groups, crowds.group_of.size()};
}

/// A draw is unique among `size` random people if none of its matches is picked, so one count of
/// the crowds gives the mean over all such parts.
Interval share_among(std::uint64_t size, const CrowdSizes& crowds, double people) {
  double draws = 0;
  double alone = 0;
  double chance = 1;
  std::uint32_t others = 0;
  for (const auto& [crowd, sets] : crowds) {
    for (; others + 1 < crowd && chance > 1e-12; ++others) {
      chance *= (people - size - others) / std::max(1.0, people - 1 - others);
    }
    draws += sets;
    alone += chance > 1e-12 ? sets * chance : 0;
  }
  return wilson_interval(alone, draws);
}

/// 10, 30, 100, 300 and so on, with the data's size and the population.
std::set<std::uint64_t> list_sizes(std::uint64_t people, std::uint64_t population) {
  std::set<std::uint64_t> sizes{people, population};
  const std::uint64_t largest = std::max(people, population);
  for (std::uint64_t power = 10; power < largest; power *= 10) {
    sizes.insert({power, std::min(largest, 3 * power)});
  }
  return sizes;
}

/// `beyond` is needed if the population is more than the people.
std::vector<UnicityAtSize> draw_curve(const CrowdSizes& crowds, std::uint64_t people,
                                      std::uint64_t population,
                                      const detail::Extrapolation* beyond = nullptr) {
  const Interval observed = share_among(people, crowds, people);
  std::vector<UnicityAtSize> curve;
  for (const std::uint64_t size : list_sizes(people, population)) {
    curve.push_back({size,
                     size > people ? beyond->at(size, observed) : share_among(size, crowds, people),
                     size > people});
  }
  // Unicity only falls, so an upper bound is raised to that of any larger size.
  for (std::size_t i = curve.size() - 1; i > 0 && curve[i - 1].is_extrapolated; --i) {
    curve[i - 1].share.high = std::max(curve[i - 1].share.high, curve[i].share.high);
  }
  return curve;
}

std::vector<Quota> quotas_for(const Census& census, const UnicityOptions& options) {
  std::vector<Quota> quotas;
  for (const int points : detail::sorted_points(options)) {
    quotas.push_back(quota_by_person(census, points, options.samples));
  }
  return quotas;
}

std::vector<PopulationCurve> extrapolate(const detail::PointView& view,
                                         const detail::Lottery& lottery, UnicityOptions options,
                                         std::uint64_t population) {
  // Extrapolation magnifies noise, so it takes more draws.
  constexpr std::size_t kGroups = 40;
  constexpr std::uint64_t kPointsToDraw = 400'000;
  options.samples =
      std::max(options.samples, kPointsToDraw / std::max(4, std::ranges::max(options.points)));
  const detail::ViewPanel panel(view, lottery, options);
  const std::vector<Quota> quotas = quotas_for(panel.census(), options);
  const detail::Sample sample = panel.draw(quotas);
  const GroupedCrowds crowds =
      count_by_group(view, lottery, sample.lists, std::min(kGroups, view.people()));
  std::vector<PopulationCurve> curves;
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    curves.push_back({.points = static_cast<int>(quotas[i].points)});
    if (const std::vector<Draw>& draws = sample.draws[i]; !draws.empty()) {
      const detail::Extrapolation beyond = fit(draws, crowds);
      curves.back().sizes = draw_curve(detail::tally_crowds(draws, crowds.all.sizes), view.people(),
                                       population, &beyond);
    }
  }
  return curves;
}

}  // namespace

void check_population(const UnicityOptions& options, std::optional<std::uint64_t> population) {
  options.check();
  check_range("--population", population.value_or(1), 1, 1e11);
  if (options.subsets != Subsets::kPerPerson) {
    throw UsageError("--curve and --population are about people, so they need --subsets person");
  }
}

std::vector<PopulationCurve> unicity_by_population(const Records& records,
                                                   const UnicityOptions& options,
                                                   std::optional<std::uint64_t> population) {
  check_population(options, population);
  const detail::KnownPoints known(records, options.knowledge);
  const detail::Lottery lottery(records, options.seed);
  if (population > records.people.size()) {
    return extrapolate(known.view, lottery, options, *population);
  }
  return unicity_by_population(detail::ViewPanel(known.view, lottery, options), options,
                               population);
}

std::vector<PopulationCurve> unicity_by_population(const Panel& panel,
                                                   const UnicityOptions& options,
                                                   std::optional<std::uint64_t> population) {
  const std::uint64_t people = panel.census().people_from(0);
  const std::vector<Quota> quotas = quotas_for(panel.census(), options);
  const std::vector<CrowdSizes> crowds = panel.poll(quotas, detail::kWholeCrowd);
  std::vector<PopulationCurve> curves;
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    curves.push_back({.points = static_cast<int>(quotas[i].points)});
    if (!crowds[i].empty()) {
      curves.back().sizes =
          draw_curve(crowds[i], people, std::min(people, population.value_or(people)));
    }
  }
  return curves;
}

}  // namespace ashtrace
