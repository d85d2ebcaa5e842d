#include "ashtrace/contest/rules/pws2017/best.hpp"

// Record linkage after Fellegi and Sunter, between baskets: the rows of one user in one month. Each
// kind of key has a trust, the chance that a released key is among its customer's known ones. The
// trusts are learned from the links themselves, so whatever the defender altered stops counting.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/risk/link/assignment.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

using linking::Candidate;

constexpr int kRounds = 4;
constexpr std::size_t kCandidates = 24;
/// A key that more baskets have says little, and costs much.
constexpr std::size_t kMostHolders = 400;
/// The kinds of key overlap, so their evidence is worth less than its sum.
constexpr double kDamping = 0.5;
constexpr double kShareKnown = 0.98;

enum Kind : std::size_t {
  kMoment,
  kDayAlone,
  kMinuteAlone,
  kWeek,
  kWholeLine,
  kLine,
  kDayAndPrice,
  kDayAndQuantity,
  kPriceTag,
  kPack,
  kRoughLine,
  kRoughTag,
  kKindsInMonth,
  // These compare a basket with all of a customer's other months.
  kUsualTag = kKindsInMonth,
  kUsualItem,
  kUsualPack,
  kSamePseudonym,
  kKinds,
};

std::uint64_t key_of(Kind kind, const Purchases& purchases, const Row& row) {
  const std::string_view item = purchases.items[row.item];
  const std::uint64_t department = hash_text(department_of(item));
  const auto rough = [](std::uint32_t value) { return std::lround(2 * std::log1p(value)); };
  const auto of = [&](std::initializer_list<std::uint64_t> parts) {
    const std::uint64_t start = mix(kind, kind < kKindsInMonth ? row.slot() : 0);
    return std::accumulate(parts.begin(), parts.end(), start,
                           [](std::uint64_t hash, std::uint64_t part) { return mix(hash, part); });
  };
  switch (kind) {
    case kMoment:
      return of({row.day, row.minute});
    case kDayAlone:
      return of({row.day});
    case kMinuteAlone:
      return of({row.minute});
    case kWeek:
      return of({row.day / 8U});
    case kWholeLine:
      return of({row.day, department, row.cents, row.quantity});
    case kLine:
      return of({department, row.cents, row.quantity});
    case kDayAndPrice:
      return of({row.day, row.cents});
    case kDayAndQuantity:
      return of({row.day, row.quantity});
    case kPriceTag:
    case kUsualTag:
      return of({department, row.cents});
    case kPack:
      return of({department, row.quantity});
    case kRoughLine:
      return of({department, mix(rough(row.cents), rough(row.quantity))});
    case kRoughTag:
      return of({department, mix(rough(row.cents))});
    case kUsualItem:
      return of({hash_text(item)});
    case kUsualPack:
      return of({hash_text(item), row.quantity});
    default:
      return of({row.user});
  }
}

/// A key, with the share of its holder's rows that have it.
struct Held {
  std::uint64_t key;
  std::uint32_t holder;
  float share;
};

/// Sorts keys that were added once for each row, and merges the repeats of one holder.
void merge_repeats(std::vector<Held>& keys) {
  std::ranges::sort(keys, {}, [](const Held& held) { return std::pair(held.key, held.holder); });
  std::size_t size = 0;
  for (const Held& held : keys) {
    if (size > 0 && keys[size - 1].key == held.key && keys[size - 1].holder == held.holder) {
      keys[size - 1].share += held.share;
    } else {
      keys[size++] = held;
    }
  }
  keys.resize(size);
}

/// A released basket.
struct Basket {
  std::uint32_t pseudonym;
  std::uint32_t slot;
  std::span<const std::uint32_t> rows;
};

/// One kind of key, on both sides.
struct Index {
  /// Each basket's keys.
  Groups<Held> released;
  /// In order of key and customer.
  std::vector<Held> known;
  /// For each of `released`'s keys: its share of all keys, and its holders among `known`.
  std::vector<float> usual;
  std::vector<std::span<const Held>> holders;
  double trust = 0.3;
};

class Linker {
 public:
  Linker(const Purchases& release, const Purchases& knowledge)
      : release_(release),
        knowledge_(knowledge),
        released_rows_(rows_by_month(release)),
        known_rows_(rows_by_month(knowledge)),
        order_(knowledge.users_in_order()) {
    list_baskets();
    links_.assign(baskets_.size(), kNobody);
    parallel_tasks(kKinds, [&](std::size_t kind) {
      index_release(static_cast<Kind>(kind));
      index_knowledge(static_cast<Kind>(kind));
    });
  }

