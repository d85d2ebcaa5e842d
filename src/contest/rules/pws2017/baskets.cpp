#include "ashtrace/contest/rules/pws2017/baskets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ashtrace/base/random.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

/// A value that more baskets have says little, and costs much.
constexpr std::size_t kMostHolders = 1000;

std::uint64_t hash_of(std::initializer_list<std::uint64_t> parts) {
  return std::accumulate(parts.begin(), parts.end(), std::uint64_t{0},
                         [](std::uint64_t hash, std::uint64_t part) { return mix(hash, part); });
}

std::uint64_t weekday_of(const Row& row) {
  std::uint64_t days = row.day;
  // Four years have 1,461 days.
  for (std::uint32_t month = row.month - (row.month - 1) % 48; month < row.month; ++month) {
    days += days_in_month(month);
  }
  return (days + (row.month - 1) / 48 * 1461) % 7;
}

std::uint64_t value_of(Key key, const Purchases& purchases, const Basket& basket, const Row& row) {
  const std::string_view item = purchases.items[row.item];
  const auto department = [&] { return hash_text(department_of(item)); };
  switch (key) {
    case Key::kMoment:
      return hash_of({row.day, row.minute});
    case Key::kDayOfMonth:
      return row.day;
    case Key::kMinute:
      return row.minute;
    case Key::kWeek:
      return row.day / 8U;
    case Key::kWholeLine:
      return hash_of({row.day, department(), row.cents, row.quantity});
    case Key::kLine:
      return hash_of({department(), row.cents, row.quantity});
    case Key::kDayAndPrice:
      return hash_of({row.day, row.cents});
    case Key::kDayAndQuantity:
      return hash_of({row.day, row.quantity});
    case Key::kPriceTag:
      return hash_of({department(), row.cents});
    case Key::kPack:
      return hash_of({department(), row.quantity});
    case Key::kRoughLine:
      return hash_of({department(), rough(row.cents), rough(row.quantity)});
    case Key::kRoughTag:
      return hash_of({department(), rough(row.cents)});
    case Key::kItem:
      return hash_text(item);
    case Key::kItemAndQuantity:
      return hash_of({hash_text(item), row.quantity});
    case Key::kQuantity:
      return row.quantity;
    case Key::kRoughPrice:
      return rough(row.cents);
    case Key::kHour:
      return row.minute / 60U;
    case Key::kWeekday:
      return weekday_of(row);
    case Key::kSize:
      return rough(basket.rows.size()) / 2;
    case Key::kPseudonym:
      break;
  }
  return row.user;
}

}  // namespace

std::uint64_t rough(std::size_t value) { return std::lround(2 * std::log1p(value)); }

std::vector<Basket> list_baskets(const Purchases& purchases) {
  const Groups<std::uint32_t> rows = rows_by_month(purchases);
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  for (std::size_t group = 0; group < rows.size(); ++group) {
    std::uint64_t hash = 0;
    for (const std::uint32_t place : rows[group]) {
      const Row& row = purchases.rows[place];
      hash += hash_of({row.month, row.day, row.minute, hash_text(purchases.items[row.item]),
                       row.cents, row.quantity});
    }
    if (!rows[group].empty()) {
      order.emplace_back(hash, group);
    }
  }
  std::ranges::sort(order);
  std::vector<Basket> baskets;
  baskets.reserve(order.size());
  for (const auto& [hash, group] : order) {
    baskets.emplace_back(group / kMonths, group % kMonths,
                         std::vector(rows[group].begin(), rows[group].end()));
  }
  return baskets;
}

Comparison::Comparison(Key key, Against against, const Purchases& release,
                       std::span<const Basket> released, std::size_t customers)
    : key_(key),
      against_(against),
      released_(released),
      counts_(customers),
      scale_(against == Against::kKnownInMonth ? 0.4F : 0.01F) {
  std::array<float, kMonths> in_month{};
  for (const Basket& basket : released) {
    const auto values = values_of(release, basket);
    values_.add_group(values);
    in_month[basket.slot] += static_cast<float>(values.size());
  }
  std::vector<std::uint64_t> all = values_.items;
  std::ranges::sort(all);
  for (std::size_t basket = 0; basket < released.size(); ++basket) {
    const float total = against == Against::kKnownInMonth ? in_month[released[basket].slot]
                                                          : static_cast<float>(all.size());
    for (const std::uint64_t value : values_[basket]) {
      usual_.push_back(static_cast<float>(std::ranges::equal_range(all, value).size()) / total);
    }
  }
}

