#include "ashtrace/contest/linkage/lookalikes.hpp"

#include <algorithm>
#include <cmath>

namespace ashtrace::contest {
namespace {

void pass_on(std::span<const PersonId> ring, std::vector<PersonId>& declared) {
  for (std::size_t member = 0; member < ring.size(); ++member) {
    declared[ring[member]] = ring[(member + 1) % ring.size()];
  }
}

std::vector<PersonId> themselves(std::size_t people) {
  std::vector<PersonId> declared(people);
  std::iota(declared.begin(), declared.end(), 0);
  return declared;
}

}  // namespace

Groups<PersonId> group_lookalikes(std::size_t people, std::size_t size, const PeopleApart& distance,
                                  SeededRandom& random) {
  Groups<PersonId> groups;
  std::vector<PersonId> left = shuffled_people(people, random);
  std::vector<std::pair<double, PersonId>> near;
  while (left.size() >= 2 * size) {
    near.clear();
    for (const PersonId person : left) {
      near.emplace_back(person == left[0] ? -1 : distance(left[0], person), person);
    }
    std::ranges::partial_sort(near, near.begin() + static_cast<std::ptrdiff_t>(size));
    for (const auto& [apart, person] : std::span(near).first(size)) {
      groups.items.push_back(person);
      std::erase(left, person);
    }
    groups.close_group();
  }
  groups.add_group(left);
  return groups;
}

std::vector<PersonId> swap_within(const Groups<PersonId>& groups, double share,
                                  SeededRandom& random) {
  std::vector<PersonId> declared = themselves(groups.items.size());
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (random.chance(share)) {
      pass_on(groups[group], declared);
    }
  }
  return declared;
}

std::vector<PersonId> swap_at_random(std::size_t people, double share, SeededRandom& random) {
  std::vector<PersonId> ring = shuffled_people(people, random);
  ring.resize(std::lround(share * static_cast<double>(people)));
  std::vector<PersonId> declared = themselves(people);
  pass_on(ring, declared);
  return declared;
}

}  // namespace ashtrace::contest
