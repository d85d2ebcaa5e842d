#include "ashtrace/contest/linkage/linkage.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"

namespace ashtrace::contest {
namespace {

using linking::Candidate;

constexpr std::size_t kShortlist = 40;
/// Everybody is compared this many times, each followed by some rounds of learning on the shortlists.
constexpr int kSearches = 2;
constexpr int kRounds = 3;
/// The evidence of an entry's best candidate against "nobody": each entry is somebody.
constexpr float kLead = 6;
/// The clues are only a model, and an attacker may be surer than it is.
constexpr double kSharpness = 2;

Groups<Candidate> shortlist(std::size_t entries, std::size_t people, const Clues& clues) {
  const std::size_t length = std::min(kShortlist, people);
  Groups<Candidate> candidates;
  candidates.items.resize(entries * length);
  for (std::size_t entry = 1; entry <= entries; ++entry) {
    candidates.starts.push_back(entry * length);
  }
  parallel_ranges(entries, [&](std::size_t begin, std::size_t end) {
    std::vector<float> evidence(people);
    std::vector<Candidate> all(people);
    for (std::size_t entry = begin; entry < end; ++entry) {
      std::ranges::fill(evidence, 0);
      for (const auto& clue : clues) {
        clue->add_evidence(entry, evidence);
      }
      for (PersonId person = 0; person < people; ++person) {
        all[person] = {person, evidence[person]};
      }
      std::ranges::partial_sort_copy(all, candidates[entry], [](Candidate one, Candidate other) {
        return one.evidence > other.evidence ||
               (one.evidence == other.evidence && one.person < other.person);
      });
    }
  });
  return candidates;
}

void reconsider(Groups<Candidate>& candidates, const Clues& clues) {
  parallel_ranges(candidates.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t entry = begin; entry < end; ++entry) {
      for (Candidate& candidate : candidates[entry]) {
        candidate.evidence = 0;
        for (const auto& clue : clues) {
          candidate.evidence += clue->evidence(entry, candidate.person);
        }
      }
    }
  });
}

void weigh(Linkage& linkage, std::size_t people) {
  for (std::size_t entry = 0; entry < linkage.candidates.size(); ++entry) {
    const std::span own = linkage.candidates[entry];
    const float best = std::ranges::max(own, {}, &Candidate::evidence).evidence;
    for (Candidate& candidate : own) {
      candidate.evidence += kLead - best;
    }
  }
  const linking::Periods one{std::vector<std::uint32_t>(linkage.candidates.size())};
  linkage.chances = linking::weigh_claims(linkage.candidates, one, people, 1);
}

}  // namespace

std::vector<PersonId> Linkage::likeliest() const {
  std::vector<PersonId> links(candidates.size());
  for (std::size_t entry = 0; entry < links.size(); ++entry) {
    const auto best = std::max_element(&chances[candidates.starts[entry]],
                                       chances.data() + candidates.starts[entry + 1]);
    links[entry] = candidates.items[best - chances.data()].person;
  }
  return links;
}

std::vector<PersonId> Linkage::draw(RandomSource& random) const {
  std::vector<PersonId> drawn(candidates.size(), kNobody);
  std::vector<double> totals(candidates.size());
  for_each([&](std::uint32_t entry, PersonId person, float chance) {
    const double weight = std::pow(chance, kSharpness);
    totals[entry] += weight;
    if (random.chance(weight / totals[entry])) {
      drawn[entry] = person;
    }
  });
  return drawn;
}

Linkage link_entries(std::size_t entries, std::size_t people, Clues& clues) {
  Linkage linkage;
  for (int search = 0; search < kSearches; ++search) {
    linkage.candidates = shortlist(entries, people, clues);
    weigh(linkage, people);
    for (int round = 0; round < kRounds; ++round) {
      parallel_tasks(clues.size(), [&](std::size_t clue) { clues[clue]->learn(linkage); });
      reconsider(linkage.candidates, clues);
      weigh(linkage, people);
    }
  }
  return linkage;
}

std::vector<PersonId> nearest_people(std::size_t entries, std::size_t people,
                                     const std::function<double(std::size_t, PersonId)>& distance) {
  std::vector<PersonId> links(entries);
  parallel_ranges(entries, [&](std::size_t begin, std::size_t end) {
    for (std::size_t entry = begin; entry < end; ++entry) {
      double least = std::numeric_limits<double>::infinity();
      for (PersonId person = 0; person < people; ++person) {
        if (const double apart = distance(entry, person); apart < least) {
          least = apart;
          links[entry] = person;
        }
      }
    }
  });
  return links;
}

std::vector<PersonId> pair_by_rank(std::span<const double> entries, std::span<const double> people) {
  const std::vector<PersonId> ranked = ascending_order(people);
  std::vector<PersonId> links(entries.size());
  for (std::size_t rank = 0; const std::uint32_t entry : ascending_order(entries)) {
    links[entry] = ranked[rank++ * people.size() / entries.size()];
  }
  return links;
}

std::vector<PersonId> pair_at_random(std::size_t entries, std::size_t people, std::uint64_t seed) {
  std::vector<PersonId> links(std::max(entries, people));
  for (std::size_t index = 0; index < links.size(); ++index) {
    links[index] = static_cast<PersonId>(index % people);
  }
  SeededRandom(seed).shuffle(std::span(links));
  links.resize(entries);
  return links;
}

std::vector<std::uint32_t> entry_of_each(std::span<const PersonId> links, std::size_t people) {
  std::vector<std::uint32_t> entries(people, kNobody);
  for (std::uint32_t entry = 0; entry < links.size(); ++entry) {
    entries[links[entry]] = std::min(entries[links[entry]], entry);
  }
  return entries;
}

std::vector<std::uint32_t> ascending_order(std::span<const double> values) {
  std::vector<std::uint32_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return values[index]; });
  return order;
}

}  // namespace ashtrace::contest
