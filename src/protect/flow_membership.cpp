#include "ashtrace/protect/flow_membership.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <memory>
#include <numeric>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/protect/membership_game.hpp"
#include "ashtrace/protect/presence.hpp"
#include "ashtrace/protect/private_flows.hpp"

namespace ashtrace {
namespace {

/// The moves of `people` that a release under the defence would count.
Moves moves_of(const Moves& moves, std::span<const PersonId> people, const CountDefence& defence) {
  Moves chosen{moves.places, moves.timeline, {}, 0, moves.has_ids, moves.rule};
  for (const PersonId person : people) {
    chosen.people.add_group(moves.people[person]);
    chosen.identified += person < moves.identified ? 1 : 0;
  }
  if (defence.budget) {
    chosen.drop_unidentified();
  }
  return chosen;
}

Moves all_released(const Moves& moves, const CountDefence& defence) {
  std::vector<PersonId> people(moves.people.size());
  std::iota(people.begin(), people.end(), 0);
  return moves_of(moves, people, defence);
}

std::uint32_t count_in(const Flows& flows, const Move& cell) {
  const auto pair_of = [](const Flow& flow) { return std::pair(flow.origin, flow.destination); };
  const std::pair wanted(cell.origin, cell.destination);
  const auto found = std::ranges::lower_bound(flows.cells[cell.slot], wanted, {}, pair_of);
  return found != flows.cells[cell.slot].end() && pair_of(*found) == wanted ? found->count : 0;
}

/// Calls `visit(cell, how many)` for the distinct ones of a person's moves.
template <typename Visit>
void for_each_cell(std::span<const Move> moves, const Visit& visit) {
  std::vector sorted(moves.begin(), moves.end());
  std::ranges::sort(sorted);
  for (auto first = sorted.begin(); first != sorted.end();) {
    const auto end = std::upper_bound(first, sorted.end(), *first);
    visit(*first, static_cast<std::uint32_t>(end - first));
    first = end;
  }
}

/// The private estimate as a table of the cells that it doesn't take to be empty, on `timeline`.
Flows shown_flows(const PrivateFlows& flows, const Timeline& timeline) {
  Flows shown{flows.places, timeline, {}};
  for (const SlotId slot : match_slots(timeline, flows.timeline)) {
    for (PlaceId origin = 0; origin < flows.places.size(); ++origin) {
      for (PlaceId destination = 0; destination < flows.places.size(); ++destination) {
        const std::size_t cell = flows.cell_of({slot, origin, destination});
        if (const std::uint32_t count = flows.estimate.cells[cell].count; count > 0) {
          shown.cells.items.push_back({origin, destination, count});
        }
      }
    }
    shown.cells.close_group();
  }
  return shown;
}

/// What a reader sees, with a hidden cell as 0.
Flows trial_release(const Moves& moves, const CountDefence& defence, RandomSource& random) {
  if (defence.budget) {
    Meter meter(*defence.budget, random);
    return shown_flows(private_flows(moves, moves.timeline.filled(), meter), moves.timeline);
  }
  Flows flows = aggregate(moves);
  for (Flow& flow : flows.cells.items) {
    flow.count = defence.shown(flow.count).value_or(0);
  }
  return flows;
}

/// Judges from a release alone whether known moves are counted in it. The rest of the release says
/// what to expect in each of their cells, and so whether it is likelier with them or without.
class FlowAttack {
 public:
  FlowAttack(Flows release, const CountDefence& defence)
      : release_(std::move(release)),
        defence_(defence),
        by_slot_(release_.timeline.size()),
        by_origin_(release_.places.size()),
        by_destination_(release_.places.size()) {
    for (SlotId slot = 0; slot < by_slot_.size(); ++slot) {
      for (const auto [origin, destination, count] : release_.cells[slot]) {
        by_pair_[{origin, destination}] += count;
        by_slot_[slot] += count;
        by_origin_[origin] += count;
        by_destination_[destination] += count;
        total_ += count;
      }
    }
  }

  /// The log of the odds that the moves are in.
  double score(std::span<const Move> moves) const {
    double score = 0;
    for_each_cell(moves, [&](const Move& cell, double own) {
      const std::uint32_t shown = count_in(release_, cell);
      const auto [low, high] = true_range(shown);
      if (high < own && !defence_.budget) {
        score += kImpossible;
        return;
      }
      const Others others = expect(cell, shown);
      // A denoised count is no more than a hint.
      const double doubt = defence_.budget ? 0.05 : 1e-12;
      score += std::log((others.chance(low - own, high - own) + doubt) /
                        (others.chance(low, high) + doubt));
    });
    return score;
  }

