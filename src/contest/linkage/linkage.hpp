#pragma once

// Linking for rule sets in which a release has one entry for each person: a row, or a pseudonym.

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ashtrace/base/random_source.hpp"
#include "ashtrace/risk/link/assignment.hpp"

namespace ashtrace::contest {

/// Every entry is compared with every person, so a data set may have no more.
inline constexpr std::size_t kMostLinked = 10'000;

/// For each entry, the people whom it may be.
struct Linkage {
  Groups<linking::Candidate> candidates;
  /// Beside the candidates' items. An entry's add up to 1 at most, and so do a person's.
  std::vector<float> chances;

  /// Calls `visit(entry, person, chance)` for each candidate with a chance above `least`.
  template <typename Visit>
  void for_each(const Visit& visit, float least = 1e-3F) const {
    for (std::uint32_t entry = 0; entry < candidates.size(); ++entry) {
      for (std::size_t at = candidates.starts[entry]; at < candidates.starts[entry + 1]; ++at) {
        if (chances[at] > least) {
          visit(entry, candidates.items[at].person, chances[at]);
        }
      }
    }
  }

  std::vector<PersonId> likeliest() const;

  /// For each entry a different person, at random by their chances, or kNobody.
  std::vector<PersonId> draw(RandomSource& random) const;
};

/// One respect in which entries can resemble people, with a model of what the defence did to it.
class Clue {
 public:
  virtual ~Clue() = default;

  /// The log-likelihood ratio of "the entry is the person" to "they are unrelated".
  virtual float evidence(std::size_t entry, PersonId person) const = 0;

  /// Adds the same for every person.
  virtual void add_evidence(std::size_t entry, std::span<float> by_person) const = 0;

  /// Fits the model to the pairs that seem to belong together.
  virtual void learn(const Linkage& linkage) = 0;
};

/// In two families, such as amounts and quasi-identifiers. A defence may make one a decoy, so each
/// also gets a start of its own.
struct Clues {
  std::vector<std::unique_ptr<Clue>> all;
  std::size_t first_family = 0;
};

/// Learns the defence and the links in turn, by expectation-maximisation as in Fellegi-Sunter
/// record linkage, and weighs entries' rival claims to a person as `link` does. The clues are left
/// fitted.
Linkage link_entries(std::size_t entries, std::size_t people, Clues& clues);

/// Pairs entries with people by their rank on one number each.
std::vector<PersonId> pair_by_rank(std::span<const double> entries, std::span<const double> people);

/// Different people at random, while there are enough.
std::vector<PersonId> pair_at_random(std::size_t entries, std::size_t people, std::uint64_t seed);

/// For each person, the first entry that is linked to them, or kNobody.
std::vector<std::uint32_t> entry_of_each(std::span<const PersonId> links, std::size_t people);

/// Indices from the smallest value to the largest; equal values keep their order.
std::vector<std::uint32_t> ascending_order(std::span<const double> values);

}  // namespace ashtrace::contest
