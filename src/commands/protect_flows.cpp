#include "ashtrace/commands/protect_flows.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/private_writers.hpp"
#include "ashtrace/report/flows_json.hpp"
#include "ashtrace/report/manifest_json.hpp"

namespace ashtrace {
namespace {

std::string describe_shortfall(const EstimatedFlows& estimate) {
  double counts = 0;
  double means = 0;
  for (std::size_t cell = 0; cell < estimate.cells.size(); ++cell) {
    counts += estimate.cells[cell].count;
    means += estimate.means[cell];
  }
  return counts >= 0.97 * means
             ? ""
             : formatted(
                   "Many cells are likeliest to be empty, so the counts hold {} of the moves; for "
                   "totals, add up the column 'mean'.\n",
                   percent(counts / means));
}

}  // namespace

Outcome run_protect_flows(const ProtectFlowsOptions& options) {
  RandomSource random = RandomSource::secure();
  Meter meter(options.budget, random);
  const PrivateRelease release(options);
  const Domain domain = declare_domain(options.traces, options.domain);
  check_flows_size(domain.places.size(), domain.timeline.size());

  const auto [moves, user_column] = read_moves_within(options.traces, domain, options.stays);
  // The header alone says whether there are IDs.
  const PrivacyUnit unit = moves.has_ids ? PrivacyUnit::kPerson : PrivacyUnit::kTrip;
  const Charge charge = domain.charge(options.budget, unit);
  release.check(charge);
  const PrivateFlows flows = private_flows(moves, domain.timeline, meter);
  Outcome outcome = release.publish(
      charge,
      {.shape =
           formatted("the flows among {} in {}", counted(domain.places.size(), "place", "places"),
                     counted(domain.timeline.size(), "slot", "slots")),
       .user_column = user_column,
       .cells = flows.estimate.cells,
       .measured = flows.pairs,
       .manifest = manifest_json(options.budget, unit, domain, moves.rule, flows),
       .write = [&](const std::string& path) { write_private_flows(path, flows); },
       .write_measurements = [&](const std::string& path) { write_measurements(path, flows); }});
  outcome.summary += moves_text(moves.rule);
  if (!moves.rule && moves.has_ids) {
    outcome.summary += "Any trip with a blank ID is left out, as its rider can't be protected.\n";
  }
  outcome.summary += describe_shortfall(flows.estimate);
  return outcome;
}

}  // namespace ashtrace
