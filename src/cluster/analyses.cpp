#include "ashtrace/cluster/analyses.hpp"

#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/detail/requests.hpp"

namespace ashtrace {
namespace {

using detail::ask;

class ClusterPanel : public Panel {
 public:
  ClusterPanel(Cluster& cluster, detail::Resolution resolution)
      : cluster_(cluster),
        resolution_(std::move(resolution)),
        census_(ask(cluster, detail::CensusRequest{resolution_})) {}

  const Census& census() const override { return census_; }

  std::vector<CrowdSizes> poll(const std::vector<Quota>& quotas,
                               std::uint32_t enough) const override {
    DrawnSets sets = ask(cluster_, detail::DrawRequest{resolution_, quotas});
    sets.ends.resize(quotas.size());
    return sets.tally(ask(cluster_, detail::CrowdsRequest{resolution_, sets.lists, enough}));
  }

 private:
  Cluster& cluster_;
  detail::Resolution resolution_;
  Census census_;
};

}  // namespace

std::vector<Unicity> measure_unicity(const SpreadRecords& records, const UnicityOptions& options) {
  options.check();
  if (records.rows > 0 && options.enumerates(records.rows)) {
    constexpr std::uint64_t kMostRows = 20'000'000;
    if (records.rows > kMostRows) {
      throw InputError(formatted(
          "enumeration is done by one executor, for up to {} rows, and there are {}; leave out "
          "--method exact, and raise --samples for a narrower interval",
          with_commas(kMostRows), with_commas(records.rows)));
    }
    return ask(*in_one_shard(records).cluster, detail::UnicityRequest{options});
  }
  const ClusterPanel panel(*records.cluster, {options});
  std::vector<Unicity> results = count_people(panel.census(), options);
  sample_unicity(panel, options, ShortTraces::kMatched, results);
  return results;
}

Sweep sweep_unicity(const SpreadRecords& records, const SweepAxes& axes,
                    const UnicityOptions& options) {
  return sweep_unicity(records.places, axes, options,
                       [&](const std::optional<PlaceMap>& cells, SlotLength slot) {
                         detail::Resolution resolution{options, cells};
                         resolution.options.knowledge.slot = slot;
                         return std::make_unique<ClusterPanel>(*records.cluster, resolution);
                       });
}

std::vector<PopulationCurve> unicity_by_population(const SpreadRecords& records,
                                                   const UnicityOptions& options,
                                                   std::optional<std::uint64_t> population) {
  check_population(options, population);
  return unicity_by_population(ClusterPanel(*records.cluster, {options}), options, population);
}

SpreadTraces to_traces(SpreadRecords records, SlotLength length) {
  auto [points, slots] = ask(*records.cluster, detail::SlotsRequest{length});
  Timeline timeline{records.clock, length, std::move(slots)};
  return {std::move(records), std::move(timeline), points};
}

Counts aggregate(const SpreadTraces& traces, Gaps gaps) {
  Counts counts = ask(*traces.records.cluster, detail::CountsRequest{traces.timeline, gaps});
  counts.places = traces.records.places;
  counts.timeline.clock = traces.timeline.clock;
  return counts;
}

PrivateCounts private_counts(const SpreadRecords& records, const Timeline& timeline, Gaps gaps,
                             const Budget& budget, RandomSource& random) {
  MeterOverParts meter(budget, random, [&](const NextQuery& query) {
    return ask(*records.cluster, detail::SumsRequest{timeline, gaps, query});
  });
  return private_counts(Traces{.places = records.places, .timeline = timeline}, timeline, gaps,
                        meter);
}

}  // namespace ashtrace
