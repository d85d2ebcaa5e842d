#include "ashtrace/contest/linkage/linkage.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/solve/matching.hpp"

namespace ashtrace::contest {
namespace {

using linking::Candidate;
using SomeClues = std::span<const std::unique_ptr<Clue>>;

constexpr std::size_t kShortlist = 40;
/// The starts are tried on this many entries, so that the others meet everybody only twice.
constexpr std::size_t kSample = 1000;
/// The evidence of an entry's best candidate against "nobody": each entry is somebody.
constexpr float kLead = 6;

double gumbel(double uniform) { return -std::log(-std::log(uniform + 0x1p-54)); }

/// Picks each entry's candidates by priority sampling (Duffield, Lund and Thorup, 2007): the likely
/// ones surely, and a sample of the others, each of whom stands for several. With the best alone,
/// the clues would learn that a table of pure noise resembles its people.
class Shortlists {
 public:
  Shortlists(std::size_t entries, std::size_t people)
      : entries_(entries), length_(std::min(kShortlist, people)), luck_(2 * people) {
    SeededRandom random(0);
    std::ranges::generate(luck_, [&] { return static_cast<float>(gumbel(random.uniform())); });
  }

  /// Compares everybody with up to `most` entries, evenly spread. The others get no candidates.
  Groups<Candidate> search(SomeClues clues, std::size_t most) {
    const std::size_t count = std::min(most, entries_);
    Groups<Candidate> candidates;
    candidates.items.resize(count * length_);
    stands_for_.resize(count * length_);
    for (std::size_t entry = 1; entry <= entries_; ++entry) {
      candidates.starts.push_back(entry * count / entries_ * length_);
    }
    parallel_ranges(entries_, [&](std::size_t begin, std::size_t end) {
      std::vector<float> evidence(luck_.size() / 2);
      for (std::size_t entry = begin; entry < end; ++entry) {
        if (!candidates[entry].empty()) {
          std::ranges::fill(evidence, 0);
          for (const auto& clue : clues) {
            clue->add_evidence(entry, evidence);
          }
          pick(entry, evidence, candidates);
        }
      }
    });
    return candidates;
  }

  void reconsider(Groups<Candidate>& candidates, SomeClues clues) const {
    parallel_ranges(entries_, [&](std::size_t begin, std::size_t end) {
      for (std::size_t entry = begin; entry < end; ++entry) {
        for (std::size_t at = candidates.starts[entry]; at < candidates.starts[entry + 1]; ++at) {
          Candidate& candidate = candidates.items[at];
          candidate.evidence = stands_for_[at];
          for (const auto& clue : clues) {
            candidate.evidence += clue->evidence(entry, candidate.person);
          }
        }
      }
    });
  }

 private:
  void pick(std::size_t entry, std::span<const float> evidence, Groups<Candidate>& candidates) {
    const std::span luck = std::span(luck_).subspan(mix(entry) % evidence.size());
    const auto priorities = std::views::iota(PersonId{0}, static_cast<PersonId>(evidence.size())) |
                            std::views::transform([&](PersonId person) {
                              return std::pair(evidence[person] + luck[person], person);
                            });
    std::vector<std::pair<float, PersonId>> top(std::min(length_ + 1, evidence.size()));
    std::ranges::partial_sort_copy(priorities, top, std::greater());
    for (std::size_t place = 0; place < length_; ++place) {
      const PersonId person = top[place].second;
      const double inclusion =
          top.size() > length_ ? -std::expm1(-std::exp(double{evidence[person]} - top.back().first))
                               : 1;
      const std::size_t at = candidates.starts[entry] + place;
      stands_for_[at] = static_cast<float>(-std::log(std::max(inclusion, 1e-9)));
      candidates.items[at] = {person, evidence[person] + stands_for_[at]};
    }
  }

