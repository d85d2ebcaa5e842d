#include <memory>

#include "ashtrace/cli/input_arguments.hpp"
#include "ashtrace/commands/simulate_station.hpp"
#include "ashtrace/commands/wifi_anonymize.hpp"
#include "ashtrace/commands/wifi_flows.hpp"
#include "ashtrace/commands/wifi_plan.hpp"

namespace ashtrace::cli {
namespace {

constexpr const char* kLayoutHelp = "A TOML file of routes, or euston";
constexpr const char* kFlipHelp = "The chance that each bit of an ID is flipped";
constexpr const char* kMissedHelp = "The chance that a sensor misses a device";
constexpr const char* kChangesHelp = "The chance that a device changes its address on a leg";

Arguments table_arguments(TableSource& source) {
  return {{"--columns", &source.columns, "NAMES", "The columns of a file with no header"},
          {"--zone", &source.zone, "ZONE", "The local time zone, such as Europe/London"},
          {"--time-format", &source.time_format, "FORMAT",
           "day-first, month-first, a pattern, or s, ms, us or ns since 1970"},
          {"--encoding", &source.encoding, "NAME", "The text encoding, if not UTF-8"}};
}

Arguments traffic_arguments(std::string& layout, StationOptions& station) {
  return {
      {"--layout", &layout, "FILE", kLayoutHelp},
      {"--rate", &station.rate, "N", "Passengers a second"},
      {"--hours", &station.hours, "N", "Hours open each day"},
      {"--days", &station.days, "N", "How many days"},
      {"--bursts", &station.bursts, "SHARE", "The share of passengers who come off trains"},
      {"--missed", &station.missed, "CHANCE", kMissedHelp},
      {"--repeats", &station.repeats, "N", "Further sightings as a device passes, on average"},
      {"--changes", &station.changes, "CHANCE", kChangesHelp},
      {"--no-device", &station.no_device, "SHARE",
       "Passengers with no device, on routes that don't give their own"},
      {"--drift", &station.drift, "SHARE", "By how much of itself a route's share moves in a day"},
      {"--seed", &station.seed, "N", "Another seed gives other passengers"}};
}

}  // namespace

Command wifi_key_command() {
  const auto options = std::make_shared<WifiKeyOptions>();
  return {"wifi key",
          "Make the key that a station's sensors share",
          "ashtrace wifi key --rotate 15min -o station.key",
          {{"-o,--output", &options->output, "FILE", "Where to write the key", true},
           {"--rotate", &options->rotate, "LENGTH", "How often the key changes, or none"},
           {"--from", &options->from, "TIME", "When the key begins, in UTC (default: now)"}},
          [options] { return run_wifi_key(*options); }};
}

Command wifi_anonymize_command() {
  const auto options = std::make_shared<WifiAnonymizeOptions>();
  return {"wifi anonymize", "Turn MAC addresses into short IDs that many devices share",
          "ashtrace wifi anonymize captures.csv --bits 8 -o sightings.csv",
          Arguments{{"CAPTURES", &options->source.paths, "FILE",
                     "Files of time,sensor,mac; with none, standard input is filtered as it comes"},
                    {"--bits", &options->bits, "N",
                     "The length of an ID; `wifi plan` recommends one", true},
                    {"-o,--output", &options->output, "FILE",
                     "Where to write time,sensor,id (for a stream, default: standard output)"},
                    {"--key", &options->key, "FILE",
                     "From `wifi key`; a stream needs it, and moves it forward"},
                    {"--rotate", &options->rotate, "LENGTH",
                     "How often the key changes, or none (default: the key's, or 15min)"},
                    {"--flip", &options->flip, "CHANCE", kFlipHelp},
                    {"--sensor", &options->sensor, "NAME", "The sensor of every row"}} +
              table_arguments(options->source),
          [options] { return run_wifi_anonymize(*options); }};
}

Command wifi_flows_command() {
  const auto options = std::make_shared<WifiFlowsOptions>();
  StationFlowOptions& flows = options->flows;
  return {"wifi flows", "The share and the time of each route, from short IDs",
          "ashtrace wifi flows sightings.csv --layout station.toml --bits 8 --rotate 15min",
          Arguments{{"SIGHTINGS", &options->source.paths, "FILE", "Files of time,sensor,id", true},
                    {"--bits", &flows.bits, "N", "The length of the IDs", true},
                    {"--layout", &options->layout, "FILE",
                     "A TOML file of routes, or euston; with none, flows between pairs of sensors"},
                    {"--rotate", &options->rotate, "LENGTH",
                     "How often keys changed, or none (default: found from the sightings)"},
                    {"--method", &options->method, "naive|moments|bayes", "How to estimate"},
                    {"--flip", &flows.flips, "CHANCE", kFlipHelp},
                    {"--missed", &flows.missed, "CHANCE",
                     std::string(kMissedHelp) + " (default: learned)"},
                    {"--changes", &flows.changes, "CHANCE", kChangesHelp},
                    {"--iterations", &flows.iterations, "N",
                     "Iterations of each chain (default: until they agree, within a work limit)"},
                    {"--max-travel", &options->max_travel, "LENGTH",
                     "With no layout, the longest journey to look for"},
                    {"--report", &options->report, "FILE", "Write a page with a flow diagram"},
                    {"--seed", &flows.seed, "N", "For the sampler"}} +
              table_arguments(options->source),
          [options] { return run_wifi_flows(*options); }};
}

Command wifi_plan_command() {
  const auto options = std::make_shared<WifiPlanCommandOptions>();
  WifiPlanOptions& plan = options->plan;
  return {
      "wifi plan", "The fewest bits and the key period for a station, and their risk",
      "ashtrace wifi plan --layout station.toml --rate 1 --precision 1 --report plan.html",
      Arguments{
          {"--precision", &plan.precision, "POINTS",
           "How near every share must be, in percentage points"},
          {"--quiet-rate", &plan.quiet_rate, "N",
           "Passengers a second in quiet hours (default: a twentieth of --rate)"},
          {"--horizon", &plan.horizon, "DAYS", "For how long the result is to be relied on"},
          {"--report", &options->report, "FILE", "Write a page that plots error against risk"}} +
          traffic_arguments(options->layout, plan.station),
      [options] { return run_wifi_plan(*options); }};
}

Command simulate_station_command() {
  const auto options = std::make_shared<SimulateStationOptions>();
  StationOptions& station = options->station;
  return {
      "simulate station", "Wi-Fi sightings of a station's passengers",
      "ashtrace simulate station --bits 8 --rotate 15min --bursts 0.7 -o sightings.csv",
      Arguments{
          {"-o,--output", &options->output, "FILE",
           "Where to write time,sensor,mac, or with --bits time,sensor,id", true},
          {"--bits", &options->bits, "N", "Write IDs of this length, not addresses"},
          {"--rotate", &options->rotate, "LENGTH",
           "How often the IDs' key changes (default: none)"},
          {"--flip", &options->flip, "CHANCE", kFlipHelp},
          {"--skewed", &station.skewed, "", "Lognormal travel times"},
          {"--slower", &station.slower, "SHARE", "By how much real times exceed the layout's"},
          {"--commuters", &station.commuters, "SHARE", "Passengers who come every day, by habit"}} +
          traffic_arguments(options->layout, station),
      [options] { return run_simulate_station(*options); }};
}

}  // namespace ashtrace::cli
