#include "ashtrace/commands/wifi_plan.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "ashtrace/report/page.hpp"

namespace ashtrace {
namespace {

Json share_json(const Interval& share) {
  return {{"estimate", share.estimate}, {"low", share.low}, {"high", share.high}};
}

Json setting_json(const WifiSetting& setting) {
  return {{"bits", setting.bits},
          {"rotate", key_period_name(setting.period)},
          {"error", setting.bayes_error.value_or(setting.error)},
          {"method", setting.bayes_error ? "bayes" : "moments"},
          {"moments_error", setting.error},
          {"linked", share_json(setting.linked)},
          {"linked_when_quiet", share_json(setting.linked_when_quiet)},
          {"commuters_isolated", share_json(setting.commuters_isolated)}};
}

std::string advice(const WifiPlan& plan, double precision) {
  if (!plan.recommended) {
    return formatted(
        "No setting keeps every share within {:g} points: the chance of who came alone gives "
        "{:.2f}. Survey for more --days, or add a sensor where routes look alike.\n",
        precision, plan.sampling_error);
  }
  const WifiSetting& best = plan.settings[*plan.recommended];
  return formatted(
      "Use --bits {} --rotate {}: every share is within {:.2f} points, 95 times in 100.\n"
      "Someone with the sightings can still follow {} of journeys from entry to exit, and {} in "
      "quiet hours, and recognise {} of commuters on another day.\n",
      best.bits, key_period_name(best.period), best.bayes_error.value_or(best.error),
      percent(best.linked.estimate), percent(best.linked_when_quiet.estimate),
      percent(best.commuters_isolated.estimate));
}

}  // namespace

Outcome run_wifi_plan(const WifiPlanCommandOptions& options) {
  if (options.report) {
    check_output(*options.report, {options.layout});
  }
  const WifiPlan plan = plan_wifi(read_layout(options.layout), options.plan);
  const StationOptions& traffic = options.plan.station;
  Json json{
      {"recommended", plan.recommended ? setting_json(plan.settings[*plan.recommended]) : Json()},
      {"precision", options.plan.precision},
      {"sampling_error", plan.sampling_error},
      {"device_error", plan.device_error},
      {"drift_error", plan.drift_error},
      {"assumed",
       {{"rate", traffic.rate},
        {"quiet_rate", plan.quiet_rate},
        {"hours", traffic.hours},
        {"days", traffic.days},
        {"bursts", traffic.bursts},
        {"missed", traffic.missed},
        {"no_device", traffic.no_device},
        {"drift", traffic.drift},
        {"horizon", options.plan.horizon}}},
      {"settings", Json::array()}};
  for (const WifiSetting& setting : plan.settings) {
    json["settings"].push_back(setting_json(setting));
  }
  if (options.report) {
    write_text_file(*options.report, render_page("wifi_plan", json));
  }
  return {advice(plan, options.plan.precision) +
              formatted("Whatever the bits, who carries a device moves a share by up to {:.1f} "
                        "points, and {} days of drift by {:.1f}, under the assumed --no-device and "
                        "--drift.\n",
                        plan.device_error, options.plan.horizon, plan.drift_error),
          to_text(json)};
}

}  // namespace ashtrace
