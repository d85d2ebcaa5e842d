#include "ashtrace/contest/rules/retail/utility.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ashtrace/contest/linkage/losses.hpp"
#include "ashtrace/contest/linkage/ranks.hpp"

namespace ashtrace::contest::retail {
namespace {

using Totals = std::vector<double>;

constexpr Seconds kStretch = 30 * kDay;
constexpr Seconds kWeek = 7 * kDay;
constexpr std::size_t kTopItems = 100;
constexpr std::size_t kGrades = 4;

/// The Bray-Curtis dissimilarity: 0 for equal totals, and 1 for those with nothing in common.
double dissimilarity(const Totals& before, const Totals& after) {
  double apart = 0;
  double sum = 0;
  for (std::size_t index = 0; index < before.size(); ++index) {
    apart += std::abs(before[index] - after[index]);
    sum += before[index] + after[index];
  }
  return apart <= 1e-12 * sum ? 0 : apart / sum;
}

template <typename Key>
Totals revenue_by(const Histories& histories, std::size_t keys, const Key& key) {
  Totals revenue(keys);
  for (const Line& line : histories.items) {
    revenue[key(line)] += line.spend();
  }
  return revenue;
}

Totals count_buyers(const Sets& baskets, std::size_t items) {
  Totals buyers(items);
  for (const std::uint32_t item : baskets.items) {
    ++buyers[item];
  }
  return buyers;
}

/// How many customers bought each pair of the items with the most `buyers`.
Totals count_pairs(const Sets& baskets, const Totals& buyers) {
  std::vector<std::size_t> place_of(buyers.size());
  for (std::size_t place = buyers.size(); const std::uint32_t item : ascending_order(buyers)) {
    place_of[item] = --place;
  }
  Totals pairs(kTopItems * kTopItems);
  std::vector<std::size_t> places;
  for (std::size_t customer = 0; customer < baskets.size(); ++customer) {
    places.clear();
    for (const std::uint32_t item : baskets[customer]) {
      if (place_of[item] < kTopItems) {
        for (const std::size_t earlier : places) {
          ++pairs[earlier * kTopItems + place_of[item]];
        }
        places.push_back(place_of[item]);
      }
    }
  }
  return pairs;
}

/// Recency, frequency and monetary value, of the customers who have lines.
using Worth = std::array<Totals, 3>;

Worth find_worth(const Histories& histories) {
  Worth worth;
  for (std::size_t customer = 0; customer < histories.size(); ++customer) {
    Seconds last_day = -1;
    double days = 0;
    double spend = 0;
    for (const Line& line : histories[customer]) {
      days += line.time / kDay == last_day ? 0 : 1;
      last_day = line.time / kDay;
      spend += line.spend();
    }
    if (days > 0) {
      worth[0].push_back(static_cast<double>(last_day));
      worth[1].push_back(days);
      worth[2].push_back(spend);
    }
  }
  return worth;
}

/// Customers in each cell of a grid of the original's quartiles.
Totals count_segments(const Worth& worth, const Worth& original) {
  std::vector<std::size_t> cells(worth[0].size());
  for (std::size_t axis = 0; axis < worth.size(); ++axis) {
    const std::vector<float> ranks = RankScale(original[axis]).ranks(worth[axis]);
    for (std::size_t customer = 0; customer < cells.size(); ++customer) {
      cells[customer] = cells[customer] * kGrades +
                        std::min(kGrades - 1, static_cast<std::size_t>(ranks[customer] * kGrades));
    }
  }
  Totals counts(kGrades * kGrades * kGrades);
  for (const std::size_t cell : cells) {
    ++counts[cell];
  }
  return counts;
}

}  // namespace

HistoryDistance::Summary::Summary(const Histories& histories) : items(item_sets(histories)) {
  for (std::size_t customer = 0; customer < histories.size(); ++customer) {
    for (Seconds last = -1; const Line& line : histories[customer]) {
      if (line.time / kStretch != last) {
        last = line.time / kStretch;
        spending.items.push_back({last, 0});
      }
      spending.items.back().sum += line.spend();
    }
    spending.close_group();
  }
}

HistoryDistance::HistoryDistance(const Histories& one, const Histories& other)
    : one_(one), other_(other) {}

double HistoryDistance::operator()(PersonId in_one, PersonId in_other) const {
  const std::span theirs = other_.spending[in_other];
  double common = 0;
  double sum = 0;
  double their_sum = 0;
  for (const Spending& own : one_.spending[in_one]) {
    const auto same = std::ranges::lower_bound(theirs, own.stretch, {}, &Spending::stretch);
    common +=
        same != theirs.end() && same->stretch == own.stretch ? std::min(own.sum, same->sum) : 0;
    sum += own.sum;
  }
  for (const Spending& spending : theirs) {
    their_sum += spending.sum;
  }
  const double by_spending = common > 0 ? 2 * common / (sum + their_sum) : 0;
  return 1 - (jaccard(one_.items[in_one], other_.items[in_other]) + by_spending) / 2;
}

Utility measure_utility(const Sales& original, const Histories& submission) {
  const Histories& sold = original.histories;
  const HistoryDistance distance(sold, submission);
  double records = 0;
  for (PersonId customer = 0; customer < sold.size(); ++customer) {
    records += distance(customer, customer);
  }

  const auto revenue_loss = [&](std::size_t keys, const auto& key) {
    return dissimilarity(revenue_by(sold, keys, key), revenue_by(submission, keys, key));
  };
  const auto [first, last] = std::ranges::minmax(sold.items, {}, &Line::time);
  const auto week_of = [start = floor_to(first.time, kDay)](const Line& line) {
    return static_cast<std::size_t>((line.time - start) / kWeek);
  };
  const std::size_t items = original.items.size();
  const Sets before = item_sets(sold);
  const Sets after = item_sets(submission);
  const Totals buyers = count_buyers(before, items);
  const Worth worth = find_worth(sold);
  return utility_from_losses(
      records / static_cast<double>(sold.size()),
      {{"item_buyers", dissimilarity(buyers, count_buyers(after, items))},
       {"item_revenue", revenue_loss(items, [](const Line& line) { return line.item; })},
       {"weekly_revenue", revenue_loss(week_of(last) + 1, week_of)},
       {"item_pairs", dissimilarity(count_pairs(before, buyers), count_pairs(after, buyers))},
       {"segments", dissimilarity(count_segments(worth, worth),
                                  count_segments(find_worth(submission), worth))}});
}

}  // namespace ashtrace::contest::retail
