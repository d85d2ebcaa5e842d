#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/risk/link.hpp"

namespace ashtrace::contest {

using PeopleApart = std::function<double(PersonId, PersonId)>;

/// Groups of `size` people, the last of up to twice that: in random order, each who is left takes
/// the nearest who are left.
Groups<PersonId> group_lookalikes(std::size_t people, std::size_t size, const PeopleApart& distance,
                                  SeededRandom& random);

/// A rule set's own defences, between `none` and the two swap cheats.
std::vector<Method> with_usual_defences(std::vector<Method> own);

/// Whom to declare in each person's stead: themselves, unless the defence is a swap cheat.
std::vector<PersonId> declare_owners(std::string_view defence, std::span<const double> parameters,
                                     std::size_t people, const PeopleApart& distance,
                                     SeededRandom& random);

/// All the people, in random order.
template <typename Random>
std::vector<PersonId> shuffled_people(std::size_t people, Random& random) {
  std::vector<PersonId> order(people);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  return order;
}

}  // namespace ashtrace::contest
