#include "ashtrace/risk/link.hpp"

#include <algorithm>
#include <numeric>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/steps.hpp"
#include "ashtrace/risk/link/coincidence.hpp"
#include "ashtrace/risk/link/judge.hpp"
#include "ashtrace/risk/link/mimic.hpp"
#include "ashtrace/risk/link/overlap.hpp"

namespace ashtrace {
namespace {

using namespace linking;

/// Pairs compared in full, and the least and the most for one pseudonym.
constexpr std::size_t kPairsInAll = 2'000'000;
constexpr std::size_t kShortestList = 32;
constexpr std::size_t kLongestList = 128;
/// Links are chosen as if this share had a person, which costs little if fewer have.
constexpr double kHopefulShare = 0.9;
/// A candidate who is less likely isn't reported.
constexpr float kLeastChance = 0.005F;
/// Once this share of the links is expected to be right, a second look has nothing to add.
constexpr double kNearlyAll = 0.998;
/// Enough to learn from.
constexpr std::size_t kSampledPeople = 2000;

/// An order that shows nothing of the IDs' own, so that any leading part is a fair sample and ties
/// can't favour a pseudonym's namesake.
std::vector<PersonId> shuffled(const std::vector<std::string>& ids, std::uint64_t seed) {
  std::vector<PersonId> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  SeededRandom(seed).shuffle(std::span(order));
  return order;
}

/// A release that seems to be as it was recorded is a second chance to learn how people differ from
/// day to day.
std::vector<Rehearsal> rehearse(const BothHistories& both, const Terrain& terrain,
                                const Periods& periods, const Mimic& mimic) {
  std::vector<Rehearsal> rehearsals;
  Rehearsal& own =
      rehearsals.emplace_back(hold_out(both.reference, periods.length, kSampledPeople));
  const bool is_scant = own.guests.size() < kSampledPeople / 20;
  if (mimic.changes_anything()) {
    own.guests = mimic.apply(own.guests);
    expect_steps(own.guests, terrain, both.timing);
  }
  if (periods.count == 1 && (is_scant || !mimic.changes_anything())) {
    rehearsals.push_back(hold_out(both.released, 0, kSampledPeople));
  }
  return rehearsals;
}

/// For a step of expectation-maximisation: a person or nobody for each of some pseudonyms, drawn by
/// their chances.
std::vector<Pair> draw_pairs(const Groups<Candidate>& all, std::size_t people) {
  Groups<Candidate> candidates;
  for (std::size_t i = 0; i < std::min(all.size(), kSampledPeople); ++i) {
    candidates.add_group(all[i]);
  }
  const auto chances = weigh_claims(candidates, {std::vector<std::uint32_t>(candidates.size())},
                                    people, std::min(kHopefulShare, estimate_share(candidates)));
  std::vector<Pair> pairs;
  SeededRandom random(0);
  for (PersonId pseudonym = 0; pseudonym < candidates.size(); ++pseudonym) {
    double left = random.uniform();
    for (auto i = candidates.starts[pseudonym]; i < candidates.starts[pseudonym + 1]; ++i) {
      if (left -= chances[i]; left < 0) {
        pairs.push_back({pseudonym, candidates.items[i].person});
        break;
      }
    }
  }
  return pairs;
}

/// The search for each pseudonym's likely people.
class Search {
 public:
  Search(const BothHistories& both, const Terrain& terrain, const Periods& periods,
         const Mimic& mimic)
      : list_length_(std::clamp(kPairsInAll / both.released.size(), kShortestList, kLongestList)),
        judge_(terrain, both.timing, rehearse(both, terrain, periods, mimic), list_length_),
        coincidences_(both, terrain),
        released_(judge_.profile(both.released)),
        reference_(judge_.profile(both.reference)) {}

  bool is_same_time() const { return coincidences_.exist(); }

  /// The share of pseudonyms whose candidates would hold their person, were all in the reference.
  double reach() const { return is_same_time() ? 1 : judge_.reach(); }

  const Judge& judge() const { return judge_; }

  Weighing find() {
    const Groups<PersonId> lists = shortlist();
    if (is_same_time()) {
      as_step(0.1, [&] { fit_coincidences(lists); });
    }
    return as_step(0.7, [&] { return weigh(lists); });
  }