  std::size_t entries_;
  std::size_t length_;
  std::vector<float> luck_;
  /// Beside the candidates: the logarithm of how many people each stands for.
  std::vector<float> stands_for_;
};

/// A linkage on its way, and how well it explains the release.
struct Attempt {
  Linkage linkage;
  /// The variational bound on the log-likelihood.
  double fit = 0;
};

Attempt weigh(Groups<Candidate> candidates, std::size_t people) {
  std::vector<float> shifts(candidates.size());
  for (std::size_t entry = 0; entry < candidates.size(); ++entry) {
    if (candidates[entry].empty()) {
      continue;
    }
    shifts[entry] = kLead - std::ranges::max(candidates[entry], {}, &Candidate::evidence).evidence;
    for (Candidate& candidate : candidates[entry]) {
      candidate.evidence += shifts[entry];
    }
  }
  const linking::Periods one{std::vector<std::uint32_t>(candidates.size())};
  std::vector<float> chances = linking::weigh_claims(candidates, one, people, 1);
  double fit = 0;
  for (std::size_t entry = 0; entry < candidates.size(); ++entry) {
    for (std::size_t at = candidates.starts[entry]; at < candidates.starts[entry + 1]; ++at) {
      if (const double chance = chances[at]; chance > 1e-6) {
        fit += chance * (candidates.items[at].evidence - shifts[entry] -
                         std::log(chance * static_cast<double>(people)));
      }
    }
  }
  return {{std::move(candidates), std::move(chances)}, fit};
}

/// Draws shortlists for up to `most` entries and goes over them again, learning before each round.
Attempt improve(Attempt attempt, int rounds, std::size_t most, SomeClues clues,
                Shortlists& shortlists, std::size_t people) {
  for (int round = 0; round < rounds; ++round) {
    parallel_tasks(clues.size(), [&](std::size_t clue) { clues[clue]->learn(attempt.linkage); });
    if (round == 0) {
      attempt.linkage.candidates = shortlists.search(clues, most);
    } else {
      shortlists.reconsider(attempt.linkage.candidates, clues);
    }
    attempt = weigh(std::move(attempt.linkage.candidates), people);
  }
  return attempt;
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
  // The best matching under Gumbel noise (Papandreou and Yuille, 2011).
  constexpr double kFloor = 12;
  Groups<Gain> gains;
  PersonId people = 0;
  for (std::size_t entry = 0; entry < candidates.size(); ++entry) {
    for (std::size_t at = candidates.starts[entry]; at < candidates.starts[entry + 1]; ++at) {
      const double gain = kFloor + std::log(chances[at]) + gumbel(random.uniform());
      if (gain > kFloor / 2) {
        gains.items.push_back({candidates.items[at].person, static_cast<std::int32_t>(gain * 1e6)});
      }
      people = std::max(people, candidates.items[at].person + 1);
    }
    gains.close_group();
  }
  static_assert(kUnmatched == kNobody);
  return best_matching(gains, people);
}

Linkage link_entries(std::size_t entries, std::size_t people, Clues& clues) {
  Shortlists shortlists(entries, people);
  const SomeClues all = clues.all;
  std::vector<Attempt> attempts;
  for (const SomeClues some :
       {all.first(clues.first_family), all.subspan(clues.first_family), all}) {
    attempts.push_back(weigh(shortlists.search(some, kSample), people));
  }
  for (Attempt& attempt : attempts) {
    attempt = improve(std::move(attempt), 2, kSample, all, shortlists, people);
  }
  Attempt& best = *std::ranges::max_element(attempts, {}, &Attempt::fit);
  // In a sample, few entries compete for a person, which leaves the clues too blunt for heavy
  // noise.
  if (entries > kSample) {
    best = improve(std::move(best), 2, entries, all, shortlists, people);
  }
  return improve(std::move(best), 4, entries, all, shortlists, people).linkage;
}

std::vector<PersonId> pair_by_rank(std::span<const double> entries,
                                   std::span<const double> people) {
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
