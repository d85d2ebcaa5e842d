#include "ashtrace/audit/wifi_plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "ashtrace/audit/wifi_risk.hpp"
#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"

namespace ashtrace {
namespace {

constexpr std::array kBits{4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16};
constexpr std::array<Seconds, 5> kPeriods{5 * kMinute, 15 * kMinute, kHour, kDay, 0};
/// The sampler is tried where moments are within this factor of the precision.
constexpr double kSamplerGain = 3;
/// It is tried on about so many sightings, and where each could be joined to only so many others.
constexpr double kTrialSightings = 8000;
constexpr double kMostTrialCandidates = 12;
constexpr int kTrialIterations = 120;
/// A lucky trial is believed only as far as the gain that whole days have shown.
constexpr double kMostScaledGain = 2;
/// In points: what trains' bursts leave in its estimates, however long the survey.
constexpr double kSamplerBias = 0.2;
/// How much the share who carry a device is taken to differ between routes that don't state it.
constexpr double kCarryingDeviation = 0.03;
constexpr int kWatchedDays = 6;

/// In points: the widest margin, or the worst real error if that is larger.
double error_of(const Station& station, const Layout& layout, const WifiPlanOptions& options,
                const IdScheme& scheme, FlowMethod method) {
  if (station.sightings.items.empty()) {
    return 100;
  }
  const StationOptions& traffic = options.station;
  const StationFlows flows =
      estimate_flows(with_short_ids(station.sightings, scheme, traffic.seed), layout,
                     {.method = method,
                      .bits = scheme.bits,
                      .period = scheme.period,
                      .missed = traffic.missed,
                      .changes = traffic.changes,
                      .iterations = kTrialIterations,
                      .seed = traffic.seed});
  double error = 0;
  for (std::size_t route = 0; route < flows.routes.size(); ++route) {
    const auto [estimate, low, high] = flows.routes[route].share;
    error = std::max(
        {error, high - estimate, estimate - low, std::abs(estimate - station.share_of(route))});
  }
  return 100 * error;
}

/// The sampler is slow, so a long survey is judged by how the two methods compare on a short one.
std::optional<double> sampler_error(const Station& survey, const Layout& layout,
                                    const WifiPlanOptions& options, const WifiSetting& setting) {
  StationOptions traffic = options.station;
  const double hours = traffic.hours * traffic.days;
  const double sightings_an_hour = survey.sightings.items.size() / hours;
  double longest_s = 0;
  for (const Route& route : layout.routes) {
    longest_s = std::max(longest_s, std::reduce(route.seconds.begin(), route.seconds.end(), 10.0));
  }
  if (std::ldexp(sightings_an_hour * longest_s / kHour, -setting.bits) > kMostTrialCandidates) {
    return std::nullopt;
  }
  const IdScheme scheme{setting.bits, setting.period};
  const double trial_hours = std::ceil(kTrialSightings / sightings_an_hour);
  if (hours <= 2 * trial_hours) {
    return error_of(survey, layout, options, scheme, FlowMethod::kBayes);
  }
  traffic.days = std::ceil(trial_hours / traffic.hours);
  traffic.hours = trial_hours / traffic.days;
  traffic.drift = 0;
  const Station trial = simulate_station(layout, traffic);
  const double gain = error_of(trial, layout, options, scheme, FlowMethod::kMoments) /
                      error_of(trial, layout, options, scheme, FlowMethod::kBayes);
  return std::min(setting.error, setting.error / std::min(gain, kMostScaledGain) +
                                     (traffic.bursts > 0 ? kSamplerBias : 0));
}

/// In points: how far `change` moves the worst share, 95 times in 100.
double error_from(const Layout& layout, std::uint64_t seed,
                  const std::function<void(std::vector<double>&, SeededRandom&)>& change) {
  SeededRandom random(seed);
  std::vector<double> shares;
  std::ranges::transform(layout.routes, std::back_inserter(shares), &Route::share);
  drift_shares(shares, 0, random);
  std::vector<double> errors(1000);
  for (double& error : errors) {
    std::vector<double> changed = shares;
    change(changed, random);
    drift_shares(changed, 0, random);
    for (std::size_t route = 0; route < shares.size(); ++route) {
      error = std::max(error, 100 * std::abs(changed[route] - shares[route]));
    }
  }
  std::ranges::sort(errors);
  return errors[errors.size() * 95 / 100];
}

void measure_settings(const Station& survey, const Layout& layout, const WifiPlanOptions& options,
                      WifiPlan& plan) {
  // Risk depends on the rate alone, so a short spell shows it. Repeats hide nobody, and would only
  // confuse our attack.
  const auto spell_at = [&](double rate, double devices) {
    StationOptions spell = options.station;
    spell.rate = rate;
    spell.days = 1;
    const double quarters = std::ceil(devices / (rate * (1 - spell.no_device) * 15 * kMinute));
    spell.hours = std::min(quarters / 4, 24.0);
    spell.repeats = 0;
    return spell;
  };
  const StationOptions rush = spell_at(options.station.rate, 4000);
  const StationOptions lull = spell_at(plan.quiet_rate, 2500);
  const Station busy = simulate_station(layout, rush);
  const Station quiet = simulate_station(layout, lull);
  StationOptions traffic = rush;
  traffic.changes = 0;
  traffic.days = kWatchedDays;
  traffic.commuters = 0.5;
  traffic.drift = 0;
  const Station week = simulate_station(layout, traffic);

  plan.settings.resize(kBits.size() * kPeriods.size());
  Progress progress("Simulating settings", plan.settings.size());
  parallel_tasks(plan.settings.size(), [&](std::size_t i) {
    const IdScheme scheme{kBits[i / kPeriods.size()], kPeriods[i % kPeriods.size()]};
    plan.settings[i] = {
        scheme.bits,
        scheme.period,
        error_of(survey, layout, options, scheme, FlowMethod::kMoments),
        std::nullopt,
        entries_linked(busy, rush, layout, scheme),
        entries_linked(quiet, lull, layout, scheme),
        commuters_isolated(week, with_short_ids(week.sightings, scheme, traffic.seed))};
    progress.advance();
  });
}

/// Bisects the number of bits, each with the shortest period that costs little more than a day.
void recommend(const Station& survey, const Layout& layout, const WifiPlanOptions& options,
               WifiPlan& plan) {
  for (std::size_t low = 0, high = kBits.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const auto rotating =
        std::span(plan.settings).subspan(middle * kPeriods.size(), kPeriods.size() - 1);
    const double bearable = std::max(options.precision, 1.3 * rotating.back().error);
    WifiSetting& setting = *std::ranges::find_if(
        rotating, [&](const WifiSetting& one) { return !(one.error > bearable); });
    if (setting.error > options.precision && setting.error < kSamplerGain * options.precision) {
      setting.bayes_error = sampler_error(survey, layout, options, setting);
    }
    if (setting.bayes_error.value_or(setting.error) <= options.precision) {
      plan.recommended = &setting - plan.settings.data();
      high = middle;
    } else {
      low = middle + 1;
    }
  }
}

}  // namespace

void WifiPlanOptions::check() const {
  station.check();
  check_range("--precision", precision, 0.01, 50);
  check_range("--quiet-rate", quiet_rate.value_or(station.rate), 1e-4, station.rate);
  check_range("--horizon", horizon, 0, 3660);
  check_range("--rate", station.rate, 1e-4, 100);
  check_range("the survey's passengers", station.rate * station.hours * kHour * station.days, 0,
              2e6);
}

WifiPlan plan_wifi(const Layout& layout, const WifiPlanOptions& options) {
  options.check();
  StationOptions traffic = options.station;
  traffic.drift = 0;
  const Station survey = simulate_station(layout, traffic);
  WifiPlan plan{.quiet_rate = options.quiet_rate.value_or(std::max(traffic.rate / 20, 1e-4))};
  measure_settings(survey, layout, options, plan);
  recommend(survey, layout, options, plan);
  for (const std::uint64_t devices : survey.devices) {
    const Interval share = wilson_interval(devices, survey.journeys.size());
    plan.sampling_error = std::max(plan.sampling_error, 50 * (share.high - share.low));
  }
  plan.device_error = error_from(layout, traffic.seed, [&](auto& shares, SeededRandom& random) {
    for (std::size_t route = 0; route < shares.size(); ++route) {
      const double guess =
          traffic.no_device > 0 ? traffic.no_device + kCarryingDeviation * random.normal() : 0;
      shares[route] *= 1 - layout.routes[route].no_device.value_or(std::clamp(guess, 0.0, 0.999));
    }
  });
  plan.drift_error = error_from(layout, traffic.seed, [&](auto& shares, SeededRandom& random) {
    drift_shares(shares, options.station.drift * std::sqrt(options.horizon), random);
  });
  return plan;
}

}  // namespace ashtrace
