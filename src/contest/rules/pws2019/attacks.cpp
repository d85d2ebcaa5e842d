#include "ashtrace/contest/rules/pws2019/attacks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/random.hpp"
#include "ashtrace/contest/rules/pws2019/best.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

constexpr double kUnseenShare = 1e-8;
constexpr std::size_t kMostMembers = 10;

/// The model of the samples: how often each person is in each region.
class VisitModel {
 public:
  /// `by_home` keeps to the first two slots of each day; otherwise a tenth of the rows are used.
  VisitModel(const Traces& knowledge, bool by_home)
      : people_(knowledge.people),
        by_home_(by_home),
        shares_(kRegions * people_, kUnseenShare),
        logarithms_(kRegions * people_, std::log(kUnseenShare)) {
    std::vector<Region> visits;
    for (std::size_t person = 0; person < people_; ++person) {
      visits.clear();
      for (std::size_t time = 0; time < knowledge.times; ++time) {
        if (!by_home || knowledge.slot_of(time) < 2) {
          std::ranges::copy(knowledge.at(person, time), std::back_inserter(visits));
        }
      }
      std::ranges::sort(visits);
      for (const Region region : visits) {
        const double share = static_cast<double>(std::ranges::equal_range(visits, region).size()) /
                             static_cast<double>(visits.size());
        shares_[region * people_ + person] = share;
        logarithms_[region * people_ + person] = std::log(share);
      }
    }
  }

  /// Each person's log-likelihood. Rounding settles many ties, so the terms go in order of time.
  std::vector<double> score(const Traces& release, std::size_t pseudonym,
                            SeededRandom& random) const {
    std::vector<double> scores(people_);
    for (std::size_t time = 0; time < release.times; ++time) {
      const auto regions = release.at(pseudonym, time);
      if (regions.empty() || (by_home_ ? release.slot_of(time) >= 2 : !random.chance(0.1))) {
        continue;
      }
      if (regions.size() == 1) {
        add(scores, logarithms_, regions[0]);
        continue;
      }
      std::vector<Region> members(regions.begin(), regions.end());
      if (members.size() > kMostMembers) {
        random.shuffle(std::span(members));
        members.resize(kMostMembers);
      }
      std::vector<double> sums(people_);
      for (const Region member : members) {
        add(sums, shares_, member);
      }
      // Most people were in none of the members, and share one logarithm.
      double sum = 0;
      double logarithm = 0;
      for (std::size_t person = 0; person < people_; ++person) {
        if (sums[person] != sum) {
          sum = sums[person];
          logarithm = std::log(sum / static_cast<double>(members.size()));
        }
        scores[person] += logarithm;
      }
    }
    return scores;
  }

 private:
  void add(std::vector<double>& sums, const std::vector<double>& table, Region region) const {
    const auto terms = std::span(table).subspan(region * people_, people_);
    std::ranges::transform(sums, terms, sums.begin(), std::plus());
  }

  std::size_t people_;
  bool by_home_;
  /// By region, then person.
  std::vector<double> shares_;
  std::vector<double> logarithms_;
};

/// For each pseudonym in turn the likeliest person, who with `each_once` is then taken.
std::vector<PersonId> likeliest_people(const Traces& release, const Traces& knowledge, bool by_home,
                                       bool each_once, SeededRandom& random) {
  const VisitModel model(knowledge, by_home);
  std::vector<PersonId> chosen;
  for (std::size_t pseudonym = 0; pseudonym < release.people; ++pseudonym) {
    std::vector<double> scores = model.score(release, pseudonym, random);
    for (const PersonId taken : std::span(chosen).first(each_once ? chosen.size() : 0)) {
      scores[taken] = -HUGE_VAL;
    }
    chosen.push_back(static_cast<PersonId>(std::ranges::max_element(scores) - scores.begin()));
  }
  return chosen;
}

std::vector<Region> hand_back(const Traces& release, std::span<const PersonId> people,
                              SeededRandom& random) {
  std::vector<Region> guess(release.cells.size());
  for (std::size_t pseudonym = 0; pseudonym < release.people; ++pseudonym) {
    for (std::size_t time = 0; time < release.times; ++time) {
      const auto members = release.at(pseudonym, time);
      guess[people[pseudonym] * release.times + time] =
          members.empty() ? static_cast<Region>(random.below(kRegions))
                          : members[random.below(members.size())];
    }
  }
  return guess;
}

File identity_guess(std::span<const PersonId> people) {
  return {"etable.csv", write_people(people)};
}

File attribute_guess(std::span<const Region> regions) {
  return {"etraces.csv", write_regions(regions)};
}

}  // namespace

std::vector<Method> all_attacks() {
  return {{"I1", "Re-identifies at random."},
          {"I2", "Re-identifies by how often people visit each region, on a tenth of the rows."},
          {"I3", "Re-identifies by where people are at 08:00 and 08:30."},
          {"T1", "Estimates traces at random."},
          {"T2", "Gives each published trace to the person that I2 picks of those who are left."},
          {"T3", "Gives each published trace to the person that I3 picks of those who are left."},
          {"replay", "Hands in the reference traces as the estimate, and ignores the release."},
          {"best",
           "Re-identifies as `ashtrace link` does, and estimates each place from the person's "
           "habits and from every trace that may be theirs."}};
}

std::vector<Region> replay(const Traces& knowledge, const Traces& later) {
  std::vector<Region> guess;
  for (std::size_t person = 0; person < later.people; ++person) {
    Region last = region_at(kSide / 2, kSide / 2);
    for (std::size_t time = 0; time < later.times; ++time) {
      const auto known = knowledge.at(person, time % knowledge.times);
      last = known.empty() ? last : known[0];
      guess.push_back(last);
    }
  }
  return guess;
}

Guesses attack(std::string_view name, const Traces& release, const Traces& knowledge,
               std::uint64_t seed) {
  SeededRandom random(seed);
  if (name == "best") {
    const Inference inference = infer(release, knowledge, seed);
    return {identity_guess(inference.people), attribute_guess(inference.regions)};
  }
  if (name == "replay") {
    return {.attribute = attribute_guess(replay(knowledge, release))};
  }
  if (name == "I1") {
    std::vector<PersonId> people(release.people);
    std::iota(people.begin(), people.end(), 0);
    random.shuffle(std::span(people));
    return {.identity = identity_guess(people)};
  }
  if (name == "T1") {
    std::vector<Region> regions(release.cells.size());
    std::ranges::generate(regions, [&] { return static_cast<Region>(random.below(kRegions)); });
    return {.attribute = attribute_guess(regions)};
  }
  const bool is_for_traces = name.starts_with('T');
  const auto people =
      likeliest_people(release, knowledge, name.ends_with('3'), is_for_traces, random);
  if (is_for_traces) {
    return {.attribute = attribute_guess(hand_back(release, people, random))};
  }
  return {.identity = identity_guess(people)};
}

}  // namespace ashtrace::contest::pws2019
