#include "ashtrace/contest/rules/retail/estimates.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/contest/linkage/ranks.hpp"
#include "ashtrace/contest/rules/retail/receipts.hpp"

namespace ashtrace::contest::retail {
namespace {

/// By item, the chance that one customer bought it.
using Chances = std::vector<double>;

/// Recommends items from the purchases of the customers who are most alike.
class Recommender {
 public:
  Recommender(const Sets& known, std::size_t items)
      : known_(known), buyers_(holders_of(known, items)) {}

  /// They add up to about `expected`.
  Chances recommend(PersonId customer, double expected) const {
    constexpr std::size_t kNeighbours = 30;
    std::vector<std::pair<double, PersonId>> likeness(known_.size());
    for (const std::uint32_t item : known_[customer]) {
      const double weight = 1 / std::sqrt(static_cast<double>(buyers_[item].size()));
      for (const PersonId other : buyers_[item]) {
        likeness[other].first += other == customer ? 0 : weight;
      }
    }
    for (PersonId other = 0; other < known_.size(); ++other) {
      likeness[other] = {
          likeness[other].first / std::sqrt(static_cast<double>(known_[other].size())), other};
    }
    const std::span nearest = std::span(likeness).first(std::min(kNeighbours, likeness.size()));
    std::ranges::partial_sort(likeness, likeness.begin() + std::ssize(nearest), std::greater());

    Chances chances(buyers_.size());
    double listed = 0;
    for (const auto& [weight, other] : nearest) {
      listed += weight * static_cast<double>(known_[other].size());
      for (const std::uint32_t item : known_[other]) {
        chances[item] += weight;
      }
    }
    // Half goes by the neighbours, and half by everybody.
    const double by_neighbours = listed > 0 ? expected / 2 / listed : 0;
    const double by_all = expected / 2 / static_cast<double>(known_.items.size());
    for (std::size_t item = 0; item < chances.size(); ++item) {
      chances[item] = std::min(
          0.9, by_neighbours * chances[item] + by_all * static_cast<double>(buyers_[item].size()));
    }
    return chances;
  }

 private:
  const Sets& known_;
  Groups<PersonId> buyers_;
};

/// The likeliest items, as many as give the most expected in common over the expected union.
std::vector<std::uint32_t> choose_items(Chances chances, std::span<const std::uint32_t> known) {
  for (const std::uint32_t item : known) {
    chances[item] = 0;
  }
  const double withheld = std::accumulate(chances.begin(), chances.end(), 0.0);
  // Dinkelbach's iteration: an item helps if its chance is above J / (1 + J).
  double similarity = 0;
  while (true) {
    double common = 0;
    double wrong = 0;
    for (const double chance : chances) {
      const bool helps = chance * (1 + similarity) > similarity;
      common += helps ? chance : 0;
      wrong += helps ? 1 - chance : 0;
    }
    if (common <= (similarity + 1e-9) * (withheld + wrong)) {
      break;
    }
    similarity = common / (withheld + wrong);
  }
  std::vector<std::uint32_t> chosen;
  for (std::uint32_t item = 0; item < chances.size(); ++item) {
    if (chances[item] * (1 + similarity) > similarity) {
      chosen.push_back(item);
    }
  }
  return chosen;
}

template <typename ChancesOf>
Sets choose_for_each(const Sets& known, const ChancesOf& chances_of) {
  std::vector<std::vector<std::uint32_t>> chosen(known.size());
  parallel_ranges(known.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t customer = begin; customer < end; ++customer) {
      chosen[customer] = choose_items(chances_of(static_cast<PersonId>(customer)), known[customer]);
    }
  });
  Sets sets;
  for (std::vector<std::uint32_t>& items : chosen) {
    items.resize(std::min(items.size(), std::max<std::size_t>(kMaxRows / known.size(), 1)));
    sets.add_group(items);
  }
  return sets;
}

/// Padding is cheapest in single pieces or at next to no price. Known items are true ones, so if
/// such lines hold them less often than others do, that is how much less they can be trusted.
class Padding {
 public:
  Padding(const Groups<ReceiptClaim>& claims, const Histories& known, const Sets& known_items) {
    std::vector<double> prices(known.items.size());
    std::ranges::transform(known.items, prices.begin(), &Line::price);
    least_usual_price_ = RankScale(std::move(prices)).value(0.01);
    for (std::size_t customer = 0; customer < known.size(); ++customer) {
      for (const auto& [claimed, chance] : claims[customer]) {
        for (const Line& line : claimed) {
          Tally& tally = tallies_[kind_of(line)];
          tally.lines += chance;
          tally.hits += std::ranges::binary_search(known_items[customer], line.item) ? chance : 0;
        }
      }
    }
  }

  double trust_in(const Line& line) const {
    return std::min(1.0, 1.25 * tallies_[kind_of(line)].rate() / tallies_[0].rate());
  }

 private:
  struct Tally {
    double lines = 1;
    double hits = 1;

    double rate() const { return hits / lines; }
  };

  std::size_t kind_of(const Line& line) const {
    return (line.price < least_usual_price_ ? 2 : 0) + (line.quantity <= 1 ? 1 : 0);
  }

  double least_usual_price_;
  std::array<Tally, 4> tallies_;
};

}  // namespace

Sets estimate_blindly(const Sets& known, std::size_t items) {
  const Recommender recommender(known, items);
  return choose_for_each(known, [&](PersonId customer) {
    return recommender.recommend(customer, static_cast<double>(known[customer].size()));
  });
}

Sets estimate_from_links(const Histories& known, const Histories& release, std::size_t items,
                         const Linkage& linkage) {
  const Sets known_items = item_sets(known);
  const Groups<ReceiptClaim> claims = claim_receipts(known, release, linkage);
  const Padding padding(claims, known, known_items);
  const Recommender recommender(known_items, items);
  return choose_for_each(known_items, [&](PersonId customer) {
    Chances shown(items);
    Chances trusted(items);
    for (const auto& [lines, chance] : claims[customer]) {
      for (const Line& line : lines) {
        shown[line.item] += chance;
        trusted[line.item] += chance * padding.trust_in(line);
      }
    }
    // The release misses about as many unknown items as known ones.
    double missed = 0;
    for (const std::uint32_t item : known_items[customer]) {
      missed += std::max(0.0, 1 - shown[item]);
    }
    Chances chances = recommender.recommend(customer, missed);
    for (std::size_t item = 0; item < items; ++item) {
      chances[item] = std::min(1.0, chances[item] + trusted[item]);
    }
    return chances;
  });
}

}  // namespace ashtrace::contest::retail
