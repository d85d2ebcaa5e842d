#include "ashtrace/protect/membership.hpp"

#include <algorithm>
#include <memory>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/protect/membership_game.hpp"
#include "ashtrace/protect/presence.hpp"
#include "ashtrace/protect/private_counts.hpp"
#include "ashtrace/protect/release_attack.hpp"

namespace ashtrace {
namespace {

/// Names play no part in the game, and every trial release would copy them.
Traces without_place_names(Traces traces) {
  traces.places.positions.resize(traces.places.size());
  traces.places.names = {};
  return traces;
}

class CountsTable : public GameTable {
 public:
  CountsTable(const CountQuery& query, const CountDefence& defence,
              const MembershipOptions& options)
      : defence_(defence),
        gaps_(query.gaps),
        traces_(without_place_names(coarsened_traces(query, defence))),
        timeline_(traces_.timeline.filled()),
        targets_(sample_people(traces_.people, options.targets, options.seed)),
        exact_(defence.budget ? Counts() : aggregate(traces_, gaps_)),
        exact_slots_(match_slots(timeline_, exact_.timeline)) {
    SeededRandom(options.seed).shuffle(std::span(targets_));
    const Presence presence(traces_, timeline_, gaps_);
    for (const PersonId target : targets_) {
      presence.for_each_point(target, [&](Point point) { known_.items.push_back(point); });
      known_.close_group();
    }
  }

  std::size_t people() const final { return traces_.people.size(); }
  const std::vector<PersonId>& targets() const final { return targets_; }
  void measure(Meter& meter) const final { private_counts(traces_, timeline_, gaps_, meter); }

  bool is_exposed(std::size_t target) const final {
    return std::ranges::any_of(known_[target], [&](Point point) {
      const auto cells = exact_.cells[exact_slots_[point.slot]];
      const auto count =
          std::ranges::lower_bound(cells, point.place, {}, &PlaceCount::place)->count;
      return defence_.shown(count) != defence_.shown(count - 1);
    });
  }

  Scorer attack_release_of(std::span<const PersonId> people, RandomSource& random) const final {
    const auto release = std::make_shared<PublishedCounts>(
        publish_trial(select_people(traces_, people), timeline_, gaps_, defence_, random));
    const ReleaseAttack::Precision precision{static_cast<int>(defence_.round_to),
                                             !defence_.budget && defence_.round_to <= 2};
    return [this, release, attack = ReleaseAttack(*release, timeline_, precision)](
               std::size_t target) { return attack.score(known_[target]); };
  }

 private:
  const CountDefence& defence_;
  Gaps gaps_;
  Traces traces_;
  Timeline timeline_;
  std::vector<PersonId> targets_;
  /// Empty for a private release.
  Counts exact_;
  std::vector<SlotId> exact_slots_;
  /// Each target's trace, as the adversaries know it.
  Groups<Point> known_;
};

}  // namespace

MembershipScore Membership::headline() const {
  const auto higher = [](const Interval& left, const Interval& right) {
    return left.estimate >= right.estimate ? left : right;
  };
  return {higher(informed.auc, uninformed.auc),
          higher(informed.true_positive_rate, uninformed.true_positive_rate)};
}

Membership membership(const CountQuery& query, const CountDefence& defence,
                      const MembershipOptions& options) {
  defence.check();
  check_range("--targets", options.targets, 2, 1e9);
  if (query.records.people.size() < 2) {
    throw InputError("membership needs two people or more");
  }
  return play_membership(CountsTable(query, defence, options), defence.budget, options.seed);
}

}  // namespace ashtrace
