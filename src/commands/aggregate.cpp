#include "ashtrace/commands/aggregate.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/analyses.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/writers.hpp"
#include "ashtrace/protect/flow_defence.hpp"
#include "ashtrace/report/flows_json.hpp"
#include "ashtrace/report/input_json.hpp"

namespace ashtrace {
namespace {

std::string describe_defended(const std::string& output, const CountDefence& defence,
                              const std::string& more_options) {
  return formatted(
      "Wrote {}, with the defence: {}. That is no guarantee; see what it is worth with ashtrace "
      "membership {}{}.\n",
      output, defence.name(), more_options, defence.options());
}

Outcome aggregate_flows(const AggregateOptions& options, SlotLength length,
                        const CountDefence& defence, bool is_defended) {
  const MovesReading reading = read_moves(options.traces, length, options.flows.stays);
  const Flows flows = aggregate(reading.moves);
  if (is_defended) {
    write_flows(options.output, hide_and_round(flows, defence));
  } else {
    write_flows(options.output, flows);
  }
  const std::size_t cells = flows.cells.items.size();
  const std::size_t alone = std::ranges::count(flows.cells.items, 1, &Flow::count);
  const Json json = {{"output", options.output},
                     {"defence", defence.name()},
                     {"cells", cells},
                     {"cells_of_one", alone},
                     {"slots", flows.timeline.size()},
                     {"total", reading.moves.people.items.size()},
                     {"moves", moves_json(reading.moves.rule)},
                     {"input", input_json(reading)}};
  return {
      input_text(reading) +
          (is_defended ? describe_defended(options.output, defence, "--flows ")
                       : formatted("Wrote {} to {}, of which {} of one move. Exact flows are not "
                                   "anonymous.\n",
                                   counted(cells, "flow", "flows"), options.output,
                                   counted(alone, "is", "are"))),
      to_text(json)};
}

/// `read(source)` gives the records, here or on a cluster, and their summary.
Outcome count(const AggregateOptions& options, const auto& read) {
  const SlotLength length = SlotLength::parse(options.slot);
  const Gaps gaps = parse_gaps(options.gaps);
  const CountDefence defence = CountDefence::hiding(options.hide_below, options.round_to);
  const bool is_defended = defence.hide_below > 0 || defence.round_to > 1;
  check_output(options.output, options.traces.inputs());
  options.flows.check(gaps);
  if (options.flows.is_wanted) {
    return aggregate_flows(options, length, defence, is_defended);
  }

  TraceSource source = options.traces;
  source.needs_times = !length.is_none();
  auto [records, summary] = read(source);
  if (is_defended && summary.averaged_places > 0) {
    throw InputError(formatted(
        "the rows give {} more than one position, and their mean would give away the people whom "
        "the defence hides; give the places' own positions with --places, or use --grid",
        counted(summary.averaged_places, "named place", "named places")));
  }
  const auto traces = to_traces(std::exchange(records, {}), length);
  const Counts counts = aggregate(traces, gaps);
  if (is_defended) {
    write_counts(options.output, with_hidden_listed(hide_and_round(counts, defence)));
  } else {
    write_counts(options.output, counts);
  }

  const std::size_t cells = counts.cells.items.size();
  const std::size_t alone = std::ranges::count(counts.cells.items, 1, &PlaceCount::count);
  const Json json = {{"output", options.output},
                     {"defence", defence.name()},
                     {"cells", cells},
                     {"cells_of_one", alone},
                     {"slots", counts.timeline.size()},
                     {"largest_total", counts.largest_total()},
                     {"input", input_json(summary, outline(traces))}};
  if (is_defended) {
    return {input_text(summary, outline(traces)) + describe_defended(options.output, defence, ""),
            to_text(json)};
  }
  return {
      input_text(summary, outline(traces)) +
          formatted("Wrote {} to {}, of which {} of one person. Exact counts are not anonymous.\n",
                    counted(cells, "count", "counts"), options.output, counted(alone, "is", "are")),
      to_text(json)};
}

}  // namespace

Outcome run_aggregate(const AggregateOptions& options) {
  return count(options, [](const TraceSource& source) { return read_traces(source); });
}

Outcome run_aggregate(const AggregateOptions& options, Cluster& cluster) {
  if (options.flows.is_wanted) {
    throw UsageError("--flows is not served on Spark; use the plain aggregate");
  }
  return count(options, [&](const TraceSource& source) { return read_traces(source, cluster); });
}

}  // namespace ashtrace
