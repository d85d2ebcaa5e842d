#include "ashtrace/risk/detail/enumeration.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "ashtrace/base/progress.hpp"
#include "ashtrace/risk/detail/circle.hpp"
#include "ashtrace/risk/detail/point_index.hpp"
#include "ashtrace/risk/detail/workers.hpp"

namespace ashtrace::detail {
namespace {

/// Steps shared by all threads. Work stops once they run out, so they do iff the whole job's steps
/// are too many, whatever the order of the work.
class Steps {
 public:
  explicit Steps(std::uint64_t work_limit) : work_limit_(work_limit) {}

  bool spend(std::uint64_t steps) { return (spent_ += steps) <= work_limit_; }
  bool ran_out() const { return spent_ > work_limit_; }

 private:
  std::uint64_t work_limit_;
  std::atomic<std::uint64_t> spent_ = 0;
};

/// Long, as C(1,000,000, 100) is past the range of a double.
long double choose(std::size_t among, int count) {
  long double ways = 1;
  for (int taken = 0; taken < count && ways != 0; ++taken) {
    ways = ways * (among - taken) / (taken + 1);
  }
  return ways;
}

/// With vague knowledge a person holds every point that they come near; the value 1 marks their
/// own.
std::optional<Holdings> index_near_points(const PointView& view, std::uint64_t work_limit) {
  std::vector<Fact> all;
  std::vector<Fact> points;
  for (PersonId person = 0; person < view.people(); ++person) {
    view.list_points(person, points);
    all.insert(all.end(), points.begin(), points.end());
  }
  const auto index = PointIndex::make(view, all);
  constexpr std::uint64_t kStepsForMatch = 64;
  Steps steps(work_limit);
  Holdings holdings = index_holdings(view.people(), [&](PersonId person, Held& held) {
    if (steps.ran_out()) {
      return;
    }
    std::vector<std::uint32_t> scratch;
    const auto numbers = index->match(person, scratch);
    steps.spend(numbers.size() * kStepsForMatch);
    std::ranges::sort(numbers);
    std::vector<Fact> own;
    view.list_points(person, own);
    for (const auto number : std::span(numbers.begin(), std::ranges::unique(numbers).begin())) {
      held.facts.push_back(index->points()[number]);
      held.values.push_back(std::ranges::binary_search(own, held.facts.back()) ? 1 : 0);
    }
  });
  return steps.ran_out() ? std::nullopt : std::optional(std::move(holdings));
}

/// Sets of points: those with a crowd of one, and the sum of 1 / crowd, which over all people
/// counts each distinct set once.
struct Tally {
  long double alone = 0;
  long double distinct = 0;
};

/// Tallies the sets of one person whose rarest point is the circle's anchor.
class SubsetCounter {
 public:
  SubsetCounter(const Circle& circle, int points, Steps& steps)
      : circle_(circle), points_(points), steps_(steps), options_(points), crowds_(points) {}

  Tally count(std::uint32_t member) {
    tally_ = {};
    std::vector<RowCount>& options = options_[points_ - 1];
    circle_.list_rows(member, options);
    if (!circle_.holdings().values.empty()) {
      std::erase_if(options, [&](RowCount row) { return circle_.value(row.row, member) == 0; });
    }
    descend(circle_.bits(Circle::kAnchor), points_ - 1);
    steps_.spend(std::exchange(unpaid_, 0));
    return tally_;
  }

 private:
  void add(long double sets, std::uint32_t crowd) {
    tally_.alone += crowd == 1 ? sets : 0;
    tally_.distinct += sets / crowd;
  }

  /// Picks `left` more from options_[left], whose counts are within `crowd`.
  void descend(const Word* crowd, int left) {
    std::vector<RowCount>& options = options_[left];
    unpaid_ += options.size() * (4 + circle_.words() / 2) + 16;
    if (left == 1) {
      for (const RowCount& option : options) {
        add(1, option.count);
      }
      return;
    }
    // A set with a point that leaves nobody else needs no closer look.
    const std::size_t all = options.size();
    std::erase_if(options, [](const RowCount& option) { return option.count == 1; });
    add(choose(all, left) - choose(options.size(), left), 1);
    crowds_[left].resize(circle_.words());
    for (std::size_t i = 0; i + left <= options.size() && can_go_on(); ++i) {
      intersect(crowd, circle_.bits(options[i].row), crowds_[left].data(), circle_.words());
      options_[left - 1].assign(options.begin() + i + 1, options.end());
      circle_.count_shared(crowds_[left].data(), options_[left - 1], circle_.size());
      descend(crowds_[left].data(), left - 1);
    }
  }

