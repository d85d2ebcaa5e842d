#include "ashtrace/commands/protect_counts.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/analyses.hpp"
#include "ashtrace/io/private_writers.hpp"
#include "ashtrace/report/manifest_json.hpp"

namespace ashtrace {
namespace {

struct Measured {
  PrivateCounts counts;
  std::string user_column;
};

using Measure = std::function<Measured(const Domain&, Gaps, RandomSource&)>;

Outcome release_counts(const ProtectCountsOptions& options, const Measure& measure) {
  options.budget.check();
  const Gaps gaps = parse_gaps(options.gaps);
  const PrivateRelease release(options);
  const Domain domain = declare_domain(options.traces, options.domain);
  const Charge charge = domain.charge(options.budget);
  release.check(charge);

  RandomSource random = RandomSource::secure();
  const auto [counts, user_column] = measure(domain, gaps, random);
  return release.publish(
      charge,
      {.shape = formatted("{} by {}", counted(domain.places.size(), "place", "places"),
                          counted(domain.timeline.size(), "slot", "slots")),
       .user_column = user_column,
       .cells = counts.cells,
       .measured = counts.measured,
       .manifest = manifest_json(options.budget, domain, gaps, counts),
       .write = [&](const std::string& path) { write_private_counts(path, counts); },
       .write_measurements = [&](const std::string& path) { write_measurements(path, counts); }});
}

}  // namespace

Outcome run_protect_counts(const ProtectCountsOptions& options) {
  return release_counts(options, [&](const Domain& domain, Gaps gaps, RandomSource& random) {
    auto [records, user_column] = read_within(options.traces, domain);
    const Traces traces = to_traces(std::exchange(records, {}), domain.timeline.length);
    Meter meter(options.budget, random);
    return Measured{private_counts(traces, domain.timeline, gaps, meter), user_column};
  });
}

Outcome run_protect_counts(const ProtectCountsOptions& options, Cluster& cluster) {
  return release_counts(options, [&](const Domain& domain, Gaps gaps, RandomSource& random) {
    const auto [records, user_column] = read_within(options.traces, domain, cluster);
    return Measured{private_counts(records, domain.timeline, gaps, options.budget, random),
                    user_column};
  });
}

}  // namespace ashtrace
