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

std::vector<Method> with_usual_defences(std::vector<Method> own) {
  own.insert(own.begin(), {"none", "The original as it is.", {}});
  own.push_back({"swap",
                 "The swap cheat: a share of the records are declared to be other people's.",
                 {{"share", 1}}});
  own.push_back({"swap-near", "The swap cheat between pairs of lookalikes.", {{"share", 1}}});
  return own;
}

std::vector<PersonId> declare_owners(std::string_view defence, std::span<const double> parameters,
                                     std::size_t people, const PeopleApart& distance,
                                     SeededRandom& random) {
  std::vector<PersonId> declared(people);
  std::iota(declared.begin(), declared.end(), 0);
  if (defence == "swap") {
    std::vector<PersonId> ring = shuffled_people(people, random);
    ring.resize(std::lround(parameters[0] * static_cast<double>(people)));
    pass_on(ring, declared);
  } else if (defence == "swap-near") {
    const Groups<PersonId> pairs = group_lookalikes(people, 2, distance, random);
    for (std::size_t pair = 0; pair < pairs.size(); ++pair) {
      if (random.chance(parameters[0])) {
        pass_on(pairs[pair], declared);
      }
    }
  }
  return declared;
}

}  // namespace ashtrace::contest
