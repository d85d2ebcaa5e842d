#include "ashtrace/risk/ranked_rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tuple>
#include <unordered_map>

#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

/// Four different counts come in order by a chance of 1 in 12, and five by 1 in 60.
constexpr double kMostChance = 0.02;

/// Rows that follow each other in a list.
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

/// As people sort: "9" before "10", "A9" before "A10", and in any case.
auto natural_key(const std::string& label) {
  const std::size_t digit = std::min(label.find_first_of("0123456789"), label.size());
  return std::tuple(lower_case(label.substr(0, digit)), std::strtoull(&label[digit], nullptr, 10),
                    lower_case(label));
}

/// Whether the pairs are in the order of one column, and then of the others.
bool are_sorted_by_labels(const LabelledTable& table, const Pairs& pairs, bool may_fall) {
  const auto compare = [](const LabelColumn& column, const auto& pair, bool is_natural) {
    const std::uint32_t one = column.codes[pair.first];
    const std::uint32_t next = column.codes[pair.second];
    return is_natural && one != next && std::max(one, next) != kEveryLabel
               ? natural_key(column.labels[one]) <=> natural_key(column.labels[next])
               : one <=> next;
  };
  for (const LabelColumn& first : table.columns) {
    for (const bool is_natural : {false, true}) {
      const auto rises = [&](const auto& pair) {
        std::strong_ordering order = compare(first, pair, is_natural);
        for (const LabelColumn& column : table.columns) {
          order = std::is_eq(order) ? compare(column, pair, is_natural) : order;
        }
        return std::is_lteq(order);
      };
      if (std::ranges::all_of(pairs, rises) || (may_fall && std::ranges::none_of(pairs, rises))) {
        return true;
      }
    }
  }
  return false;
}

/// The rows that share their labels in some columns.
struct List {
  std::optional<std::size_t> last;
  /// Of the counts with an upper end: the last, how many there were, and how many were like it.
  std::uint64_t value = 0;
  double bounded = 0;
  double alike = 0;
};

/// `is_shared` has a flag for each column.
bool is_ranked_within(const LabelledTable& table, const std::vector<bool>& is_shared) {
  std::unordered_map<std::uint64_t, List> lists;
  Pairs all;
  Pairs ties;
  bool rises = false;
  bool falls = false;
  bool is_one_hemmed_in = false;
  double chance = 2;
  for (std::size_t row = 0; row < table.counts.size(); ++row) {
    std::uint64_t key = 0;
    for (std::size_t i = 0; i < is_shared.size(); ++i) {
      const std::uint32_t code = table.columns[i].codes[row];
      key = mix(key, is_shared[i] || code == kEveryLabel ? code : 0);
    }
    List& list = lists[key];
    const LabelledCount& count = table.counts[row];
    const bool is_bounded = count.high != LabelledCount::kNoBound;
    if (list.last) {
      const LabelledCount& last = table.counts[*list.last];
      all.emplace_back(*list.last, row);
      if (count.low != count.high && count.low == last.low && count.high == last.high) {
        ties.push_back(all.back());
      }
      is_one_hemmed_in |= is_bounded && list.bounded > 0 && last.high == LabelledCount::kNoBound;
    }
    list.last = row;
    if (is_bounded) {
      const std::uint64_t value = std::uint64_t{count.low} + count.high;
      rises |= list.bounded > 0 && value > list.value;
      falls |= list.bounded > 0 && value < list.value;
      if (rises && falls) {
        return false;
      }
      list.alike = value == list.value ? list.alike + 1 : 1;
      list.value = value;
      chance *= list.alike / ++list.bounded;
    }
  }
  return chance < kMostChance && !are_sorted_by_labels(table, all, true) &&
         (is_one_hemmed_in || !are_sorted_by_labels(table, ties, false));
}

}  // namespace

bool is_ranked_by_hidden_counts(const LabelledTable& table) {
  const std::size_t columns = table.columns.size();
  bool is_ranked = is_ranked_within(table, std::vector<bool>(columns));
  for (std::size_t i = 0; i < columns && columns > 1; ++i) {
    for (const bool is_alone : {true, false}) {
      std::vector<bool> is_shared(columns, !is_alone);
      is_shared[i] = is_alone;
      is_ranked = is_ranked || is_ranked_within(table, is_shared);
    }
  }
  return is_ranked;
}

}  // namespace ashtrace
