#include "ashtrace/risk/detail/worst_case.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "ashtrace/base/progress.hpp"
#include "ashtrace/risk/detail/workers.hpp"

namespace ashtrace::detail {
namespace {

/// Whether the fact leaves nothing more to know, so that its crowd is just its holders.
bool stands_alone(const AttackFacts& facts, FactId fact, int known) {
  return facts.matching == Matching::kSets && facts.cost(fact) >= known;
}

void try_lone_facts(const AttackFacts& facts, int known, std::vector<WorstCase>& cases) {
  parallel_ranges(cases.size(), [&](std::size_t begin, std::size_t end) {
    for (PersonId person = begin; person < end; ++person) {
      WorstCase& one = cases[person];
      for (const FactId fact : facts.holdings.held[person]) {
        if (!one.is_open()) {
          break;
        }
        if (facts.holdings.holders[fact] < one.best && facts.cost(fact) <= known) {
          one.best = facts.holdings.holders[fact];
          one.witness.assign(facts.cost(fact), fact);
        }
      }
    }
  });
}

/// The anchors that a round takes of each person.
struct Stage {
  /// Up to `count` of them, after the `done` that are rarer.
  std::size_t done;
  std::size_t count;
  /// Of those, only the ones from `first` and before `end`.
  FactId first = 0;
  FactId end = UINT32_MAX;
};

/// One round searches the next few circles of each open person. Circles in a round start from the
/// same figures, and so can go in any order.
class Round {
 public:
  Round(const AttackFacts& facts, const RiskOptions& options, int known, const Stage& stage,
        std::vector<WorstCase>& cases)
      : facts_(facts),
        options_(options),
        known_(known),
        is_first_(stage.done == 0),
        cases_(cases),
        starts_(cases.size()),
        wanted_(facts.holdings.facts.size()) {
    for (PersonId person = 0; person < cases.size(); ++person) {
      if (cases[person].is_open()) {
        plan(person, stage);
      }
    }
  }

  void run() {
    std::vector<FactId> anchors;
    // The largest circles go first, so that none is left to one thread at the end.
    for (FactId fact = wanted_.size(); fact-- > 0;) {
      if (wanted_[fact]) {
        anchors.push_back(fact);
      }
    }
    if (anchors.empty()) {
      return;
    }
    const Groups<Member> members = list_members(facts_.holdings, wanted_);
    Progress progress("Searching for the worst cases", members.items.size());
    share_jobs(anchors.size(), [&](JobQueue& queue) {
      Circle circle(facts_.holdings);
      const auto searcher = make_searcher(circle);
      while (const auto job = queue.take()) {
        search_circle(anchors[*job], members[anchors[*job]], circle, *searcher);
        progress.advance(circle.size());
      }
    });
  }

 private:
  struct Start {
    std::uint32_t floor = 0;
    std::uint32_t best = 0;
    /// The person's anchors in this round are among these of their facts.
    std::uint32_t first_rank = 0;
    std::uint32_t end_rank = 0;
  };

  void plan(PersonId person, const Stage& stage) {
    const std::span<const FactId> held = facts_.holdings.held[person];
    Start& start = starts_[person] = {cases_[person].floor, cases_[person].best};
    for (std::size_t rank = 0, seen = 0;
         rank < held.size() && seen < stage.done + stage.count && held[rank] < stage.end; ++rank) {
      if (stands_alone(facts_, held[rank], known_)) {
        continue;
      }
      if (seen++ < stage.done || held[rank] < stage.first) {
        start.first_rank = rank + 1;
      } else {
        start.end_rank = rank + 1;
        wanted_[held[rank]] = true;
      }
    }
  }

  std::unique_ptr<Searcher> make_searcher(const Circle& circle) const {
    if (facts_.matching == Matching::kValues) {
      return make_value_searcher(facts_, circle, options_);
    }
    return facts_.matching == Matching::kSets ? make_set_searcher(facts_, circle)
                                              : make_sequence_searcher(facts_, circle);
  }

  void search_circle(FactId anchor, std::span<const Member> members, Circle& circle,
                     Searcher& searcher) {
    std::vector<std::uint32_t> targets;
    for (std::uint32_t index = 0; index < members.size(); ++index) {
      const auto& [person, rank] = members[index];
      if (rank >= starts_[person].first_rank && rank < starts_[person].end_rank) {
        targets.push_back(index);
      }
    }
    circle.draw(anchor, members, std::span(targets).first(known_ > 1 ? targets.size() : 0));
    searcher.start_circle();
    for (const std::uint32_t target : targets) {
      const PersonId person = members[target].person;
      const Start& start = starts_[person];
      // Each of a person's circles has an equal part of the work limit.
      Search search{.target = target,
                    .is_first = is_first_,
                    .is_last = members[target].rank + 1 == start.end_rank,
                    .known = known_,
                    .tries = static_cast<std::int64_t>(options_.work_limit /
                                                       facts_.holdings.held[person].size()),
                    .best = start.best,
                    .floor = start.floor};
      searcher.run(search);
      if (!search.witness.empty() || search.floor > start.floor || search.untried != kNoCrowd ||
          search.later_floor > 1) {
        record(person, anchor, search);
      }
    }
  }

  void record(PersonId person, FactId anchor, Search& search) {
    const std::scoped_lock lock(locks_[person % locks_.size()]);
    WorstCase& one = cases_[person];
    one.floor = std::max(one.floor, search.floor);
    one.later_floor = std::max(one.later_floor, search.later_floor);
    one.untried = std::min(one.untried, search.untried);
    if (!search.witness.empty() &&
        std::pair(search.best, anchor) < std::pair(one.best, one.anchor)) {
      one.best = search.best;
      one.anchor = anchor;
      one.witness = std::move(search.witness);
    }
  }

  const AttackFacts& facts_;
  const RiskOptions& options_;
  int known_;
  bool is_first_;
  std::vector<WorstCase>& cases_;
  std::vector<Start> starts_;
  std::vector<bool> wanted_;
  std::array<std::mutex, 256> locks_;
};

/// Most people are settled by their rarest facts, and the others come near their worst case, which
/// lets later rounds prune. Such rounds are few, as each may draw the same circles again; with two
/// items, that costs more than the search itself. The remaining anchors then go in bands, rarest
/// first, so that no circle is drawn twice, nor for someone whom an earlier band has settled.
std::vector<Stage> list_stages(const Holdings& holdings, int known) {
  constexpr std::size_t kAll = UINT32_MAX;
  constexpr std::size_t kBands = 16;
  std::vector<Stage> stages{{0, 1}, {1, 3}};
  std::size_t held = 0;
  const std::size_t bands = known > 2 ? kBands : 1;
  for (FactId first = 0, end = 0, band = 1; band <= bands; first = end, ++band) {
    while (held * bands < holdings.held.items.size() * band) {
      held += holdings.holders[end++];
    }
    stages.push_back({4, kAll, first, end});
  }
  return stages;
}

}  // namespace

void search_worst_cases(const AttackFacts& facts, const RiskOptions& options, int known,
                        std::vector<WorstCase>& cases) {
  if (facts.matching == Matching::kSets) {
    try_lone_facts(facts, known, cases);
  }
  for (const Stage& stage : list_stages(facts.holdings, known)) {
    Round(facts, options, known, stage, cases).run();
  }
}

}  // namespace ashtrace::detail
