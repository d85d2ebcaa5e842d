#pragma once

#include <vector>

#include "ashtrace/risk/link/index.hpp"
#include "ashtrace/risk/link/mixture.hpp"

namespace ashtrace::linking {

/// Evidence from being at one place at one time, where the two data sets cover the same days: the
/// release may be a noisy copy of the reference, or another service's view of the same journeys.
/// The stops of one side, the guests, are looked for among those of the other, the hosts. Guests
/// are the pseudonyms, unless the reference has far fewer stops: a few sightings of each person.
class Coincidences {
 public:
  /// Near a stop of the host in the same step of time, at each scale; in the same longer slot, at
  /// each scale; or, last, neither. Where there are amounts, the step's widest scale gives way to
  /// the very same site and amount.
  using Sample = Observation<2 * kScales + 1>;

  Coincidences(const BothHistories& both, const Terrain& terrain);

  /// Whether enough of the release falls in the reference's time for any of this to apply.
  bool exist() const { return exist_; }

  void add_released_terms(PersonId pseudonym, std::vector<Term>& terms) const;
  void add_reference_terms(PersonId person, std::vector<Term>& terms) const;

  /// Learns how closely the two data sets agree on one person.
  void fit(std::span<const Pair> pairs);

  /// A log-likelihood ratio.
  float evidence(PersonId pseudonym, PersonId person) const;

 private:
  /// A guest's stop in the hosts' time.
  struct Probe {
    Stop stop;
    /// For the step and the slot: 1 over the mean number of stops that a person has in it.
    std::array<float, 2> rarity;
  };

  void list_probes(const Histories& guests);
  void add_terms(const Stop& stop, float weight, std::vector<Term>& terms) const;
  void add_guest_terms(PersonId guest, std::vector<Term>& terms) const;
  void add_host_terms(PersonId host, std::vector<Term>& terms) const;
  template <typename Visit>
  void for_each_sample(PersonId pseudonym, PersonId person, const Visit& visit) const;

  const Terrain& terrain_;
  std::array<std::uint32_t, 2> widths_;
  bool exist_ = false;
  bool are_hosts_released_ = false;
  /// Whether guests are seen so seldom that it is mostly in the middle of a host's stay.
  bool are_guests_sparse_ = false;
  const Histories* hosts_;
  Groups<Probe> probes_;
  /// For each tag of an amount, 1 over its share of the hosts' stops. Empty unless both sides have
  /// amounts.
  std::vector<float> amount_rarity_;
  std::array<float, 2 * kScales + 1> shares_;
};

}  // namespace ashtrace::linking
