#include "ashtrace/audit/findings.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/text.hpp"
#include "ashtrace/report/wording.hpp"

namespace ashtrace {
namespace {

/// "82% of cases (95% interval 81% to 83%)".
std::string share_of(const Interval& share, std::string_view whole) {
  return formatted("{} of {} ({}{})", percent(share.estimate), whole,
                   share.low == share.high ? "" : "95% interval ", range_text(share));
}

std::string people_text(std::uint64_t people) { return counted(people, "person", "people"); }

std::string those_with_fewer(const Unicity& unicity) {
  if (unicity.people_with_fewer == 0) {
    return "";
  }
  return formatted(
      " That leaves out {} with fewer points, of whom {}{} can be singled out by their "
      "whole trace.",
      people_text(unicity.people_with_fewer), unicity.is_fewer_exact ? "" : "about ",
      with_commas(unicity.fewer_singled_out));
}

Finding singling_out(const SinglingOut& result, const Subject& subject) {
  const Unicity* own = headline_unicity(result.own_unicity);
  if (own == nullptr) {
    const Unicity& least = result.own_unicity.front();
    return {"singling_out", "",
            formatted("Nobody has {} points; their whole trace singles out {}.", least.points,
                      people_text(least.fewer_singled_out)),
            "Give a smaller --points to measure unicity."};
  }
  const std::string share = percent(own->share.estimate);
  Finding finding{
      "singling_out", share,
      formatted("{} out {} of people",
                counted(own->points, "known point singles", "known points single"), share),
      formatted("Someone who knows where a person was at {} can pick out that person's record in "
                "{}, at the data's own resolution: {}.{}",
                counted(own->points, "moment", "moments"), share_of(own->share, "cases"),
                subject.own_resolution(), those_with_fewer(*own))};
  const auto coarse = std::ranges::find(result.unicity, own->points, &Unicity::points);
  if (coarse->people > 0 && subject.resolution() != subject.own_resolution()) {
    finding.figure = percent(std::max(own->share.estimate, coarse->share.estimate));
    if (const std::string coarser = percent(coarse->share.estimate); coarser != share) {
      finding.headline +=
          formatted(" in the data as it is, and {} with {}", coarser, subject.resolution());
    }
    finding.text += formatted(" With {}, they can in {}.", subject.resolution(),
                              share_of(coarse->share, "cases"));
  }
  finding.headline += '.';
  return finding;
}

Finding small_groups(const TripAudit& result) {
  const std::string own = percent(result.share_under_k(result.own.sizes));
  const std::string audited = percent(result.share_under_k(result.audited.sizes));
  return {"trip_groups", own,
          formatted("{} of trips are in groups of fewer than {}, and {} with {}.", own, result.k,
                    audited, result.audited.resolution),
          formatted("Someone who knows where and when a trip started and ended can narrow it down "
                    "to fewer than {} {} for {} of the {}, with {}. The count is exact.{}",
                    result.k, result.has_riders ? "riders" : "rows", own,
                    counted(result.own.sizes.trips, "trip", "trips"), result.own.resolution,
                    result.has_riders ? ""
                                      : " The trips have no rider's ID, so each counts as a person "
                                        "in the other findings.")};
}

Finding linkability(const LinkAudit& result, const Subject& subject) {
  const Linkability& linking = result.linking;
  const std::string share = percent(linking.people_linked.estimate);
  return {
      "linkability", share,
      formatted("Under new pseudonyms, {} of people can be linked to their earlier records.",
                share),
      formatted(
          "Someone who holds the first half of this data under real names, and is given "
          "the second half under new pseudonyms, with {}, can name {}. A blind guess names {}.",
          subject.own_resolution(),
          share_of(linking.people_linked, formatted("the {} in both", people_text(linking.people))),
          percent(linking.chance))};
}

Finding recovery(const RecoveryAudit& result) {
  const Score& best = result.best;
  const std::string share = percent(result.headline());
  std::string text = formatted(
      "Someone who sees only {}, with {}, can rebuild people's trajectories, each in the "
      "right place {} of the time. The best attack here scores {}, and the guess that nobody "
      "leaves their night-time place {}.",
      result.exact_counts ? "the table that is to be published"
                          : "how many people are in each place",
      result.resolution, share, percent(std::max(best.accuracy, result.paper.accuracy)),
      percent(best.floor_accuracy));
  if (!std::isnan(best.away_accuracy)) {
    text += formatted(" Of the time that people spend away from their usual place, {} is rebuilt.",
                      percent(std::max(best.away_accuracy, result.paper.away_accuracy)));
  }
  if (best.unpaired_people > 0) {
    text += formatted(" The counts give no trajectory for {} of the {}, who are not scored.",
                      with_commas(best.unpaired_people), people_text(best.people));
  }
  if (result.control) {
    text += formatted(" People who were left out of the counts, as a control, score {}.",
                      percent(result.control->outside_accuracy));
  }
  return {"recovery", share,
          formatted("From {} alone, {} of people's whereabouts can be rebuilt.",
                    result.exact_counts ? "your table" : "counts", share),
          text};
}

Finding inference(const Membership& result, const Subject& subject) {
  const std::string share = percent(std::max(result.informed.true_positive_rate.estimate,
                                             result.uninformed.true_positive_rate.estimate));
  return {"inference", share,
          formatted("Exact counts can reveal who is in the data, for {} of people.", share),
          formatted("Someone who knows everybody's movements can tell from exact counts, with {}, "
                    "that a person is in the data in {}, while wrongly including 1% "
                    "of outsiders. Knowing only that person's movements, they can in {}.",
                    subject.resolution(), share_of(result.informed.true_positive_rate, "cases"),
                    share_of(result.uninformed.true_positive_rate, "cases"))};
}

Finding recommendation(const DefenceAudit& result, const Subject& subject) {
  const TraceTrial* traces = result.recommended_traces();
  const std::string on_traces =
      traces != nullptr
          ? formatted("For traces, \"{}\" held every attack to {} or less, but gives no guarantee.",
                      traces->name, percent(kMostTraceRisk))
          : formatted("No defence for traces held every attack to {} and kept the data useful.",
                      percent(kMostTraceRisk));
  if (const PrivateTable* table = result.recommended_table()) {
    return {"defences", formatted("ε = {}", table->budget.epsilon),
            formatted("Recommended: differentially private counts, with {}.", table->resolution),
            formatted("Counts with {}, private at ε = {} and δ = {} for each person over the whole "
                      "release, are off by {} of the average count. {}",
                      table->resolution, table->budget.epsilon, table->budget.delta,
                      percent(table->error.relative()), on_traces)};
  }
  return {"defences", "",
          formatted("Nothing useful that was tried is safe with {}{}.",
                    people_text(subject.own().people.size()),
                    traces != nullptr ? ", as far as a guarantee goes" : ""),
          formatted("At no resolution tried were differentially private counts off by less than {} "
                    "of the average count. {}",
                    percent(kMostUsefulError), on_traces)};
}

template <typename Result, typename Describe>
Finding describe(const Part<Result>& part, const std::string& topic, const std::string& name,
                 const Describe& describe_result) {
  return part.result ? describe_result(*part.result)
                     : Finding{topic, "", name + " was not assessed.", part.why_not};
}

}  // namespace

const Unicity* headline_unicity(const std::vector<Unicity>& unicity) {
  const auto found = std::find_if(unicity.rbegin(), unicity.rend(),
                                  [](const Unicity& one) { return one.people > 0; });
  return found == unicity.rend() ? nullptr : &*found;
}

std::vector<Finding> list_findings(const Audit& audit, const Subject& subject) {
  std::vector<Finding> findings{
      singling_out(audit.singling_out, subject),
      describe(audit.linkability, "linkability", "Linking of pseudonyms",
               [&](const LinkAudit& result) { return linkability(result, subject); }),
      describe(audit.recovery, "recovery", "Recovery from counts", recovery),
      describe(audit.membership, "inference", "Inference of membership",
               [&](const Membership& result) { return inference(result, subject); })};
  if (audit.trips.result || !audit.trips.why_not.empty()) {
    findings.insert(findings.begin(), describe(audit.trips, "trip_groups",
                                               "The size of trips' groups", small_groups));
  }
  if (audit.defences) {
    findings.push_back(recommendation(*audit.defences, subject));
  }
  return findings;
}

std::vector<std::string> list_sampling(const Audit& audit, const Subject& subject) {
  const std::size_t people = subject.own().people.size();
  std::vector<std::string> sentences{
      "Unicity that is not marked exact comes from random draws of known points. Each draw is "
      "checked against everybody, so the estimate leans neither way."};
  const auto add_targets = [&](const std::string& part, std::size_t targets) {
    if (targets < people) {
      sentences.push_back(
          formatted("{} was measured for a random {}, each among all {}, so it leans neither way.",
                    part, people_text(targets), with_commas(people)));
    }
  };
  add_targets("Personal risk", audit.singling_out.risks.front().people);
  const auto add_period = [&](const std::string& part, const std::optional<DayRun>& period) {
    if (period) {
      sentences.push_back(
          formatted("{} used everybody, but only the busiest {}: the figures are those of a "
                    "release of that length.",
                    part, period->days == 1 ? "day" : counted(period->days, "day", "days")));
    }
  };
  const auto add_linked = [&](const std::string& part, std::size_t sample) {
    sentences.push_back(
        formatted("{} used a random {}. Fewer people are easier to tell apart, so this errs "
                  "towards a higher risk.",
                  part, people_text(sample)));
  };
  if (audit.linkability.result && audit.linkability.result->sample) {
    add_linked("Linking", *audit.linkability.result->sample);
  }
  if (audit.defences && people > kMostLinkedInTrials) {
    add_linked("Each defence was applied to everybody, but linking then", kMostLinkedInTrials);
  }
  if (audit.recovery.result) {
    add_period("Recovery", audit.recovery.result->period);
  }
  if (audit.recovery_sweeps) {
    add_period("The sweeps of recovery over cells and slots", audit.recovery_sweeps->period);
  }
  if (audit.membership.result) {
    add_targets("Membership", audit.membership.result->targets);
  }
  return sentences;
}

}  // namespace ashtrace
