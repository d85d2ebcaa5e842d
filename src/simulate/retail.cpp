#include "ashtrace/simulate/retail.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/simulate/weighted_choice.hpp"

namespace ashtrace {
namespace {

constexpr Seconds kFirstDay = 1291161600;  // Wednesday 2010-12-01
constexpr int kDays = 365;
constexpr std::size_t kMostDepartments = 24;
constexpr std::array kPacks{1U, 2U, 4U, 6U, 12U, 24U};
constexpr std::array kCountries{"United Kingdom", "Germany",  "France", "Spain", "Belgium",
                                "Switzerland",    "Portugal", "Italy",  "Norway"};

enum Stream : std::uint64_t { kShop, kCustomers };

struct Item {
  std::uint32_t price_cents;
  std::uint32_t pack;
  /// The day of the year on which it sells best, and by how much.
  double best_day;
  double seasonality;
};

/// The items of a department lie together.
struct Shop {
  std::vector<Item> items;
  std::vector<std::string> codes;
  std::vector<std::uint32_t> first_item;
  std::vector<WeightedChoice> within_department;
  std::vector<double> department_weights;
};

double lognormal(SeededRandom& random, double median, double spread) {
  return median * std::exp(spread * random.normal());
}

std::uint32_t whole(double value, double most) {
  return static_cast<std::uint32_t>(std::clamp(std::round(value), 1.0, most));
}

/// The smallest power of ten, from `least`, that is at least `count`.
std::size_t power_of_ten(std::size_t least, std::size_t count) {
  while (least < count) {
    least *= 10;
  }
  return least;
}

Item stock_item(SeededRandom& random) {
  const double price = lognormal(random, 200, 0.9);
  // Cheap things come in larger packs.
  const double pack = std::clamp(3 - 1.3 * std::log(price / 200) + 0.7 * random.normal(), 0.0, 5.0);
  return {.price_cents = 5 * whole(price / 5, 15000),
          .pack = kPacks[std::lround(pack)],
          .best_day = random.uniform(0, kDays),
          .seasonality = random.chance(0.3) ? 0.9 : 0.2};
}

Shop open_shop(const RetailOptions& options) {
  SeededRandom random(mix(options.seed, kShop));
  const std::size_t departments = std::min(kMostDepartments, (options.items + 9) / 10);
  const std::size_t room = power_of_ten(1000, options.items / departments + 1);
  Shop shop;
  for (std::size_t department = 0; department < departments; ++department) {
    const std::size_t first = shop.items.size();
    std::vector<double> weights(options.items * (department + 1) / departments - first);
    for (std::size_t index = 0; index < weights.size(); ++index) {
      weights[index] = lognormal(random, 1, 1.25);
      shop.items.push_back(stock_item(random));
      shop.codes.push_back(std::to_string((20 + 3 * department) * room + index));
    }
    shop.first_item.push_back(static_cast<std::uint32_t>(first));
    shop.within_department.emplace_back(std::move(weights));
    shop.department_weights.push_back(1 / std::sqrt(1.0 + static_cast<double>(department)));
  }
  return shop;
}

/// Trade doubles towards Christmas, and the shop is shut on Saturdays.
WeightedChoice trading_days() {
  std::vector<double> weights(kDays);
  for (int day = 0; day < kDays; ++day) {
    const double season = 1 + std::max(0, day - 260) / 90.0 + (day < 20 ? 0.6 : 0);
    weights[day] = day % 7 == 3 ? 0 : season;
  }
  return WeightedChoice(std::move(weights));
}

/// One customer's habits, and what they have bought so far.
class Shopper {
 public:
  Shopper(const Shop& shop, SeededRandom& random)
      : shop_(shop),
        random_(random),
        taste_(draw_taste(shop, random)),
        basket_(lognormal(random, 15, 0.6)),
        bulk_(lognormal(random, 1, 0.7)),
        loyalty_(random.uniform(0.15, 0.6)),
        usual_hour_(12.5 + 1.5 * random.normal()),
        buys_singly_(random.chance(0.25)) {}

  void visit(std::uint32_t customer, int day) {
    const double hour = std::clamp(usual_hour_ + 1.5 * random_.normal(), 7.0, 20.0);
    const Seconds time = kFirstDay + day * kDay + std::lround(hour * 60) * kMinute;
    const std::size_t earlier = bought_.size();
    for (std::uint32_t left = whole(lognormal(random_, basket_, 0.55), 400); left > 0; --left) {
      const std::uint32_t item = earlier > 0 && random_.chance(loyalty_)
                                     ? bought_[random_.below(earlier)].item
                                     : browse(day);
      const auto basket = std::span(bought_).subspan(earlier);
      if (std::ranges::find(basket, item, &Purchase::item) == basket.end()) {
        bought_.push_back(buy(customer, time, item));
      }
    }
  }