std::vector<std::uint64_t> Comparison::values_of(const Purchases& purchases,
                                                 const Basket& basket) const {
  std::vector<std::uint64_t> values;
  values.reserve(basket.rows.size());
  for (const std::uint32_t place : basket.rows) {
    values.push_back(mix(value_of(key_, purchases, basket, purchases.rows[place]),
                         against_ == Against::kKnownInMonth ? basket.slot : 0));
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

void Comparison::set_holdings(const Purchases& purchases, std::span<const Basket> baskets) {
  held_.clear();
  counts_.assign(counts_.size(), {});
  for (const Basket& basket : baskets) {
    for (const std::uint64_t value : values_of(purchases, basket)) {
      held_.push_back({value, basket.user, basket.slot});
      ++counts_[basket.user][basket.slot];
      ++counts_[basket.user][kMonths];
    }
  }
  std::ranges::sort(held_);
  holders_.clear();
  telling_.assign(released_.size(), 0);
  for (std::size_t basket = 0; basket < released_.size(); ++basket) {
    for (const std::uint64_t value : values_[basket]) {
      const std::span<const Held> holders =
          std::ranges::equal_range(held_, value, {}, &Held::value);
      const bool is_telling = holders.size() <= kMostHolders;
      holders_.push_back(holders.first(is_telling ? holders.size() : 0));
      telling_[basket] += is_telling ? 1 : 0;
    }
  }
}

float Comparison::count_of(std::uint32_t customer, std::uint32_t slot) const {
  const auto& counts = counts_[customer];
  return against_ == Against::kKnownInMonth ? counts[slot] : counts[kMonths] - counts[slot];
}

// In its own month, a value is known or not whatever the basket's size. A longer history foretells
// more.
float Comparison::odds(float count, float scale) const {
  return scale * (against_ == Against::kKnownInMonth ? std::min(count, 1.0F) : count);
}

void Comparison::find_matches(std::size_t basket, std::vector<Match>& matches) const {
  const std::uint32_t slot = released_[basket].slot;
  for (auto value = values_.starts[basket]; value < values_.starts[basket + 1]; ++value) {
    const auto holders = holders_[value];
    float found = 0;
    for (std::size_t i = 0; i < holders.size(); ++i) {
      const std::uint32_t customer = holders[i].customer;
      found += against_ == Against::kKnownInMonth || holders[i].slot != slot ? 1 : 0;
      if (found > 0 && (i + 1 == holders.size() || holders[i + 1].customer != customer)) {
        const float share = std::exchange(found, 0) / count_of(customer, slot);
        matches.push_back({customer, share, share / usual_[value]});
      }
    }
  }
}

float Comparison::evidence(std::size_t basket, const Match& match) const {
  return std::log(1 + odds(count_of(match.customer, released_[basket].slot), scale_) * match.lift);
}

float Comparison::without_matches(std::size_t basket, std::uint32_t customer) const {
  return -telling_[basket] * std::log(1 + odds(count_of(customer, released_[basket].slot), scale_));
}

void Comparison::learn_trust(std::span<const std::uint32_t> links) {
  struct Seen {
    float count;
    float weight;
  };
  std::vector<Seen> baskets;
  std::vector<Seen> lifts;
  std::vector<Match> matches;
  for (std::size_t basket = 0; basket < links.size(); ++basket) {
    if (links[basket] == kNone) {
      continue;
    }
    const float count = count_of(links[basket], released_[basket].slot);
    baskets.push_back({count, telling_[basket]});
    matches.clear();
    find_matches(basket, matches);
    for (const Match& match : matches) {
      if (match.customer == links[basket]) {
        lifts.push_back({count, match.lift});
      }
    }
  }
  // The root of the log-likelihood's slope, with one made-up miss.
  float low = 1e-6F;
  float high = 1000;
  for (int step = 0; step < 10; ++step) {
    scale_ = std::sqrt(low * high);
    double slope = -scale_ / (1 + scale_);
    for (const auto [count, lift] : lifts) {
      slope += 1 - 1 / (1 + odds(count, scale_) * lift);
    }
    for (const auto [count, values] : baskets) {
      slope -= values * (1 - 1 / (1 + odds(count, scale_)));
    }
    (slope > 0 ? low : high) = scale_;
  }
}

}  // namespace ashtrace::contest::pws2017
