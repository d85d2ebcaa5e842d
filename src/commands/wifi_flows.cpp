#include "ashtrace/commands/wifi_flows.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "ashtrace/report/page.hpp"
#include "ashtrace/report/wifi_json.hpp"

namespace ashtrace {
namespace {

std::string seconds_text(const std::optional<Interval>& time) {
  return time ? formatted(", {:.0f} s ({:.0f} to {:.0f})", time->estimate, time->low, time->high)
              : "";
}

std::string whole(double number) { return with_commas(std::llround(number)); }

std::string flows_text(const StationFlows& flows, const Layout& layout) {
  std::string text = formatted("From {}, with 95% intervals:\n",
                               counted(flows.sightings, "sighting", "sightings"));
  std::size_t width = 0;
  for (const Route& route : layout.routes) {
    width = std::max(width, route.name.size());
  }
  for (std::size_t route = 0; const RouteFlow& flow : flows.routes) {
    text += formatted("  {:{}}  {:4.1f}% ({:.1f} to {:.1f}), {} passengers{}\n",
                      layout.routes[route++].name, width, 100 * flow.share.estimate,
                      100 * flow.share.low, 100 * flow.share.high, whole(flow.passengers.estimate),
                      seconds_text(flow.total_seconds));
  }
  for (const PairFlow& pair : flows.pairs) {
    text += pair.seconds ? formatted("  {} to {}: {} passengers ({} to {}){}\n", pair.from, pair.to,
                                     whole(pair.passengers.estimate), whole(pair.passengers.low),
                                     whole(pair.passengers.high), seconds_text(pair.seconds))
                         : "";
  }
  if (std::ranges::any_of(flows.pairs, [](const PairFlow& pair) { return !pair.seconds; })) {
    text += "  No other flow stands clear of chance.\n";
  }
  if (flows.missed.estimate > 0.005 || flows.repeats > 0) {
    text += formatted("Sensors miss {} of devices, and {} of sightings are repeats.\n",
                      percent(flows.missed.estimate), percent(flows.repeats));
  }
  for (const std::string& note : flows.notes) {
    text += note + '\n';
  }
  return text + "Only passengers with a device are counted.\n";
}

}  // namespace

Outcome run_wifi_flows(const WifiFlowsOptions& options) {
  StationFlowOptions settings = options.flows;
  settings.method = parse_flow_method(options.method);
  settings.period =
      options.rotate ? std::optional(parse_key_period(*options.rotate)) : std::nullopt;
  settings.longest = std::llround(std::min(parse_seconds("--max-travel", options.max_travel), 1e9));
  settings.check();
  if (options.report) {
    std::vector<std::string> inputs = options.source.paths;
    inputs.push_back(options.layout.value_or(""));
    check_output(*options.report, inputs);
  }
  const Layout layout = options.layout ? read_layout(*options.layout) : Layout();
  const auto [sightings, left_out] = read_sightings(options.source, Identifier::kShortId);
  StationFlows flows = options.layout ? estimate_flows(sightings, layout, settings)
                                      : estimate_flows(sightings, settings);
  if (left_out > 0) {
    flows.notes.push_back(
        formatted("Left out {} with no time, sensor or ID.", counted(left_out, "row", "rows")));
  }
  Json json = to_json(flows, layout);
  json.update({{"method", options.layout ? options.method : "moments"},
               {"bits", settings.bits},
               {"left_out", left_out}});
  if (options.report) {
    write_text_file(*options.report, render_page("wifi_flows", json));
  }
  return {flows_text(flows, layout), to_text(json)};
}

}  // namespace ashtrace