  /// Weighs the better candidates again, once likely pairs have shown how much more whole traces
  /// tell than a rehearsal's halves. That makes the chances truer, and the ranking no better.
  Weighing reconsider(const Groups<Candidate>& candidates, std::span<const PersonId> chosen) {
    judge_.adapt(released_, reference_, draw_pairs(candidates, reference_.size()));
    return weigh(parallel_groups<PersonId>(candidates.size(), [&](std::size_t i, auto& list) {
      std::vector<Candidate> ranked(candidates[i].begin(), candidates[i].end());
      std::ranges::stable_sort(ranked, std::greater(), &Candidate::evidence);
      for (const Candidate& candidate : ranked) {
        if (candidate.person == chosen[i]) {
          list.insert(list.begin(), candidate.person);
        } else if (list.size() < list_length_ * 3 / 8) {
          list.push_back(candidate.person);
        }
      }
    }));
  }

 private:
  Groups<PersonId> shortlist() const {
    const TermIndex index(parallel_groups<Term>(reference_.size(), [&](std::size_t i, auto& terms) {
      judge_.add_terms(reference_, i, terms);
      if (is_same_time()) {
        coincidences_.add_reference_terms(i, terms);
      }
    }));
    const auto queries = parallel_groups<Term>(released_.size(), [&](std::size_t i, auto& terms) {
      judge_.add_terms(released_, i, terms);
      if (is_same_time()) {
        coincidences_.add_released_terms(i, terms);
      }
    });
    return index.search(queries, list_length_);
  }

  Weighing weigh(const Groups<PersonId>& lists) const {
    return judge_.weigh(released_, reference_, lists, [&](PersonId pseudonym, PersonId person) {
      return is_same_time() ? coincidences_.evidence(pseudonym, person) : 0;
    });
  }

  void fit_coincidences(const Groups<PersonId>& lists) {
    Groups<PersonId> sample;
    for (std::size_t i = 0; i < std::min(lists.size(), kSampledPeople); ++i) {
      sample.add_group(lists[i].first(std::min(lists[i].size(), kFirstLook)));
    }
    const Groups<Candidate> by_habits = judge_.weigh(released_, reference_, sample).candidates;
    for (int round = 0; round < 2; ++round) {
      const auto by_both = parallel_groups<Candidate>(sample.size(), [&](std::size_t i, auto& out) {
        for (const auto [person, evidence] : by_habits[i]) {
          out.push_back({person, evidence + coincidences_.evidence(i, person)});
        }
      });
      coincidences_.fit(draw_pairs(by_both, reference_.size()));
    }
  }

