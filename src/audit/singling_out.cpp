#include "ashtrace/audit/singling_out.hpp"

#include <algorithm>

#include "ashtrace/base/steps.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kMostTargets = 20000;
constexpr std::size_t kPlacesListed = 10;
constexpr std::size_t kPlacesMapped = 2000;
/// A search that ends early gives an upper bound.
constexpr std::uint64_t kRiskWorkLimit = 1'000'000;

std::vector<RiskSummary> summarise_attacks(const Subject& subject) {
  RiskOptions options{.points = 2, .slot = subject.settings().slot, .work_limit = kRiskWorkLimit};
  options.targets = sample_people(subject.records().people, kMostTargets, subject.settings().seed);
  std::vector<RiskSummary> summaries;
  for (const Attack attack : {Attack::kLocationTime, Attack::kUniqueLocation, Attack::kHomeWork}) {
    const ProgressStep step(0.1);
    options.attack = attack;
    summaries.push_back(summarise_risks(assess_risk(subject.records(), options), options));
  }
  return summaries;
}

Exposures busiest_located(Exposures exposures) {
  std::vector<ExposedPlace>& places = exposures.places;
  std::erase_if(places, [](const ExposedPlace& place) { return !place.position.is_located(); });
  std::ranges::stable_sort(places, std::greater{},
                           [](const ExposedPlace& place) { return place.exposure.people; });
  places.resize(std::min(places.size(), kPlacesMapped));
  return exposures;
}

}  // namespace

SinglingOut assess_singling_out(const Subject& subject) {
  const AuditSettings& settings = subject.settings();
  const UnicityOptions options{
      .points = settings.points, .knowledge = {.slot = settings.slot}, .seed = settings.seed};
  UnicityOptions own_options = options;
  own_options.knowledge.slot = subject.own_slot();
  const SweepAxes axes = SweepAxes::default_for(subject.own().places);

  SinglingOut result{
      .unicity = as_step(0.05, [&] { return measure_unicity(subject.records(), options); }),
      .own_unicity = as_step(0.05, [&] { return measure_unicity(subject.own(), own_options); }),
      .sweep = as_step(0.4, [&] { return sweep_unicity(subject.own(), axes, options); }),
      .population = as_step(
          0.15,
          [&] { return unicity_by_population(subject.records(), options, settings.population); }),
      .risks = summarise_attacks(subject),
      .exposure = find_exposures(subject.traces(), subject.traces().places.size())};
  result.map = busiest_located(result.exposure);
  std::ranges::stable_sort(result.exposure.places, std::greater{}, [](const ExposedPlace& place) {
    return std::pair(place.exposure.risk, place.exposure.people);
  });
  result.exposure.places.resize(std::min(result.exposure.places.size(), kPlacesListed));
  return result;
}

}  // namespace ashtrace
