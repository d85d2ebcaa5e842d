#include "ashtrace/contest/rules/pws2019/owners.hpp"

#include <algorithm>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/solve/matching.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

constexpr std::size_t kRivals = 8;

struct Sighting {
  std::size_t time;
  Region region;
};

std::vector<Sighting> sightings_of(const Cells& submission, std::size_t person, std::size_t times) {
  std::vector<Sighting> sightings;
  for (std::size_t time = 0; time < times; ++time) {
    if (const auto members = submission[person * times + time]; !members.empty()) {
      sightings.push_back({time, middle_of(members)});
    }
  }
  return sightings;
}

}  // namespace

std::vector<PersonId> apparent_owners(const Traces& original, const Cells& submission) {
  const auto candidates = parallel_groups<Gain>(original.people, [&](std::size_t own, auto& list) {
    const std::vector<Sighting> sightings = sightings_of(submission, own, original.times);
    const auto error_up_to = [&](std::size_t person, double most) {
      double error = 0;
      for (auto next = sightings.begin(); next != sightings.end() && error < most; ++next) {
        error += error_of(next->region, original.cells.items[person * original.times + next->time]);
      }
      return error;
    };
    // Leaving a trace with nobody costs more than any likeness gains.
    const auto add = [&](std::size_t person, double error) {
      list.emplace_back(person, 0x1p29 - 0x1p18 * error / static_cast<double>(original.times));
    };
    const double own_error = error_up_to(own, static_cast<double>(original.times));
    for (std::size_t person = 0; person < original.people; ++person) {
      if (const double error = error_up_to(person, own_error); error < own_error) {
        add(person, error);
      }
    }
    std::ranges::stable_sort(list, std::greater(), &Gain::gain);
    list.resize(std::min(list.size(), kRivals));
    add(own, own_error);
  });
  std::vector<PersonId> owners = best_matching(candidates, original.people);
  for (PersonId person = 0; person < owners.size(); ++person) {
    owners[person] = owners[person] == kUnmatched ? person : owners[person];
  }
  return owners;
}

}  // namespace ashtrace::contest::pws2019