  std::vector<Months> link() {
    for (int round = 0; round < kRounds; ++round) {
      parallel_tasks(round > 0 ? std::size_t{kKinds} : 0, [&](std::size_t kind) {
        if (kind > kUsualTag) {
          index_knowledge(static_cast<Kind>(kind));
        }
        learn_trust(static_cast<Kind>(kind));
      });
      candidates_ = parallel_groups<Candidate>(
          baskets_.size(), [&](std::size_t basket, auto& list) { shortlist(basket, list); });
      chances_ = linking::weigh_claims(candidates_, periods_, order_.size(), kShareKnown);
      links_ = linking::assign(candidates_, chances_, periods_);
    }
    return decide();
  }

 private:
  /// In an order that depends on their contents alone.
  void list_baskets() {
    std::vector<std::pair<std::uint64_t, Basket>> found;
    for (std::uint32_t group = 0; group < released_rows_.size(); ++group) {
      std::uint64_t hash = 0;
      for (const std::uint32_t place : released_rows_[group]) {
        const Row& row = release_.rows[place];
        hash += mix(key_of(kWholeLine, release_, row), key_of(kMoment, release_, row));
      }
      if (!released_rows_[group].empty()) {
        const auto pseudonym = static_cast<std::uint32_t>(group / kMonths);
        found.emplace_back(
            hash, Basket{pseudonym, group % std::uint32_t{kMonths}, released_rows_[group]});
      }
    }
    std::ranges::stable_sort(found, {}, [](const auto& entry) { return entry.first; });
    periods_.count = kMonths;
    for (const auto& [hash, basket] : found) {
      baskets_.push_back(basket);
      periods_.of_pseudonym.push_back(basket.slot);
      ++baskets_in_month_[basket.slot];
    }
    for (PersonId person = 0; person < order_.size(); ++person) {
      for (std::size_t slot = 0; slot < kMonths; ++slot) {
        known_in_month_[slot] += known_rows(person, slot).empty() ? 0 : 1;
      }
    }
  }

  std::span<const std::uint32_t> known_rows(PersonId person, std::size_t slot) const {
    return known_rows_[order_[person] * kMonths + slot];
  }

  void index_release(Kind kind) {
    Index& index = indexes_[kind];
    std::vector<Held> keys;
    for (const Basket& basket : baskets_) {
      keys.clear();
      for (const std::uint32_t place : basket.rows) {
        keys.push_back({key_of(kind, release_, release_.rows[place]), 0, 1});
      }
      merge_repeats(keys);
      index.released.add_group(keys);
    }
    std::vector<std::uint64_t> all;
    std::array<float, kMonths> in_month{};
    for (std::size_t basket = 0; basket < baskets_.size(); ++basket) {
      for (const Held& held : index.released[basket]) {
        all.push_back(held.key);
        ++in_month[baskets_[basket].slot];
      }
    }
    std::ranges::sort(all);
    for (std::size_t basket = 0; basket < baskets_.size(); ++basket) {
      const float total =
          kind < kKindsInMonth ? in_month[baskets_[basket].slot] : static_cast<float>(all.size());
      for (const Held& held : index.released[basket]) {
        index.usual.push_back(static_cast<float>(std::ranges::equal_range(all, held.key).size()) /
                              total);
      }
    }
  }

  /// A holder is a person's month. Items and pseudonyms are known only through the links so far.
  void index_knowledge(Kind kind) {
    Index& index = indexes_[kind];
    index.known.clear();
    for (std::uint32_t holder = 0; kind <= kUsualTag && holder < order_.size() * kMonths;
         ++holder) {
      for (const std::uint32_t place : known_rows(holder / kMonths, holder % kMonths)) {
        index.known.push_back({key_of(kind, knowledge_, knowledge_.rows[place]), holder, 1});
      }
    }
    for (std::size_t basket = 0; kind > kUsualTag && basket < baskets_.size(); ++basket) {
      if (links_[basket] != kNobody && chance_of_link(basket) > 0.5) {
        const std::uint32_t holder = links_[basket] * kMonths + baskets_[basket].slot;
        for (const Held& held : index.released[basket]) {
          index.known.push_back({held.key, holder, 1});
        }
      }
    }
    merge_repeats(index.known);
    const std::size_t months = kind < kKindsInMonth ? 1 : kMonths;
    std::vector<float> keys(order_.size() * kMonths);
    for (const Held& held : index.known) {
      ++keys[held.holder / months];
    }
    for (Held& held : index.known) {
      held.share = 1 / keys[held.holder / months];
    }
    index.holders.clear();
    for (const Held& held : index.released.items) {
      index.holders.emplace_back(std::ranges::equal_range(index.known, held.key, {}, &Held::key));
    }
  }

