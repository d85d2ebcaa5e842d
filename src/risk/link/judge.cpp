#include "ashtrace/risk/link/judge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/progress.hpp"

namespace ashtrace::linking {
namespace {

constexpr std::size_t kMostObservations = 150'000;
constexpr std::size_t kMostRivals = 48;

/// What is believed with no rehearsal to learn from.
std::vector<float> prior_weights() {
  std::vector<float> weights(kFeatures);
  for (const std::size_t direction : {std::size_t{0}, std::size_t{kMeasures}}) {
    weights[direction + kByAllCauses] = 0.1F;
    weights[direction + kByHaunts] = 0.3F;
  }
  return weights;
}

/// Where the index seldom has the right host far down, the hosts there are no rivals to learn from.
std::size_t count_rivals(std::vector<std::size_t> right_ranks) {
  if (right_ranks.empty()) {
    return kFirstLook;
  }
  const auto low = right_ranks.begin() + right_ranks.size() * 19 / 20;
  std::ranges::nth_element(right_ranks, low);
  return std::min(kFirstLook + 4 * *low, kMostRivals);
}

/// Whether one candidate is so likely, and so far ahead, that the index's lesser ones needn't be
/// compared.
bool leaves_no_doubt(std::span<const Candidate> candidates) {
  constexpr float kSure = 4;
  constexpr float kClearLead = 7;
  const auto best = std::ranges::max_element(candidates, {}, &Candidate::evidence);
  return best != candidates.end() && best->evidence > kSure &&
         std::ranges::count_if(candidates, [&](const Candidate& one) {
           return one.evidence > best->evidence - kClearLead;
         }) == 1;
}

std::vector<Pair> known_pairs(const Rehearsal& rehearsal) {
  std::vector<Pair> pairs;
  pairs.reserve(rehearsal.guests.size());
  for (PersonId guest = 0; guest < rehearsal.guests.size(); ++guest) {
    pairs.push_back({guest, guest});
  }
  return pairs;
}

}  // namespace

Judge::Judge(const Terrain& terrain, const Timing& timing, std::span<const Rehearsal> rehearsals,
             std::size_t list_length)
    : terrain_(terrain),
      timing_(timing),
      causes_(timing.slots(), even_shares<kCauses>()),
      telling_(timing.slots(), 1) {
  learn_causes(rehearsals);
  learn_weights(rehearsals, list_length);
}

Profiles Judge::profile(const Histories& histories) const {
  return make_profiles(histories, terrain_, timing_, telling_);
}

void Judge::add_terms(const Profiles& profiles, PersonId person, std::vector<Term>& terms) const {
  add_profile_terms(profiles, person, terrain_, timing_, telling_, terms);
}

void Judge::observe(const Profiles& guests, const Profiles& hosts, std::span<const Pair> pairs,
                    Habits& by_slot) const {
  Comparer comparer(terrain_, causes_);
  std::size_t count = 0;
  for (std::size_t i = 0; i < pairs.size() && count < kMostObservations; ++i) {
    const auto keep = [&](std::uint32_t slot, const Observation<kCauses>& seen) {
      by_slot[slot].push_back(seen);
      ++count;
    };
    comparer.for_each_habit({guests, pairs[i].guest}, {hosts, pairs[i].host}, keep);
    comparer.for_each_habit({hosts, pairs[i].host}, {guests, pairs[i].guest}, keep);
  }
}

void Judge::fit_causes(const Habits& by_slot) {
  std::vector<Observation<kCauses>> pooled;
  for (const auto& seen : by_slot) {
    for (std::size_t i = 0; i < seen.size(); i += 1 + seen.size() / 250) {
      pooled.push_back(seen[i]);
    }
  }
  Causes prior;
  prior.fill(0.5F / (kCauses - 1));
  prior.back() = 0.5F;
  const Causes usual = fit_mixture<kCauses>(pooled, prior, 20);
  parallel_tasks(by_slot.size(), [&](std::size_t slot) {
    causes_[slot] = fit_mixture<kCauses>(by_slot[slot], usual, 30);
  });
}

void Judge::learn_causes(std::span<const Rehearsal> rehearsals) {
  // The second round sees haunts that are weighted by what the first learned.
  for (int round = 0; round < 2; ++round) {
    Habits by_slot(timing_.slots());
    for (const Rehearsal& rehearsal : rehearsals) {
      Histories hosts;
      for (const PersonId host : rehearsal.host_of_guest) {
        hosts.add_group(rehearsal.hosts[host]);
      }
      observe(profile(rehearsal.guests), profile(hosts), known_pairs(rehearsal), by_slot);
    }
    fit_causes(by_slot);
    if (round == 0) {
      double sum = 0;
      double count = 0;
      for (std::size_t slot = 0; slot < causes_.size(); ++slot) {
        telling_[slot] = 1.02F - causes_[slot].back();
        sum += telling_[slot] * (by_slot[slot].size() + 1e-3);
        count += by_slot[slot].size() + 1e-3;
      }
      std::ranges::transform(telling_, telling_.begin(), [&](float t) { return t * count / sum; });
    }
  }
}

void Judge::learn_weights(std::span<const Rehearsal> rehearsals, std::size_t list_length) {
  Choices choices{kFeatures};
  std::size_t found = 0;
  std::size_t guest_count = 0;
  for (const Rehearsal& rehearsal : rehearsals) {
    const Profiles guests = profile(rehearsal.guests);
    const Profiles hosts = profile(rehearsal.hosts);
    const auto terms_of = [&](const Profiles& side) {
      return parallel_groups<Term>(side.size(),
                                   [&](std::size_t i, auto& terms) { add_terms(side, i, terms); });
    };
    auto lists = TermIndex(terms_of(hosts)).search(terms_of(guests), list_length);
    std::vector<std::size_t> ranks;
    for (std::size_t guest = 0; guest < lists.size(); ++guest) {
      const auto list = lists[guest];
      ranks.push_back(std::ranges::find(list, rehearsal.host_of_guest[guest]) - list.begin());
      found += ranks.back() < list.size() ? 1 : 0;
    }
    guest_count += lists.size();
    const std::size_t rivals = count_rivals(ranks);
    const auto options = parallel_groups<Features>(lists.size(), [&](std::size_t guest, auto& out) {
      const auto list = lists[guest].first(std::min(lists[guest].size(), rivals));
      if (ranks[guest] < list.size()) {
        std::swap(list[0], list[ranks[guest]]);
        Comparer comparer(terrain_, causes_);
        for (const PersonId host : list) {
          out.push_back(comparer.features(Someone(guests, guest), {hosts, host}));
        }
      }
    });
    for (std::size_t guest = 0; guest < options.size(); ++guest) {
      for (const Features& option : options[guest]) {
        choices.add_option(option);
      }
      if (!options[guest].empty()) {
        choices.close_list();
      }
    }
  }
  reach_ = (found + 5.0) / (guest_count + 5);
  weights_ = fit_choices(choices, prior_weights(), 10);
  standing_model_ = StandingModel(choices, weights_, guest_count);
}

Weighing Judge::weigh(const Profiles& guests, const Profiles& hosts, const Groups<PersonId>& lists,
                      const MoreEvidence& more) const {
  Progress progress("Comparing traces", lists.size());
  Weighing weighing{.standings = std::vector<Standing>(lists.size())};
  weighing.candidates = parallel_groups<Candidate>(lists.size(), [&](std::size_t guest, auto& out) {
    Comparer comparer(terrain_, causes_);
    const auto list = lists[guest];
    std::vector<float> options;
    std::vector<float> extras;
    std::vector<float> scores;
    for (const std::size_t size : {std::min(kFirstLook, list.size()), list.size()}) {
      for (const PersonId host : list.first(size).subspan(extras.size())) {
        const Features option = comparer.features(Someone(guests, guest), {hosts, host});
        options.insert(options.end(), option.begin(), option.end());
        extras.push_back(more ? more(guest, host) : 0);
      }
      scores = score_options(options, weights_);
      const Standing by_profiles(options, scores);
      const float shift = standing_model_.log_odds(by_profiles) - by_profiles.log_total;
      out.clear();
      for (std::size_t i = 0; i < size; ++i) {
        scores[i] += extras[i];
        out.push_back({list[i], scores[i] + shift});
      }
      if (leaves_no_doubt(out)) {
        break;
      }
    }
    weighing.standings[guest] = Standing(options, scores);
    progress.advance();
  });
  return weighing;
}

Groups<Candidate> Judge::calibrate(const Weighing& weighing, double absent) const {
  // Coincidences give a mere look-alike far higher odds, which would swamp the mean below.
  constexpr float kMostLogOdds = 10;
  const float scale = standing_model_.scale_of(weighing.standings, absent);
  Groups<Candidate> candidates = weighing.candidates;
  for (std::size_t guest = 0; guest < candidates.size(); ++guest) {
    const float plain = total_evidence(candidates[guest]);
    const float rescaled = standing_model_.log_odds(weighing.standings[guest], scale);
    const float blend = std::lerp(std::clamp(plain, -kMostLogOdds, kMostLogOdds), rescaled,
                                  standing_model_.trust());
    for (Candidate& candidate : candidates[guest]) {
      candidate.evidence += blend - plain;
    }
  }
  return candidates;
}

void Judge::adapt(const Profiles& guests, const Profiles& hosts, std::span<const Pair> pairs) {
  Habits by_slot(timing_.slots());
  observe(guests, hosts, pairs, by_slot);
  fit_causes(by_slot);
}

}  // namespace ashtrace::linking
