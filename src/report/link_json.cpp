#include "ashtrace/report/link_json.hpp"

#include <nlohmann/json.hpp>

#include "ashtrace/protect/trace_defences.hpp"
#include "ashtrace/risk/linkability.hpp"

namespace ashtrace {
namespace {

Json share_json(const Interval& share) {
  return {{"estimate", share.estimate}, {"low", share.low}, {"high", share.high}};
}

}  // namespace

Json to_json(const Linkability& linkability) {
  Json json = share_json(linkability.people_linked);
  json.update({{"people", linkability.people},
               {"pseudonyms", linkability.pseudonyms},
               {"reference_people", linkability.reference_people},
               {"pseudonyms_linked", share_json(linkability.pseudonyms_linked)},
               {"chance", linkability.chance},
               {"confident", linkability.confident},
               {"confident_right", linkability.confident_right},
               {"findings", to_json(linkability.findings)}});
  return json;
}

Json to_json(const LinkFindings& findings) {
  return {{"periods", findings.periods},        {"share_in_reference", findings.share_in_reference},
          {"same_time", findings.same_time},    {"noise_m", findings.noise_m},
          {"replaced", findings.replaced},      {"set_rows", findings.set_rows},
          {"hidden_rows", findings.hidden_rows}};
}

Json to_json(const TraceUtility& utility) {
  return {{"loss", utility.loss},
          {"hidden", utility.hidden},
          {"mean_error_m", utility.mean_error_m ? Json(*utility.mean_error_m) : Json()},
          {"mean_time_error_seconds", utility.mean_time_error_seconds},
          {"count_error", utility.count_error},
          {"steps_kept", utility.steps_kept}};
}

}  // namespace ashtrace