  /// Calls `visit(person, lift)` for those who hold a basket's key: the lift is how much likelier
  /// the key is for them than for anyone.
  template <typename Visit>
  void for_each_holder(Kind kind, std::size_t key, std::uint32_t slot, const Visit& visit) const {
    const Index& index = indexes_[kind];
    const auto holders = index.holders[key];
    double share = 0;
    for (std::size_t i = 0; holders.size() <= kMostHolders && i < holders.size(); ++i) {
      const PersonId person = holders[i].holder / kMonths;
      if (kind < kKindsInMonth || holders[i].holder % kMonths != slot) {
        share += holders[i].share;
      }
      if (share > 0 && (i + 1 == holders.size() || holders[i + 1].holder / kMonths != person)) {
        visit(person, share / index.usual[key]);
        share = 0;
      }
    }
  }

  /// The likeliest trust, given the links.
  void learn_trust(Kind kind) {
    Index& index = indexes_[kind];
    std::vector<double> lifts;
    double keys = 0;
    for (std::size_t basket = 0; basket < baskets_.size(); ++basket) {
      for (auto key = index.released.starts[basket];
           links_[basket] != kNobody && key < index.released.starts[basket + 1]; ++key) {
        keys += index.holders[key].size() <= kMostHolders ? 1 : 0;
        for_each_holder(kind, key, baskets_[basket].slot, [&](PersonId person, double lift) {
          if (person == links_[basket]) {
            lifts.push_back(lift);
          }
        });
      }
    }
    double trust = 0.5;
    for (int step = 0; step < 20; ++step) {
      double explained = 0;
      for (const double lift : lifts) {
        explained += trust * lift / (trust * lift + 1 - trust);
      }
      trust = (explained + 0.1) / (keys + 2);
    }
    index.trust = trust;
  }

  /// The log-likelihood ratio for the number of a person's known rows. Both sides are samples of
  /// one basket, so given the other, it is negative binomial.
  double size_evidence(const Basket& basket, PersonId person) const {
    const auto known = static_cast<double>(known_rows(person, basket.slot).size());
    const auto released = static_cast<double>(basket.rows.size());
    const auto all_known = static_cast<double>(knowledge_.rows.size());
    const double share = all_known / (all_known + static_cast<double>(release_.rows.size()));
    const auto log_factorial = [](double n) {
      return (n + 0.5) * std::log(n + 1) - n - 0.081 + 1 / (12 * (n + 1));
    };
    const double given =
        std::exp(log_factorial(known + released) - log_factorial(known) - log_factorial(released) +
                 known * std::log(share) + (released + 1) * std::log1p(-share));
    const auto people = static_cast<double>(order_.size());
    const double active = (known_in_month_[basket.slot] + 0.5) / (people + 1);
    const double mean = 1 + all_known / std::reduce(known_in_month_.begin(), known_in_month_.end());
    const double anyhow = known == 0 ? 1 - active : active * mean / std::pow(mean + known, 2);
    return std::log(0.98 * given / anyhow + (known == 0 ? 0.001 : 0.02));
  }

  void shortlist(std::size_t number, std::vector<Candidate>& list) const {
    const Basket& basket = baskets_[number];
    thread_local std::vector<float> gains;
    gains.resize(std::max(gains.size(), order_.size()));
    // What it costs if no key is found: for someone with known rows in the month, and for anyone.
    double in_month = 0;
    double in_any = 0;
    for (std::size_t kind = 0; kind < kKinds; ++kind) {
      const Index& index = indexes_[kind];
      const double odds = index.trust / (1 - index.trust);
      for (auto key = index.released.starts[number]; key < index.released.starts[number + 1];
           ++key) {
        if (index.holders[key].size() <= kMostHolders && !index.known.empty()) {
          (kind < kKindsInMonth ? in_month : in_any) += std::log1p(-index.trust);
        }
        for_each_holder(static_cast<Kind>(kind), key, basket.slot,
                        [&](PersonId person, double lift) {
                          if (gains[person] == 0) {
                            list.push_back({person, 0});
                          }
                          gains[person] += std::log1p(static_cast<float>(odds * lift)) + 1e-6F;
                        });
      }
    }
    for (Candidate& candidate : list) {
      const bool is_active = !known_rows(candidate.person, basket.slot).empty();
      const double by_keys =
          std::exchange(gains[candidate.person], 0) + in_any + (is_active ? in_month : 0);
      candidate.evidence = static_cast<float>(
          kDamping * by_keys + size_evidence(basket, candidate.person) - std::log(order_.size()));
    }
    const auto kept = std::min<std::ptrdiff_t>(kCandidates, std::ssize(list));
    std::ranges::partial_sort(list, list.begin() + kept, {}, [](const Candidate& candidate) {
      return std::pair(-candidate.evidence, candidate.person);
    });
    list.resize(kept);
    // Unlike in other linking, every basket is some customer's.
    const float lift = list.empty() ? 0 : std::max(0.0F, -list[0].evidence);
    for (Candidate& candidate : list) {
      candidate.evidence += lift;
    }
  }

