#include "ashtrace/contest/rules/retail/clues.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "ashtrace/base/random.hpp"
#include "ashtrace/contest/linkage/ranks.hpp"

namespace ashtrace::contest::retail {
namespace {

using Key = std::uint64_t (*)(const Line&);

std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }

/// Something that lines can share, such as an item or a day. Each of a customer's known marks is
/// taken to be drawn from their pseudonym's marks with a chance that is learnt, and otherwise from
/// everybody's. So a rare mark counts for more, and so does one in a short history.
class MarkClue final : public Clue {
 public:
  /// `weight` is below 1 as marks repeat each other's evidence.
  MarkClue(const Histories& release, const Histories& known, Key key, double weight)
      : weight_(weight) {
    std::unordered_map<std::uint64_t, std::uint32_t> codes;
    for (std::size_t person = 0; person < known.size(); ++person) {
      for (const Line& line : known[person]) {
        people_.items.push_back(codes.try_emplace(key(line), codes.size()).first->second);
      }
      close_set(people_);
    }
    holders_ = holders_of(people_, codes.size());

    std::vector<std::uint64_t> keys;
    for (std::size_t entry = 0; entry < release.size(); ++entry) {
      keys.resize(release[entry].size());
      std::ranges::transform(release[entry], keys.begin(), key);
      std::ranges::sort(keys);
      keys.erase(std::ranges::unique(keys).begin(), keys.end());
      for (const std::uint64_t mark : keys) {
        if (const auto code = codes.find(mark); code != codes.end()) {
          entries_.items.push_back(code->second);
        }
      }
      close_set(entries_);
      for (const std::uint32_t mark : entries_[entry]) {
        surprises_.push_back(static_cast<double>(people_.items.size()) /
                             static_cast<double>(holders_[mark].size() * keys.size()));
      }
    }
    fit(0.5);
  }

  float evidence(std::size_t entry, PersonId person) const override {
    float sum = miss_ * static_cast<float>(people_[person].size());
    for_common(entry, person, [&](std::size_t at) { sum += gains_[at]; });
    return sum;
  }

  void add_evidence(std::size_t entry, std::span<float> by_person) const override {
    for (PersonId person = 0; person < by_person.size(); ++person) {
      by_person[person] += miss_ * static_cast<float>(people_[person].size());
    }
    for (std::size_t at = entries_.starts[entry]; at < entries_.starts[entry + 1]; ++at) {
      for (const PersonId person : holders_[entries_.items[at]]) {
        by_person[person] += gains_[at];
      }
    }
  }

  void learn(const Linkage& linkage) override {
    double marks = 2;
    double kept = 1;
    linkage.for_each([&](std::uint32_t entry, PersonId person, float chance) {
      marks += chance * static_cast<double>(people_[person].size());
      for_common(entry, person, [&](std::size_t at) {
        kept += chance * odds_ * surprises_[at] / (1 + odds_ * surprises_[at]);
      });
    });
    // A defence may treat some customers quite unlike the rest.
    fit(std::min(kept / marks, 0.95));
  }

 private:
  template <typename Visit>
  void for_common(std::size_t entry, PersonId person, const Visit& visit) const {
    const std::span known = people_[person];
    std::size_t at = entries_.starts[entry];
    for (std::size_t known_at = 0; at < entries_.starts[entry + 1] && known_at < known.size();) {
      const std::uint32_t mark = entries_.items[at];
      if (mark == known[known_at]) {
        visit(at);
      }
      at += static_cast<std::size_t>(mark <= known[known_at]);
      known_at += static_cast<std::size_t>(known[known_at] <= mark);
    }
  }

  void fit(double kept) {
    odds_ = kept / (1 - kept);
    miss_ = static_cast<float>(weight_ * std::log1p(-kept));
    gains_.resize(surprises_.size());
    std::ranges::transform(surprises_, gains_.begin(), [&](double surprise) {
      return static_cast<float>(weight_ * std::log1p(odds_ * surprise));
    });
  }

  double weight_;
  Sets people_;
  Groups<PersonId> holders_;
  /// Only the marks that somebody is known to have.
  Sets entries_;
  /// Beside the entries' marks: how much likelier each is from its entry than from everybody.
  std::vector<double> surprises_;
  std::vector<float> gains_;
  double odds_ = 1;
  float miss_ = 0;
};

template <typename Value>
std::vector<double> totals_of(const Histories& histories, const Value& value) {
  std::vector<double> totals(histories.size());
  for (std::size_t person = 0; person < histories.size(); ++person) {
    for (const Line& line : histories[person]) {
      totals[person] += value(line);
    }
  }
  return totals;
}

/// Numbers that survive the loss of any one line, each as ranks within its own table.
std::vector<std::vector<float>> find_habits(const Histories& histories) {
  const std::vector<double> lines = totals_of(histories, [](const Line&) { return 1; });
  const auto means = [&](const auto& value) {
    std::vector<double> totals = totals_of(histories, value);
    std::ranges::transform(totals, lines, totals.begin(), std::divides());
    return totals;
  };
  std::vector<std::vector<float>> habits;
  for (const std::vector<double>& habit : {
           lines,
           total_spends(histories),
           means([](const Line& line) { return static_cast<double>(line.time); }),
           means([](const Line& line) { return static_cast<double>(line.time % kDay); }),
           means([](const Line& line) { return std::log(line.price); }),
           means([](const Line& line) { return std::log(line.quantity); }),
       }) {
    habits.push_back(RankScale(habit).ranks(habit));
  }
  return habits;
}

}  // namespace

Clues gather_clues(const Histories& release, const Histories& known) {
  const std::array<std::pair<Key, double>, 6> marks{{
      {[](const Line& line) -> std::uint64_t { return line.item; }, 0.6},
      {[](const Line& line) { return mix(line.item, bits(line.quantity)); }, 0.3},
      {[](const Line& line) { return mix(bits(line.price), bits(line.quantity)); }, 0.2},
      {[](const Line& line) -> std::uint64_t { return line.time; }, 0.8},
      {[](const Line& line) -> std::uint64_t { return line.time / kDay; }, 0.5},
      {[](const Line& line) -> std::uint64_t { return line.time / (14 * kDay); }, 0.5},
  }};
  // What was bought, and then when and how.
  Clues clues{.first_family = 3};
  for (const auto& [key, weight] : marks) {
    clues.all.push_back(std::make_unique<MarkClue>(release, known, key, weight));
  }
  const auto released_habits = find_habits(release);
  const auto known_habits = find_habits(known);
  for (std::size_t habit = 0; habit < known_habits.size(); ++habit) {
    clues.all.push_back(std::make_unique<RankClue>(released_habits[habit], known_habits[habit]));
  }
  return clues;
}

Sets day_sets(const Histories& histories) {
  Sets sets;
  for (std::size_t person = 0; person < histories.size(); ++person) {
    for (const Line& line : histories[person]) {
      sets.items.push_back(static_cast<std::uint32_t>(line.time / kDay));
    }
    close_set(sets);
  }
  return sets;
}

std::vector<double> total_spends(const Histories& histories) {
  return totals_of(histories, [](const Line& line) { return line.spend(); });
}

}  // namespace ashtrace::contest::retail