  std::vector<Purchase> purchases() && { return std::move(bought_); }

 private:
  static WeightedChoice draw_taste(const Shop& shop, SeededRandom& random) {
    std::vector<double> weights = shop.department_weights;
    for (double& weight : weights) {
      weight = lognormal(random, weight, 1.4);
    }
    return WeightedChoice(std::move(weights));
  }

  std::uint32_t browse(int day) {
    while (true) {
      const std::uint32_t department = taste_.draw(random_);
      const std::uint32_t index =
          shop_.first_item[department] + shop_.within_department[department].draw(random_);
      const Item& item = shop_.items[index];
      const double off_season =
          std::abs(std::sin(std::numbers::pi * (day - item.best_day) / kDays));
      if (!random_.chance(item.seasonality * off_season)) {
        return index;
      }
    }
  }

  Purchase buy(std::uint32_t customer, Seconds time, std::uint32_t index) {
    const Item& item = shop_.items[index];
    const std::uint32_t quantity = buys_singly_
                                       ? whole(lognormal(random_, 1.7, 0.7), 48)
                                       : item.pack * whole(lognormal(random_, bulk_, 0.5), 400);
    const bool is_discounted = quantity >= 4 * item.pack && quantity >= 24;
    return {.customer = customer,
            .time = time,
            .item = index,
            .price_cents = is_discounted ? whole(0.86 * item.price_cents, 99999) : item.price_cents,
            .quantity = quantity};
  }

  const Shop& shop_;
  SeededRandom& random_;
  WeightedChoice taste_;
  double basket_;
  double bulk_;
  /// The chance that a line repeats an earlier purchase.
  double loyalty_;
  double usual_hour_;
  bool buys_singly_;
  std::vector<Purchase> bought_;
};

std::vector<Purchase> shop_for_a_year(const Shop& shop, const WeightedChoice& days,
                                      std::uint32_t customer, SeededRandom& random) {
  std::vector<std::uint32_t> visits(whole(lognormal(random, 2.6, 1.05), 200));
  for (std::uint32_t& day : visits) {
    day = days.draw(random);
  }
  std::ranges::sort(visits);
  visits.erase(std::ranges::unique(visits).begin(), visits.end());
  Shopper shopper(shop, random);
  for (const std::uint32_t day : visits) {
    shopper.visit(customer, static_cast<int>(day));
  }
  return std::move(shopper).purchases();
}

void number_receipts(std::vector<Purchase>& purchases) {
  std::ranges::stable_sort(purchases, {}, &Purchase::time);
  const Purchase* last = nullptr;
  std::uint32_t receipt = 0;
  for (Purchase& purchase : purchases) {
    if (last == nullptr || last->time != purchase.time || last->customer != purchase.customer) {
      ++receipt;
    }
    purchase.receipt = receipt;
    last = &purchase;
  }
}

}  // namespace

Retail simulate_retail(const RetailOptions& options) {
  check_range("--customers", static_cast<double>(options.customers), 1, 1e5);
  check_range("--items", static_cast<double>(options.items), 1, 1e6);
  Shop shop = open_shop(options);
  const WeightedChoice days = trading_days();
  const WeightedChoice countries{86, 4, 3.5, 1.5, 1.5, 1, 1, 1, 0.5};
  const std::size_t first_id = power_of_ten(10000, options.customers);

  Retail retail{.customers = std::vector<RetailCustomer>(options.customers)};
  std::vector<std::vector<Purchase>> years(options.customers);
  parallel_ranges(options.customers, [&](std::size_t begin, std::size_t end) {
    for (std::size_t customer = begin; customer < end; ++customer) {
      SeededRandom random(mix(mix(options.seed, kCustomers), customer));
      retail.customers[customer] = {std::to_string(first_id + customer),
                                    kCountries[countries.draw(random)]};
      years[customer] = shop_for_a_year(shop, days, static_cast<std::uint32_t>(customer), random);
    }
  });
  for (const std::vector<Purchase>& year : years) {
    retail.purchases.insert(retail.purchases.end(), year.begin(), year.end());
  }
  number_receipts(retail.purchases);
  retail.items = std::move(shop.codes);
  return retail;
}

}  // namespace ashtrace
