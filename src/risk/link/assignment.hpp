#pragma once

#include <vector>

#include "ashtrace/risk/link.hpp"
#include "ashtrace/risk/link/histories.hpp"

namespace ashtrace::linking {

struct Candidate {
  PersonId person;
  /// The log-likelihood ratio of "this pseudonym is this person" to "it is none of its candidates",
  /// with both as likely beforehand and the first shared out among the candidates.
  float evidence;
};

/// That the pseudonym is any of these candidates.
float total_evidence(std::span<const Candidate> candidates);

/// Groups of pseudonyms that must be different people.
struct Periods {
  std::vector<std::uint32_t> of_pseudonym;
  std::size_t count = 1;
  /// How long a pseudonym lasts, rounded up to whole days or hours; 0 if there is one period.
  Seconds length = 0;
};

Periods find_periods(const BothHistories& both, Pseudonyms pseudonyms);

/// The chance that each candidate is right, given the `share` of pseudonyms whose person is among
/// their candidates, and the claims of the other pseudonyms of its period: by belief propagation
/// over matchings (Williams and Lau, 2014).
std::vector<float> weigh_claims(const Groups<Candidate>& candidates, const Periods& periods,
                                std::size_t people, double share);

/// For each pseudonym a person or kNobody, one to one in each period, such that the most are
/// expected to be right. The likeliest matching as a whole has fewer right.
std::vector<PersonId> assign(const Groups<Candidate>& candidates, std::span<const float> chances,
                             const Periods& periods);

}  // namespace ashtrace::linking
