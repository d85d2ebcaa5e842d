#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/risk/link.hpp"

namespace ashtrace::contest {

using PeopleApart = std::function<double(PersonId, PersonId)>;

/// Groups of `size` people, the last of up to twice that: in random order, each who is left takes
/// the nearest who are left.
Groups<PersonId> group_lookalikes(std::size_t people, std::size_t size, const PeopleApart& distance,
                                  SeededRandom& random);

/// For the swap cheat: whom to declare in each person's stead. In `share` of the groups, each
/// member passes for the next.
std::vector<PersonId> swap_within(const Groups<PersonId>& groups, double share,
                                  SeededRandom& random);

/// The same, with `share` of the people picked at random and passing for each other.
std::vector<PersonId> swap_at_random(std::size_t people, double share, SeededRandom& random);

/// All the people, in random order.
template <typename Random>
std::vector<PersonId> shuffled_people(std::size_t people, Random& random) {
  std::vector<PersonId> order(people);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  return order;
}

}  // namespace ashtrace::contest
