#include "ashtrace/contest/rules/pws2017/utility.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

constexpr std::size_t kTopItems = 100;

struct Holding {
  std::uint32_t item;
  std::uint64_t quantity;
};

/// Each user's total of each item that they bought, in order of item.
Groups<Holding> total_by_user(const Purchases& purchases) {
  auto rows = gather_groups<Holding>(purchases.users.size(), [&](const auto& add) {
    for (const Row& row : purchases.rows) {
      add(row.user, {row.item, row.quantity});
    }
  });
  Groups<Holding> totals;
  for (std::size_t user = 0; user < rows.size(); ++user) {
    std::ranges::sort(rows[user], {}, &Holding::item);
    for (const Holding& row : rows[user]) {
      if (totals.items.size() > totals.starts.back() && totals.items.back().item == row.item) {
        totals.items.back().quantity += row.quantity;
      } else {
        totals.items.push_back(row);
      }
    }
    totals.close_group();
  }
  return totals;
}

using Weigh = std::function<std::uint64_t(const Holding&)>;

/// Cosines between items, a row at a time, so that no matrix of all pairs is held.
class Cosines {
 public:
  Cosines(const Groups<Holding>& totals, std::size_t items, const Weigh& weigh) {
    std::vector<double> squares(items);
    for (std::size_t user = 0; user < totals.size(); ++user) {
      for (const Holding& holding : totals[user]) {
        if (const auto weight = static_cast<double>(weigh(holding)); weight > 0) {
          entries_.push_back({holding.item, 0, weight});
          squares[holding.item] += weight * weight;
        }
      }
      for (auto entry = entries_.rbegin(); entry != entries_.rend() && entry->end == 0; ++entry) {
        entry->end = static_cast<std::uint32_t>(entries_.size());
      }
    }
    for (Entry& entry : entries_) {
      entry.weight /= std::sqrt(squares[entry.item]);
    }
    entries_of_item_ = gather_groups<std::uint32_t>(items, [&](const auto& add) {
      for (std::uint32_t place = 0; place < entries_.size(); ++place) {
        add(entries_[place].item, place);
      }
    });
  }

  /// Calls `visit(later item, part)` with parts that add up to the cosine of the two.
  template <typename Visit>
  void for_each_part(std::size_t item, const Visit& visit) const {
    for (const std::uint32_t place : entries_of_item_[item]) {
      const Entry own = entries_[place];
      for (std::uint32_t other = place + 1; other < own.end; ++other) {
        visit(entries_[other].item, own.weight * entries_[other].weight);
      }
    }
  }

 private:
  struct Entry {
    std::uint32_t item;
    /// Where its user's entries end.
    std::uint32_t end;
    double weight;
  };

  std::vector<Entry> entries_;
  Groups<std::uint32_t> entries_of_item_;
};

/// The change of the cosines that are positive in the original, as a share of their sum.
double similarity_loss(const Groups<Holding>& original, const Groups<Holding>& altered,
                       std::size_t items, const Weigh& weigh) {
  const Cosines before(original, items, weigh);
  const Cosines after(altered, items, weigh);
  std::vector<double> was(items);
  std::vector<double> is(items);
  std::vector<std::uint32_t> related(items + 1);
  double change = 0;
  double sum = 0;
  for (std::size_t item = 0; item < items; ++item) {
    std::size_t count = 0;
    before.for_each_part(item, [&](std::uint32_t other, double part) {
      related[count] = other;
      count += was[other] == 0 ? 1 : 0;
      was[other] += part;
      is[other] = 0;
    });
    after.for_each_part(item, [&](std::uint32_t other, double part) { is[other] += part; });
    for (const std::uint32_t other : std::span(related).first(count)) {
      change += std::abs(was[other] - is[other]);
      sum += was[other];
      was[other] = 0;
    }
  }
  return sum > 0 ? std::min(1.0, change / sum) : 0;
}

/// Whether each item is among those with the most buyers.
std::vector<bool> best_sellers(const Groups<Holding>& totals, const Codes& items) {
  std::vector<std::uint32_t> buyers(items.size());
  for (const Holding& holding : totals.items) {
    ++buyers[holding.item];
  }
  std::vector<std::uint32_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::uint32_t item) { return std::pair(buyers[item], items[item]); });
  std::vector<bool> is_top(items.size());
  for (const std::uint32_t item : std::span(order).first(std::min(kTopItems, order.size()))) {
    is_top[item] = buyers[item] > 0;
  }
  return is_top;
}

/// The committee's program looks for "DEL," anywhere in the line.
bool counts_as_deleted(const Cells& cells) {
  return std::any_of(cells.begin(), cells.end() - 1,
                     [](std::string_view cell) { return cell.ends_with(kDeleted); });
}

}  // namespace

double rounded(double value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale;
}

Utility measure_utility(const Purchases& original, const Purchases& submission) {
  const Groups<Holding> before = total_by_user(original);
  const Groups<Holding> after = total_by_user(submission);
  const std::vector<bool> was_top = best_sellers(before, original.items);
  const std::vector<bool> is_top = best_sellers(after, original.items);
  double top = 0;
  double dropped = 0;
  for (std::size_t item = 0; item < was_top.size(); ++item) {
    top += was_top[item] ? 1 : 0;
    dropped += was_top[item] && !is_top[item] ? 1 : 0;
  }

  const std::array<Weigh, 3> weighs{
      [](const Holding& held) { return std::min<std::uint64_t>(6, held.quantity / 12); },
      [](const Holding& held) { return held.quantity <= 11 ? held.quantity : 0; },
      [&](const Holding& held) { return was_top[held.item] ? 1U : 0U; }};
  std::array<double, 3> similarity{};
  parallel_tasks(weighs.size(), [&](std::size_t i) {
    similarity[i] = similarity_loss(before, after, original.items.size(), weighs[i]);
  });

  double days = 0;
  double prices = 0;
  double survivors = 0;
  for (const Row& row : submission.rows) {
    const Row& was = original.rows[row.index];
    days += std::abs(row.day - was.day);
    if (row.cents != was.cents) {
      prices +=
          1 - static_cast<double>(std::min(row.cents, was.cents)) / std::max(row.cents, was.cents);
    }
    survivors += counts_as_deleted(submission.cells(row)) ? 0 : 1;
  }
  const auto rows = static_cast<double>(original.rows.size());
  Utility utility{.measures = {{"E1", rounded(similarity[0], 6)},
                               {"E2", rounded(similarity[1], 6)},
                               {"E3_list", rounded(dropped / top, 6)},
                               {"E3_sim", rounded(similarity[2], 6)},
                               {"E4", rounded(days / (31 * rows), 10)},
                               {"E5", rounded(prices / rows, 10)},
                               {"E6", rounded(1 - survivors / rows, 4)}}};
  utility.value = rounded(1 - std::ranges::max(utility.measures, {}, &Measure::value).value, 10);
  return utility;
}

}  // namespace ashtrace::contest::pws2017