  bool can_go_on() { return unpaid_ < 100'000 || pay(); }

  bool pay() {
    if (!steps_.spend(unpaid_)) {
      return false;
    }
    unpaid_ = 0;
    return true;
  }

  const Circle& circle_;
  int points_;
  Steps& steps_;
  std::uint64_t unpaid_ = 0;
  Tally tally_;
  std::vector<std::vector<RowCount>> options_;
  std::vector<std::vector<Word>> crowds_;
};

class Enumeration {
 public:
  explicit Enumeration(Holdings holdings)
      : holdings_(std::move(holdings)),
        members_(list_members(holdings_, std::vector<bool>(holdings_.facts.size(), true))),
        own_from_(holdings_.held.items.size()) {
    for (PersonId person = 0; person < holdings_.held.size(); ++person) {
      std::uint32_t own = 0;
      const std::size_t end = holdings_.held.starts[person + 1];
      for (std::size_t i = end; i-- > holdings_.held.starts[person];) {
        own_from_[i] = own += is_own(i) ? 1 : 0;
        drawing_steps_ += holdings_.holders[holdings_.held.items[i]] > 1 ? end - i : 0;
      }
    }
  }

  std::optional<double> share(const Unicity& result, Subsets subsets,
                              std::uint64_t work_limit) const {
    Steps steps(work_limit);
    if (result.points > 1 && !steps.spend(drawing_steps_)) {
      return std::nullopt;
    }
    // Sums are kept by fixed ranges of anchors, so that rounding doesn't depend on the threads.
    constexpr std::size_t kAnchorsInJob = 64;
    std::vector<Tally> tallies((members_.size() + kAnchorsInJob - 1) / kAnchorsInJob);
    Progress progress("Enumerating sets of points", tallies.size());
    share_jobs(tallies.size(), [&](JobQueue& queue) {
      Circle circle(holdings_);
      SubsetCounter counter(circle, result.points, steps);
      for (auto job = queue.take(); job && !steps.ran_out(); job = queue.take()) {
        const FactId end = std::min(members_.size(), (*job + 1) * kAnchorsInJob);
        for (FactId anchor = *job * kAnchorsInJob; anchor < end && !steps.ran_out(); ++anchor) {
          add_anchor(anchor, result.points, subsets, circle, counter, tallies[*job]);
        }
        progress.advance();
      }
    });
    if (steps.ran_out()) {
      return std::nullopt;
    }
    Tally total;
    for (const Tally& tally : tallies) {
      total.alone += tally.alone;
      total.distinct += tally.distinct;
    }
    return std::min<double>(
        1, total.alone / (subsets == Subsets::kUniform ? total.distinct : result.people));
  }

 private:
  bool is_own(std::size_t entry) const {
    return holdings_.values.empty() || holdings_.values[entry] != 0;
  }

  void add_anchor(FactId anchor, int points, Subsets subsets, Circle& circle,
                  SubsetCounter& counter, Tally& total) const {
    const std::span<const Member> members = members_[anchor];
    const auto add = [&](const Member& member, const Tally& tally) {
      const long double all = subsets == Subsets::kUniform
                                  ? 1
                                  : choose(own_from_[holdings_.held.starts[member.person]], points);
      total.alone += tally.alone / all;
      total.distinct += tally.distinct / all;
    };
    std::vector<std::uint32_t> targets;
    for (std::uint32_t index = 0; index < members.size(); ++index) {
      const std::size_t entry = holdings_.held.starts[members[index].person] + members[index].rank;
      if (!is_own(entry) || std::cmp_less(own_from_[entry], points)) {
        continue;
      }
      if (points == 1 || members.size() == 1) {
        const long double sets = choose(own_from_[entry] - 1, points - 1);
        add(members[index], {members.size() == 1 ? sets : 0, sets / members.size()});
      } else {
        targets.push_back(index);
      }
    }
    if (!targets.empty()) {
      circle.draw(anchor, members, targets);
    }
    for (const std::uint32_t target : targets) {
      add(members[target], counter.count(target));
    }
  }

  Holdings holdings_;
  Groups<Member> members_;
  /// Beside the holdings' entries: how many of this and the person's later ones are their own.
  std::vector<std::uint32_t> own_from_;
  std::uint64_t drawing_steps_ = 0;
};

}  // namespace

void enumerate_unicity(const PointView& view, Subsets subsets, std::uint64_t work_limit,
                       std::span<Unicity> results) {
  std::optional<Holdings> holdings =
      view.within().is_set() ? index_near_points(view, work_limit)
                             : index_holdings(view.people(), [&](PersonId person, Held& held) {
                                 view.list_points(person, held.facts);
                               });
  if (!holdings) {
    return;
  }
  const Enumeration enumeration(std::move(*holdings));
  for (Unicity& result : results) {
    const auto share =
        result.people == 0 ? std::nullopt : enumeration.share(result, subsets, work_limit);
    if (!share) {
      return;
    }
    result.share = {*share, *share, *share};
    result.is_exact = true;
  }
}

}  // namespace ashtrace::detail
