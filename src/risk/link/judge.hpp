#pragma once

#include <functional>
#include <vector>

#include "ashtrace/risk/link/assignment.hpp"
#include "ashtrace/risk/link/compare.hpp"
#include "ashtrace/risk/link/index.hpp"
#include "ashtrace/risk/link/standing.hpp"

namespace ashtrace::linking {

/// How many of a list's hosts are compared before the rest.
inline constexpr std::size_t kFirstLook = 12;

struct Weighing {
  /// With evidence that takes the task to be just like the rehearsal.
  Groups<Candidate> candidates;
  /// For each guest.
  std::vector<Standing> standings;
};

/// Turns the comparison of two people into evidence. It learns how from rehearsals, in which a data
/// set is linked to itself across time, and never from the truth.
class Judge {
 public:
  /// `list_length` is the number of candidates that a guest will have.
  Judge(const Terrain& terrain, const Timing& timing, std::span<const Rehearsal> rehearsals,
        std::size_t list_length);

  /// The share of the rehearsals' guests whose host the index found.
  double reach() const { return reach_; }

  Profiles profile(const Histories& histories) const;

  /// What the index knows a person by.
  void add_terms(const Profiles& profiles, PersonId person, std::vector<Term>& terms) const;

  /// A log-likelihood ratio from outside the profiles.
  using MoreEvidence = std::function<float(PersonId guest, PersonId host)>;

  /// The evidence for the hosts listed for each guest, or only for the first few if one of those
  /// leaves no doubt.
  Weighing weigh(const Profiles& guests, const Profiles& hosts, const Groups<PersonId>& lists,
                 const MoreEvidence& more = {}) const;

  /// The candidates in the same order, with evidence that allows for how the task differs from the
  /// rehearsal, if the share `absent` of the guests have no host.
  Groups<Candidate> calibrate(const Weighing& weighing, double absent) const;

  /// Fits the shares of the causes to likely pairs.
  void adapt(const Profiles& guests, const Profiles& hosts, std::span<const Pair> pairs);

 private:
  using Habits = std::vector<std::vector<Observation<kCauses>>>;

  void observe(const Profiles& guests, const Profiles& hosts, std::span<const Pair> pairs,
               Habits& by_slot) const;
  void fit_causes(const Habits& by_slot);
  void learn_causes(std::span<const Rehearsal> rehearsals);
  void learn_weights(std::span<const Rehearsal> rehearsals, std::size_t list_length);

  const Terrain& terrain_;
  Timing timing_;
  /// For each time of day.
  std::vector<Causes> causes_;
  std::vector<float> telling_;
  /// Of the features of a pair.
  std::vector<float> weights_;
  StandingModel standing_model_;
  double reach_ = 1;
};

}  // namespace ashtrace::linking