 private:
  /// Lower than any sum of evidence.
  static constexpr double kImpossible = -1e9;

  /// A negative binomial for the moves of everybody else in a cell.
  struct Others {
    double mean;
    double shape;

    double at_most(double count) const {
      return count < 0 ? 0 : boost::math::ibeta(shape, count + 1, shape / (shape + mean));
    }
    double chance(double low, double high) const {
      return std::max(at_most(high) - at_most(low - 1), 0.0);
    }
  };

  /// The least and the most that can be behind a count that is shown.
  std::pair<double, double> true_range(double shown) const {
    const double step = defence_.round_to;
    const double low = shown - std::floor(step / 2);
    const double high = low + step - 1;
    return shown == 0 ? std::pair(0.0, std::max(high, defence_.hide_below - 1.0))
                      : std::pair(std::max(low, 1.0 * defence_.hide_below), high);
  }

  /// From the pair's other slots, and where they say little, from the sizes of its two places.
  Others expect(const Move& cell, double shown) const {
    const auto pair = by_pair_.find({cell.origin, cell.destination});
    const double elsewhere = (pair == by_pair_.end() ? 0 : pair->second) - shown;
    const double by_sizes =
        (by_origin_[cell.origin] + 1) * (by_destination_[cell.destination] + 1) / (total_ + 1);
    const double share = (by_slot_[cell.slot] + 1) / (total_ + by_slot_.size());
    return {share * (elsewhere + 1) / (1 - share + 1 / by_sizes), std::min(elsewhere + 1, 4.0)};
  }

  Flows release_;
  const CountDefence& defence_;
  boost::unordered_flat_map<std::pair<PlaceId, PlaceId>, double> by_pair_;
  std::vector<double> by_slot_;
  std::vector<double> by_origin_;
  std::vector<double> by_destination_;
  double total_ = 0;
};

class FlowsTable : public GameTable {
 public:
  FlowsTable(const Moves& moves, const CountDefence& defence, const MembershipOptions& options)
      : moves_(moves), defence_(defence), exact_(aggregate(moves)) {
    for (PersonId person = 0; person < (moves.has_ids ? moves.identified : people()); ++person) {
      if (!moves.people[person].empty()) {
        targets_.push_back(person);
      }
    }
    SeededRandom(options.seed).shuffle(std::span(targets_));
    targets_.resize(std::min<std::size_t>(targets_.size(), options.targets));
  }

  std::size_t people() const final { return moves_.people.size(); }
  const std::vector<PersonId>& targets() const final { return targets_; }

  void measure(Meter& meter) const final {
    private_flows(all_released(moves_, defence_), moves_.timeline.filled(), meter);
  }

  bool is_exposed(std::size_t target) const final {
    bool differs = false;
    for_each_cell(moves_.people[targets_[target]], [&](const Move& cell, std::uint32_t own) {
      const std::uint32_t count = count_in(exact_, cell);
      differs = differs || defence_.shown(count) != defence_.shown(count - own);
    });
    return differs;
  }

  Scorer attack_release_of(std::span<const PersonId> people, RandomSource& random) const final {
    const auto attack = std::make_shared<FlowAttack>(
        trial_release(moves_of(moves_, people, defence_), defence_, random), defence_);
    return [this, attack](std::size_t target) {
      return attack->score(moves_.people[targets_[target]]);
    };
  }

 private:
  const Moves& moves_;
  const CountDefence& defence_;
  Flows exact_;
  std::vector<PersonId> targets_;
};

}  // namespace

Membership membership(const Moves& moves, const CountDefence& defence,
                      const MembershipOptions& options) {
  defence.check();
  check_range("--targets", options.targets, 2, 1e9);
  const FlowsTable table(moves, defence, options);
  if (table.targets().size() < 2) {
    throw InputError("membership needs two people or more who move");
  }
  return play_membership(table, defence.budget, options.seed);
}

CountError flow_error(const Moves& moves, const CountDefence& defence, RandomSource& random) {
  const Flows truth = aggregate(moves);
  const Flows shown = trial_release(all_released(moves, defence), defence, random);
  // Every move is first taken to be missed, and the cells that are shown are then put right.
  const double total = moves.people.items.size();
  double error = total;
  for (SlotId slot = 0; slot < shown.cells.size(); ++slot) {
    for (const auto [origin, destination, count] : shown.cells[slot]) {
      const double exact = count_in(truth, {slot, origin, destination});
      error += std::abs(count - exact) - exact;
    }
  }
  const double cells = std::pow(moves.places.size(), 2) * moves.timeline.size();
  return {error / cells, total / cells};
}

}  // namespace ashtrace
