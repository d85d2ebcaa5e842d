#include "ashtrace/protect/membership_game.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/progress.hpp"
#include "ashtrace/protect/roc.hpp"

namespace ashtrace {
namespace {

/// Notes how far each target moves the measurements, in deviations of their noise.
class WatchedMeter : public Meter {
 public:
  WatchedMeter(const Budget& budget, RandomSource& random, std::span<const PersonId> targets)
      : Meter(budget, random), targets_(targets), shifts_(targets.size()) {}

  const std::vector<double>& shifts() const { return shifts_; }

 protected:
  void add_noise(const Query& query, Measurement& measurement) override {
    std::vector<Entry> entries;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      bounded_contribution(query, targets_[i], entries);
      double squares = 0;
      for (const Entry& entry : entries) {
        squares += 1.0 * entry.amount * entry.amount;
      }
      shifts_[i] = std::hypot(shifts_[i], std::sqrt(squares) / measurement.sigma);
    }
    Meter::add_noise(query, measurement);
  }

 private:
  std::span<const PersonId> targets_;
  std::vector<double> shifts_;
};

MembershipScore play_informed(const GameTable& table, const std::optional<Budget>& budget,
                              RandomSource& random) {
  if (budget) {
    WatchedMeter meter(*budget, random, table.targets());
    table.measure(meter);
    return rate_shifts(meter.shifts());
  }
  // Who knows everybody else can make both releases, so any cell that differs settles it.
  std::size_t exposed = 0;
  for (std::size_t target = 0; target < table.targets().size(); ++target) {
    exposed += table.is_exposed(target) ? 1 : 0;
  }
  return rate_certainty(exposed, table.targets().size());
}

std::vector<PersonId> people_without(const GameTable& table, std::size_t group,
                                     std::size_t groups) {
  std::vector<PersonId> people(table.people());
  std::iota(people.begin(), people.end(), 0);
  const PersonId left_out = people.size();
  for (std::size_t target = group; target < table.targets().size(); target += groups) {
    people[table.targets()[target]] = left_out;
  }
  std::erase(people, left_out);
  return people;
}

/// A release for each target would take too long, so targets are left out in groups, each a small
/// part of the population. Every release is scored for the group that it lacks and for one that
/// it has, so that no trait of a whole release can pass for a sign of membership.
MembershipScore play_uninformed(const GameTable& table, RandomSource& random) {
  const std::size_t targets = table.targets().size();
  const std::size_t most = std::max<std::size_t>(table.people() / 20, 1);
  const std::size_t groups = std::max<std::size_t>((targets + most - 1) / most, 2);
  Progress progress("Testing membership", groups);
  std::vector<double> of_members;
  std::vector<double> of_others;
  for (std::size_t group = 0; group < groups; ++group) {
    const GameTable::Scorer score =
        table.attack_release_of(people_without(table, group, groups), random);
    for (std::size_t target = 0; target < targets; ++target) {
      if (target % groups == group) {
        of_others.push_back(score(target));
      } else if (target % groups == (group + 1) % groups) {
        of_members.push_back(score(target));
      }
    }
    progress.advance();
  }
  return rate_scores(std::move(of_members), std::move(of_others));
}

}  // namespace

Membership play_membership(const GameTable& table, const std::optional<Budget>& budget,
                           std::uint64_t seed) {
  RandomSource random = RandomSource::seeded(seed);
  const MembershipScore informed = play_informed(table, budget, random);
  return {table.targets().size(), informed, play_uninformed(table, random)};
}

}  // namespace ashtrace
