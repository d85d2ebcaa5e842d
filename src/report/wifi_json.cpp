#include "ashtrace/report/wifi_json.hpp"

#include <nlohmann/json.hpp>

namespace ashtrace {
namespace {

/// As NAME, NAME_low and NAME_high.
void add_figure(Json& json, const std::string& name, const std::optional<Interval>& figure) {
  json[name] = figure ? Json(figure->estimate) : Json();
  json[name + "_low"] = figure ? Json(figure->low) : Json();
  json[name + "_high"] = figure ? Json(figure->high) : Json();
}

Json routes_json(const std::vector<RouteFlow>& flows, const Layout& layout) {
  Json routes = Json::array();
  for (const RouteFlow& flow : flows) {
    Json route{{"name", layout.routes[routes.size()].name},
               {"share", flow.share.estimate},
               {"low", flow.share.low},
               {"high", flow.share.high}};
    add_figure(route, "passengers", flow.passengers);
    add_figure(route, "total_seconds", flow.total_seconds);
    routes.push_back(std::move(route));
  }
  return routes;
}

}  // namespace

Json to_json(const StationFlows& flows, const Layout& layout) {
  Json json{{"routes", routes_json(flows.routes, layout)}};
  for (std::size_t index = 0; index < flows.routes.size(); ++index) {
    Json& route = json["routes"][index];
    for (const char* const list : {"seconds", "seconds_low", "seconds_high", "sensors"}) {
      route[list] = Json::array();
    }
    for (const Interval& leg : flows.routes[index].seconds) {
      route["seconds"].push_back(leg.estimate);
      route["seconds_low"].push_back(leg.low);
      route["seconds_high"].push_back(leg.high);
    }
    for (const SensorId sensor : layout.routes[index].sensors) {
      route["sensors"].push_back(layout.sensors[sensor]);
    }
  }
  for (const char* const list : {"hours", "confused", "pairs"}) {
    json[list] = Json::array();
  }
  for (const HourFlows& hour : flows.hours) {
    json["hours"].push_back({{"hour", hour.hour}, {"routes", routes_json(hour.routes, layout)}});
  }
  for (const auto& [routes, share] : flows.confused) {
    Json names = Json::array();
    for (const std::size_t route : routes) {
      names.push_back(layout.routes[route].name);
    }
    json["confused"].push_back(
        {{"routes", names}, {"share", share.estimate}, {"low", share.low}, {"high", share.high}});
  }
  for (const PairFlow& flow : flows.pairs) {
    Json pair{{"from", flow.from}, {"to", flow.to}};
    add_figure(pair, "passengers", flow.passengers);
    add_figure(pair, "seconds", flow.seconds);
    json["pairs"].push_back(std::move(pair));
  }
  json["sightings"] = flows.sightings;
  json["rotate"] = key_period_name(flows.period);
  add_figure(json, "missed", flows.missed);
  json["repeats"] = flows.repeats;
  json["convergence"] = nullptr;
  if (const auto& check = flows.convergence) {
    json["convergence"] = {{"converged", check->has_converged()},
                           {"chains", check->chains},
                           {"iterations", check->iterations},
                           {"r_hat", check->r_hat},
                           {"effective_draws", check->effective_draws}};
  }
  json["notes"] = flows.notes;
  return json;
}

}  // namespace ashtrace