  std::size_t list_length_;
  Judge judge_;
  Coincidences coincidences_;
  Profiles released_;
  Profiles reference_;
};

double total_confidence(std::span<const Link> links) {
  return std::accumulate(links.begin(), links.end(), 0.0,
                         [](double sum, const Link& one) { return sum + one.confidence; });
}

struct Decision {
  std::vector<Link> links;
  double share_in_reference;
  Groups<Link> candidates;
};

/// Evidence, and the share of pseudonyms whose person is among their candidates.
struct Calibration {
  Groups<Candidate> candidates;
  double share;
};

/// Each of the two depends on the other. Starting with everybody present errs towards more risk.
Calibration calibrate(const Search& search, const Weighing& weighing, const Periods& periods,
                      std::size_t people, std::optional<double> overlap) {
  const double reach = search.reach();
  if (overlap) {
    return {search.judge().calibrate(weighing, 1 - *overlap), *overlap * reach};
  }
  Calibration result{.share = reach};
  for (int round = 0; round < 3 && (round == 0 || result.share < reach); ++round) {
    result.candidates = search.judge().calibrate(weighing, 1 - result.share / reach);
    result.share =
        raise_share(result.candidates, periods, people, estimate_share(result.candidates), reach);
  }
  return result;
}

Decision decide(Search& search, const Periods& periods, std::size_t people,
                std::optional<double> overlap) {
  const Weighing first_look = as_step(0.55, [&] { return search.find(); });
  const Groups<Candidate>& found = first_look.candidates;
  const double hoped = std::clamp(overlap ? *overlap * search.reach() : estimate_share(found),
                                  kHopefulShare * search.reach(), search.reach());
  const auto chosen = assign(found, weigh_claims(found, periods, people, hoped), periods);

  const auto rate = [&](const Weighing& weighing) {
    const auto [candidates, share] = calibrate(search, weighing, periods, people, overlap);
    const auto chances = weigh_claims(candidates, periods, people, share);
    Decision decision{std::vector<Link>(chosen.size()), share / search.reach()};
    for (std::size_t pseudonym = 0; pseudonym < chosen.size(); ++pseudonym) {
      for (auto i = candidates.starts[pseudonym]; i < candidates.starts[pseudonym + 1]; ++i) {
        if (candidates.items[i].person == chosen[pseudonym]) {
          decision.links[pseudonym] = {chosen[pseudonym], chances[i]};
        }
        if (chances[i] >= kLeastChance) {
          decision.candidates.items.push_back({candidates.items[i].person, chances[i]});
        }
      }
      decision.candidates.close_group();
    }
    return decision;
  };
  Decision first = rate(first_look);
  if (total_confidence(first.links) > kNearlyAll * chosen.size()) {
    return first;
  }
  const ProgressStep second_look(0.2);
  Decision second = rate(search.reconsider(found, chosen));
  // A second look that finds less has only strayed from what the weights were learned on.
  return total_confidence(second.links) > total_confidence(first.links) ? second : first;
}

Linking link_on(const SiteMap& map, const Records& released, const Records& reference,
                const LinkOptions& options) {
  const SteppedProgress progress("Linking");
  Linking result{std::vector<Link>(released.people.size())};
  const auto pseudonyms = shuffled(released.people, mix(options.seed, 1));
  const auto people = shuffled(reference.people, mix(options.seed, 2));
  BothHistories both = to_histories(released, pseudonyms, reference, people, map);
  const Mimic mimic(both, map.sites);
  Terrain terrain = survey(map.sites, both);
  terrain.noise_m = mimic.noise_m();
  expect_steps(both.released, terrain, both.timing);
  expect_steps(both.reference, terrain, both.timing);
  const Periods periods = find_periods(both, options.pseudonyms);

  Search search = as_step(0.25, [&] { return Search(both, terrain, periods, mimic); });
  const Decision decision = decide(search, periods, people.size(), options.overlap);
  const auto& [links, share, candidates] = decision;
  for (std::size_t i = 0; i < links.size(); ++i) {
    if (links[i].person != kNobody) {
      result.links[pseudonyms[i]] = {people[links[i].person], links[i].confidence};
    }
  }
  result.candidates = gather_groups<Link>(links.size(), [&](const auto& add) {
    for (std::size_t i = 0; i < pseudonyms.size(); ++i) {
      for (const Link& candidate : decision.candidates[i]) {
        add(pseudonyms[i], {people[candidate.person], candidate.confidence});
      }
    }
  });
  result.findings = {periods.count,    share,        search.is_same_time(), mimic.noise_m(),
                     mimic.replaced(), map.set_rows, map.hidden_rows};
  return result;
}

}  // namespace

Pseudonyms parse_pseudonyms(std::string_view text) {
  return parse_choice<Pseudonyms>(
      "--pseudonyms", text,
      {{"auto", Pseudonyms::kAuto}, {"one", Pseudonyms::kOne}, {"several", Pseudonyms::kSeveral}});
}

void LinkOptions::check() const { check_range("--overlap", overlap.value_or(1), 0.001, 1); }

double Linking::expected_right() const { return total_confidence(links); }

Linking link(const Records& released, const Records& reference, const LinkOptions& options) {
  options.check();
  if (released.people.empty() || reference.people.empty()) {
    return {std::vector<Link>(released.people.size())};
  }
  const SiteMap map = align_places(released, reference, PlaceKey::kPosition);
  Linking by_position = link_on(map, released, reference, options);
  if (!map.are_names_in_doubt) {
    return by_position;
  }
  Linking by_name =
      link_on(align_places(released, reference, PlaceKey::kName), released, reference, options);
  return by_name.expected_right() > by_position.expected_right() ? by_name : by_position;
}

}  // namespace ashtrace