  float chance_of_link(std::size_t basket) const {
    const auto own = candidates_[basket];
    const auto link = std::ranges::find(own, links_[basket], &Candidate::person);
    return chances_[&*link - candidates_.items.data()];
  }

  /// A wrong pseudonym spoils a customer who had none, so a link must be likelier than that.
  std::vector<Months> decide() const {
    std::vector<float> claimed(order_.size() * kMonths);
    for (std::size_t basket = 0; basket < baskets_.size(); ++basket) {
      for (auto i = candidates_.starts[basket]; i < candidates_.starts[basket + 1]; ++i) {
        claimed[candidates_.items[i].person * kMonths + baskets_[basket].slot] += chances_[i];
      }
    }
    std::vector<Months> guess = no_pseudonyms(order_.size());
    for (std::size_t basket = 0; basket < baskets_.size(); ++basket) {
      const PersonId person = links_[basket];
      const std::uint32_t slot = baskets_[basket].slot;
      if (person != kNobody && chance_of_link(basket) > 1 - claimed[person * kMonths + slot]) {
        guess[order_[person]][slot] = baskets_[basket].pseudonym;
      }
    }
    share_pseudonyms(guess);
    return guess;
  }

  /// Customers may share a pseudonym. Where a month has far fewer pseudonyms than customers, each
  /// who is left goes to the basket that has the most of their known keys.
  void share_pseudonyms(std::vector<Months>& guess) const {
    std::vector<float> best(order_.size() * kMonths);
    std::vector<std::uint32_t> pseudonym(best.size(), kNone);
    std::vector<float> found(best.size());
    std::vector<std::uint32_t> holders;
    for (std::size_t basket = 0; basket < baskets_.size(); ++basket) {
      for (std::size_t kind = 0; kind < kKindsInMonth; ++kind) {
        const Index& index = indexes_[kind];
        for (auto key = index.released.starts[basket]; key < index.released.starts[basket + 1];
             ++key) {
          const auto some = index.holders[key];
          for (const Held& held : some.first(some.size() <= kMostHolders ? some.size() : 0)) {
            if (found[held.holder] == 0) {
              holders.push_back(held.holder);
            }
            found[held.holder] += held.share / static_cast<float>(kKindsInMonth);
          }
        }
      }
      for (const std::uint32_t holder : holders) {
        if (const float share = std::exchange(found[holder], 0); share > best[holder]) {
          best[holder] = share;
          pseudonym[holder] = baskets_[basket].pseudonym;
        }
      }
      holders.clear();
    }
    const double per_customer = std::reduce(baskets_in_month_.begin(), baskets_in_month_.end()) /
                                std::reduce(known_in_month_.begin(), known_in_month_.end());
    for (std::size_t holder = 0; per_customer < 0.9 && holder < best.size(); ++holder) {
      std::uint32_t& cell = guess[order_[holder / kMonths]][holder % kMonths];
      if (best[holder] > (cell == kNone && per_customer < 0.6 ? 0.2 : 0.95)) {
        cell = pseudonym[holder];
      }
    }
  }

  const Purchases& release_;
  const Purchases& knowledge_;
  Groups<std::uint32_t> released_rows_;
  Groups<std::uint32_t> known_rows_;
  /// A person is a place in this list of customers.
  std::vector<std::uint32_t> order_;
  std::vector<Basket> baskets_;
  std::array<double, kMonths> baskets_in_month_{};
  std::array<double, kMonths> known_in_month_{};
  linking::Periods periods_;
  std::array<Index, kKinds> indexes_;
  Groups<Candidate> candidates_;
  std::vector<float> chances_;
  std::vector<PersonId> links_;
};

}  // namespace

std::vector<Months> link_months(const Purchases& release, const Purchases& knowledge) {
  return Linker(release, knowledge).link();
}

}  // namespace ashtrace::contest::pws2017
