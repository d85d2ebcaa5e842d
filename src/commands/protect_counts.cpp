#include "ashtrace/commands/protect_counts.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/private_writers.hpp"
#include "ashtrace/report/manifest_json.hpp"

namespace ashtrace {

Outcome run_protect_counts(const ProtectCountsOptions& options) {
  RandomSource random = RandomSource::secure();
  Meter meter(options.budget, random);
  const Gaps gaps = parse_gaps(options.gaps);
  const PrivateRelease release(options);
  const Domain domain = declare_domain(options.traces, options.domain);
  const Charge charge = domain.charge(options.budget);
  release.check(charge);

  auto [records, user_column] = read_within(options.traces, domain);
  const Traces traces = to_traces(std::exchange(records, {}), domain.timeline.length);
  const PrivateCounts counts = private_counts(traces, domain.timeline, gaps, meter);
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

}  // namespace ashtrace
