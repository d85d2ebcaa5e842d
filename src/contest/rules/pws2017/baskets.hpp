#pragma once

#include <array>
#include <span>
#include <vector>

#include "ashtrace/contest/rules/pws2017/purchases.hpp"

namespace ashtrace::contest::pws2017 {

/// The rows of one user in one month.
struct Basket {
  std::uint32_t user;
  std::uint32_t slot;
  /// Places in the purchases' rows.
  std::vector<std::uint32_t> rows;
};

/// In an order that depends on their contents alone.
std::vector<Basket> list_baskets(const Purchases& purchases);

/// Equal for values within about half of each other.
std::uint64_t rough(std::size_t value);

/// What rows may have in common.
enum class Key {
  kMoment,
  kDayOfMonth,
  kMinute,
  kWeek,
  kWholeLine,
  kLine,
  kDayAndPrice,
  kDayAndQuantity,
  kPriceTag,
  kPack,
  kRoughLine,
  kRoughTag,
  kItem,
  kItemAndQuantity,
  kQuantity,
  kRoughPrice,
  kHour,
  kWeekday,
  kSize,
  kPseudonym,
};

/// What a released basket is compared with.
enum class Against {
  kKnownInMonth,
  kKnownInOtherMonths,
  /// The baskets already linked to the customer, which show more than the knowledge does.
  kLinkedInOtherMonths,
};

/// One key, on both sides: how much likelier a released basket's values are for a customer than for
/// anyone. A value is one of the customer's own with a chance, the trust, that is learned from the
/// links, so whatever the defender altered stops counting.
class Comparison {
 public:
  Comparison(Key key, Against against, const Purchases& release, std::span<const Basket> released,
             std::size_t customers);

  /// Sets what the customers have. These baskets' users are customers.
  void set_holdings(const Purchases& purchases, std::span<const Basket> baskets);

  /// `links` has a customer or kNone for each released basket.
  void learn_trust(std::span<const std::uint32_t> links);

  /// A basket's log-likelihood ratio for a customer is the sum of its matches and of this.
  float without_matches(std::size_t basket, std::uint32_t customer) const;

  struct Match {
    std::uint32_t customer;
    /// The share of the customer's values that are this one.
    float share;
    /// That share over everybody's.
    float lift;
  };

  /// Appends those of all of a basket's values.
  void find_matches(std::size_t basket, std::vector<Match>& matches) const;
  float evidence(std::size_t basket, const Match& match) const;

 private:
  struct Held {
    std::uint64_t value;
    std::uint32_t customer;
    std::uint32_t slot;

    auto operator<=>(const Held&) const = default;
  };

  std::vector<std::uint64_t> values_of(const Purchases& purchases, const Basket& basket) const;
  /// How many values of a customer a basket of this month is compared with.
  float count_of(std::uint32_t customer, std::uint32_t slot) const;
  /// The odds of the trust.
  float odds(float count, float scale) const;

  Key key_;
  Against against_;
  std::span<const Basket> released_;
  Groups<std::uint64_t> values_;
  /// Beside `values_.items`: the value's share of everybody's, and who has it.
  std::vector<float> usual_;
  std::vector<std::span<const Held>> holders_;
  /// For each released basket, its values but for those that too many have.
  std::vector<float> telling_;
  std::vector<Held> held_;
  /// For each customer, by month and then in all.
  std::vector<std::array<float, kMonths + 1>> counts_;
  float scale_;
};

}  // namespace ashtrace::contest::pws2017
