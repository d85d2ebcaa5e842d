#include "ashtrace/report/manifest_json.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/manifest.hpp"
#include "ashtrace/report/flows_json.hpp"

namespace ashtrace {
namespace {

Json levels_json(const MeasuredTable& measured, const Levels& levels) {
  Json list = Json::array();
  for (const Sheet& sheet : measured.sheets) {
    Json level{{"name", levels.name(sheet.level)}, {"blocks", sheet.gains.size()}};
    if (sheet.level < levels.finest()) {
      for (std::size_t column = 0; column < levels.columns(); ++column) {
        level["block_of_slot"].push_back(levels.block_at(sheet.level)[levels.position_of(column)]);
      }
    }
    list.push_back(std::move(level));
  }
  return list;
}

Json measurements_json(const MeasuredTable& measured) {
  Json list = Json::array();
  for (const Measurement& measurement : measured.measurements) {
    list.push_back({{"name", measurement.name},
                    {"values", measurement.values.size()},
                    {"l2_sensitivity", measurement.sensitivity},
                    {"sigma", measurement.sigma},
                    {"budget_share", measurement.share}});
  }
  return list;
}

Json domain_json(const Domain& domain) {
  const Timeline& timeline = domain.timeline;
  const auto label = [&](Seconds instant) {
    const Slot moment{instant, timeline.clock.period_at(instant).offset};
    return Timeline{timeline.clock, timeline.length, {moment}}.label(0);
  };
  Json json{{"places", domain.places.size()},    {"slots", timeline.size()},
            {"from", label(domain.period.from)}, {"to", label(domain.period.to)},
            {"slot", timeline.length.name()},    {"zone", timeline.clock.name()}};
  if (domain.grid) {
    // The name of zones is a path on the holder's machine.
    json["grid"] = domain.grid->zones() != nullptr ? "zones" : domain.grid->name();
  }
  return json;
}

Json spent_json(const Account& account, PrivacyUnit unit) {
  return {{"releases", account.releases(unit)},
          {"epsilon", account.total(unit).epsilon},
          {"delta", account.total(unit).delta}};
}

std::string spent_text(const Account& account) {
  const auto spent = [&](PrivacyUnit unit, const std::string& for_whom) {
    return formatted("{} {}, on {}", describe(account.total(unit)), for_whom,
                     counted(account.releases(unit), "release", "releases"));
  };
  if (account.releases(PrivacyUnit::kTrip) == 0) {
    return spent(PrivacyUnit::kPerson, "in total");
  }
  return (account.releases(PrivacyUnit::kPerson) == 0
              ? ""
              : spent(PrivacyUnit::kPerson, "for each person") + ", and besides ") +
         spent(PrivacyUnit::kTrip, "for each trip");
}

}  // namespace

Json guarantee_json(const std::string& kind, const Budget& budget, PrivacyUnit unit,
                    const Domain& domain, const MeasuredTable& measured, const Levels& levels) {
  return {
      {"format", kManifestFormat},
      {"version", kManifestVersion},
      {"kind", kind},
      {"sha256", nullptr},
      {"epsilon", budget.epsilon},
      {"delta", budget.delta},
      {"protects", privacy_unit_name(unit)},
      {"unit",
       unit == PrivacyUnit::kPerson
           ? "one person, added or removed, over the whole release"
           : "one trip, added or removed; this is weaker than one person, who may have many trips"},
      {"noise", "discrete Gaussian"},
      {"mu", budget.gaussian_mu()},
      {"fixed_point_unit", kUnit},
      {"measurements", measurements_json(measured)},
      {"rescale", measured.rescale},
      {"domain", domain_json(domain)},
      {"raw_measurements",
       "Unbiased for the table after weighting; their noise does not cover the weighting."},
      {"levels", levels_json(measured, levels)}};
}

Json manifest_json(const Budget& budget, const Domain& domain, Gaps gaps,
                   const PrivateCounts& counts) {
  Json json = guarantee_json("counts", budget, PrivacyUnit::kPerson, domain, counts.measured,
                             counts.levels);
  json["gaps"] = gaps == Gaps::kHold ? "hold" : "keep";
  json["count"] =
      "An estimate of the people in a place and slot, from noisy sums; quiet cells are biased.";
  json["margin"] =
      "About 95% of true counts are within this of their estimates. It allows for noise, denoising "
      "and the weighting of heavy users, by a model; a crowd too small to see is not covered.";
  return json;
}

Json manifest_json(const Budget& budget, PrivacyUnit unit, const Domain& domain,
                   const std::optional<StayRule>& rule, const PrivateFlows& flows) {
  Json json = guarantee_json("flows", budget, unit, domain, flows.pairs, flows.levels);
  if (flows.ends) {
    const Json first = measurements_json(*flows.ends);
    json["measurements"].insert(json["measurements"].begin(), first.begin(), first.end());
  }
  json["moves"] = moves_json(rule);
  json["count"] =
      "An estimate of the moves that began in a slot, from noisy sums and a gravity model. It is "
      "the "
      "likeliest middle value, so quiet cells are biased and their sum falls short.";
  json["mean"] = "The mean of the same estimate, which is the one to add up.";
  json["margin"] =
      "About 95% of true counts are within this of their estimates, by the model; a flow too small "
      "to see that the model doesn't expect is not covered.";
  return json;
}

Json account_json(const std::string& source, const Account& account) {
  Json caps = Json::array();
  for (const auto& [span, cap] : account.caps) {
    Json json{{"per", cap_span_name(span)},
              {"epsilon", cap.epsilon},
              {"delta", cap.delta ? Json(*cap.delta) : Json()},
              {"unit", privacy_unit_name(cap.unit)}};
    if (span != CapSpan::kLifetime) {
      json["periods"] = Json::array();
      for (const auto& [first_day, spent] : account.totals_by(span, cap.unit)) {
        json["periods"].push_back(
            {{"from", first_day}, {"epsilon", spent.epsilon}, {"delta", spent.delta}});
      }
    }
    caps.push_back(std::move(json));
  }
  Json json{{"source", source},
            {"releases", account.charges.size()},
            {"total_epsilon", account.total().epsilon},
            {"total_delta", account.total().delta},
            {"caps", std::move(caps)}};
  if (account.releases(PrivacyUnit::kTrip) > 0) {
    // The totals are bounds for a person, and there is none now.
    json["total_epsilon"] = json["total_delta"] = nullptr;
    json["per_person"] = spent_json(account, PrivacyUnit::kPerson);
    json["per_trip"] = spent_json(account, PrivacyUnit::kTrip);
  }
  return json;
}

std::string account_text(const std::string& source, const Account& account) {
  std::string text = formatted("The source '{}' has spent {}{}.\n", source, spent_text(account),
                               account.caps.empty() ? ", and has no cap" : "");
  if (account.releases(PrivacyUnit::kTrip) > 0) {
    text += "  A budget for each trip sets no bound on what a person loses.\n";
  }
  for (const auto& [span, cap] : account.caps) {
    const bool is_lifetime = span == CapSpan::kLifetime;
    text +=
        formatted("  Cap {}: {}{}\n", is_lifetime ? "in total" : "for each " + cap_span_name(span),
                  describe(cap), cap.unit == PrivacyUnit::kTrip ? " for each trip" : "");
    if (!is_lifetime) {
      for (const auto& [first_day, spent] : account.totals_by(span, cap.unit)) {
        text += formatted("    from {}: {}\n", first_day, describe(spent));
      }
    }
  }
  return text;
}

}  // namespace ashtrace
