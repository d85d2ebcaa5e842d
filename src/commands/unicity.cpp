#include "ashtrace/commands/unicity.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/analyses.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/unicity_json.hpp"
#include "ashtrace/report/unicity_text.hpp"

namespace ashtrace {
namespace {

UnicityOptions settle_options(const UnicityCommandOptions& options) {
  UnicityOptions settled = options.unicity;
  settled.knowledge.slot = SlotLength::parse(options.slot);
  settled.knowledge.within = options.within ? Vagueness::parse(*options.within) : Vagueness();
  settled.subsets = parse_subsets(options.subsets);
  settled.method = parse_unicity_method(options.method);
  settled.check();
  return settled;
}

/// The axes that were given; an empty one is left to its default.
std::optional<SweepAxes> parse_axes(const UnicityCommandOptions& options, SlotLength slot) {
  if (!options.sweep && options.sweep_grids.empty() && options.sweep_slots.empty()) {
    return std::nullopt;
  }
  SweepAxes axes;
  for (const std::string& name : options.sweep_grids) {
    axes.grids.push_back(name == grid_name({}) ? std::nullopt : std::optional(read_grid(name)));
  }
  for (const std::string& name : options.sweep_slots) {
    axes.slots.push_back(SlotLength::parse(name));
  }
  if (axes.slots.empty() && slot.is_none()) {
    axes.slots = {slot};
  }
  return axes;
}

SweepAxes with_defaults(const SweepAxes& axes, const Places& places) {
  const SweepAxes usual = SweepAxes::default_for(places);
  return {axes.grids.empty() ? usual.grids : axes.grids,
          axes.slots.empty() ? usual.slots : axes.slots};
}

/// Gives rows that were read at their own resolution the grid that they would have been read with.
void lay_usual_grid(std::optional<Grid> grid, auto& reading) {
  if (!grid && reading.summary.grid) {
    grid = Grid::default_for(reading.records.places.frame);
  }
  if (grid) {
    reading.records = regrid(std::move(reading.records), *grid);
    reading.summary.grid = grid;
  }
}

Json knowledge_json(const UnicityCommandOptions& options, const Knowledge& knowledge) {
  const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
  return {{"within_m", or_null(knowledge.within.metres)},
          {"within_seconds", or_null(knowledge.within.seconds)},
          {"amount_resolution", options.traces.amount ? Json(knowledge.amount_resolution) : Json()},
          {"known", options.traces.known}};
}

/// `read(source)` gives the records, here or on a cluster, and their summary.
Outcome measure(const UnicityCommandOptions& options, const auto& read) {
  const UnicityOptions unicity = settle_options(options);
  const Knowledge& knowledge = unicity.knowledge;
  const std::optional<SweepAxes> axes = parse_axes(options, knowledge.slot);
  const auto grid =
      options.traces.grid ? std::optional(read_grid(*options.traces.grid)) : std::nullopt;
  const bool has_curve = options.curve || options.population;
  if (axes) {
    check_sweep(unicity);
  }
  if (has_curve) {
    check_population(unicity, options.population);
  }

  TraceSource source = options.traces;
  source.needs_times = !knowledge.slot.is_none() || !options.sweep_slots.empty();
  source.at_own_resolution = axes || (knowledge.within.metres && !grid);
  auto reading = read(source);
  std::optional<Sweep> sweep;
  if (axes) {
    sweep = sweep_unicity(reading.records, with_defaults(*axes, reading.records.places), unicity);
    lay_usual_grid(grid, reading);
  }
  const auto& [records, summary] = reading;
  const std::vector<Unicity> results = measure_unicity(records, unicity);

  const auto slot = knowledge.within.seconds ? std::nullopt : std::optional(knowledge.slot);
  Json json = {{"unicity", unicity_json(results)},
               {"subsets", options.subsets},
               {"knowledge", knowledge_json(options, knowledge)},
               {"input", input_json(summary, outline(records), slot)}};
  std::string text = input_text(summary, outline(records), slot) +
                     knowledge_text(knowledge, options.traces.amount, options.traces.known) +
                     unicity_text(results, unicity.subsets);
  if (sweep) {
    json["sweep"] = sweep_json(*sweep);
    text += sweep_text(*sweep);
  }
  if (has_curve) {
    const auto curves = unicity_by_population(records, unicity, options.population);
    json["population"] = population_json(curves);
    text += population_text(curves);
  }
  return {text, to_text(json)};
}

}  // namespace

Outcome run_unicity(const UnicityCommandOptions& options) {
  return measure(options, [](const TraceSource& source) { return read_traces(source); });
}

Outcome run_unicity(const UnicityCommandOptions& options, Cluster& cluster) {
  if (options.population) {
    throw UsageError(
        "--population is not served on Spark, as it needs everybody in one order; give a random "
        "sample of the people to the plain unicity, or use --curve for sizes up to the data's own");
  }
  return measure(options, [&](const TraceSource& source) { return read_traces(source, cluster); });
}

}  // namespace ashtrace
