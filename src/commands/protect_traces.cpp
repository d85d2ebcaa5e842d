#include "ashtrace/commands/protect_traces.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/geojson.hpp"
#include "ashtrace/io/key_file.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/writers.hpp"
#include "ashtrace/protect/trace_defences.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/link_json.hpp"

namespace ashtrace {
namespace {

constexpr std::string_view kWarning =
    "None of these defences is a guarantee for a whole trace: people may still be singled out or "
    "linked. Before publishing, attack the release with `unicity` and `link`, or see `audit "
    "--defences`. `protect counts` makes a release that has a guarantee.";

SlotLength parse_rotation(const std::string& text) {
  try {
    return SlotLength::parse(text);
  } catch (const UsageError&) {
    throw UsageError(formatted("--rotate must look like 6h, 1d, 1w or 1mo, not '{}'", text));
  }
}

TraceDefence to_defence(const ProtectTracesOptions& options) {
  TraceDefence defence{.slot = SlotLength::parse(options.slot),
                       .response = options.response,
                       .swap = options.swap,
                       .merge = options.merge,
                       .hide_below = options.hide_below};
  if (options.noise) {
    defence.noise_m = parse_metres("--noise", *options.noise);
  }
  if (options.source.grid) {
    defence.grid = read_grid(*options.source.grid);
  }
  if (options.rotate) {
    defence.rotate = parse_rotation(*options.rotate);
  }
  defence.check();
  return defence;
}

Secret read_or_make_key(const std::string& path, RandomSource& random) {
  if (!std::filesystem::exists(path)) {
    write_key_file(path, {KeyUse::kPseudonyms, draw_secret(random)});
  }
  return read_key_file(path, KeyUse::kPseudonyms).secret;
}

/// Noise is added to the true position, so the grid is laid afterwards.
TraceReading read_true_positions(TraceSource source) {
  // With a grid, a row's coordinates count and the name beside them doesn't.
  source.at_own_resolution = !source.grid || source.places;
  source.grid = source.at_own_resolution ? std::nullopt : std::optional<std::string>("exact");
  TraceReading reading = read_traces(source);
  if (const std::uint64_t averaged = reading.summary.averaged_places; averaged > 0) {
    throw InputError(formatted(
        "the rows give {} more than one position, and their mean would be published with no "
        "defence; give the places' own positions with --places, or use --grid",
        counted(averaged, "named place", "named places")));
  }
  return reading;
}

std::string utility_text(const TraceUtility& utility) {
  std::string text = formatted("Cost: {} of the points' worth is lost; {} are hidden",
                               percent(utility.loss), percent(utility.hidden));
  if (utility.mean_error_m) {
    text += formatted(", and the rest are {:.0f} m off on average", *utility.mean_error_m);
  }
  return text +
         formatted(
             ".\nTimes are {:.0f} min early on average, counts by place and slot are {:.0f}% "
             "off, and {} of people's steps can still be followed.\n",
             utility.mean_time_error_seconds / kMinute, 100 * utility.count_error,
             percent(utility.steps_kept));
}

}  // namespace

Outcome run_protect_traces(const ProtectTracesOptions& options) {
  TraceDefence defence = to_defence(options);
  std::vector<std::string> inputs = options.source.inputs();
  check_output(options.output, inputs);
  RandomSource random = RandomSource::secure();
  if (options.key) {
    defence.key = read_or_make_key(*options.key, random);
    check_output(options.output, {*options.key});
  }

  const auto [records, summary] = read_true_positions(options.source);
  if (!defence.grid && records.places.names.empty()) {
    defence.grid = Grid::default_for(records.places.frame);
  }
  const DefendedTraces defended = defend_traces(records, defence, random);
  const Records& release = defended.release;
  if (release.people.empty()) {
    throw InputError(
        "the defence hides every point, so nothing was written; lower --hide-below or --merge, or "
        "use a coarser --grid or --slot");
  }
  write_records(options.output, release);

  return {formatted("Read {} of {}.\n{}Defence: pseudonyms, {}\n",
                    counted(summary.rows_used, "row", "rows"),
                    counted(records.people.size(), "person", "people"), caveats_text(summary),
                    defence.arguments()) +
              formatted("Wrote {} of {} to {}, with no other column of the input.\n",
                        counted(release.rows.items.size(), "point", "points"),
                        counted(release.people.size(), "pseudonym", "pseudonyms"), options.output) +
              utility_text(defended.utility) + std::string(kWarning) + '\n',
          to_text({{"people", records.people.size()},
                   {"rows_used", summary.rows_used},
                   {"left_out", summary.left_out},
                   {"defence", defence.arguments()},
                   {"pseudonyms", release.people.size()},
                   {"points", release.rows.items.size()},
                   {"utility", to_json(defended.utility)},
                   {"guarantee", false},
                   {"warning", kWarning},
                   {"output", options.output}})};
}

}  // namespace ashtrace
