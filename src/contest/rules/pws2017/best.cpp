#include "ashtrace/contest/rules/pws2017/best.hpp"

// Record linkage after Fellegi and Sunter, between released baskets and customers. Rounds of
// linking alternate with learning how far each comparison can be trusted.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/contest/rules/pws2017/baskets.hpp"
#include "ashtrace/risk/link/assignment.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

using linking::Candidate;

constexpr int kRounds = 4;
constexpr std::size_t kCandidates = 32;
constexpr float kClearLead = 10;

struct Clue {
  Key key;
  Against against;
  /// Clues overlap, so each is worth less than its own likelihood ratio.
  float weight;
};

constexpr float kByTime = 0.5F;
constexpr float kByLine = 0.2F;
constexpr float kByHistory = 0.5F;
constexpr float kByHabit = 0.6F;

constexpr std::array kClues{
    Clue{Key::kMoment, Against::kKnownInMonth, kByTime},
    Clue{Key::kDayOfMonth, Against::kKnownInMonth, kByTime},
    Clue{Key::kMinute, Against::kKnownInMonth, kByTime},
    Clue{Key::kWeek, Against::kKnownInMonth, kByTime},
    Clue{Key::kWholeLine, Against::kKnownInMonth, kByLine},
    Clue{Key::kLine, Against::kKnownInMonth, kByLine},
    Clue{Key::kDayAndPrice, Against::kKnownInMonth, kByLine},
    Clue{Key::kDayAndQuantity, Against::kKnownInMonth, kByLine},
    Clue{Key::kPriceTag, Against::kKnownInMonth, kByLine},
    Clue{Key::kPack, Against::kKnownInMonth, kByLine},
    Clue{Key::kRoughLine, Against::kKnownInMonth, kByLine},
    Clue{Key::kRoughTag, Against::kKnownInMonth, kByLine},
    Clue{Key::kPriceTag, Against::kKnownInOtherMonths, kByHistory},
    Clue{Key::kHour, Against::kKnownInOtherMonths, kByHabit},
    Clue{Key::kWeekday, Against::kKnownInOtherMonths, kByHabit},
    Clue{Key::kItem, Against::kLinkedInOtherMonths, kByHistory},
    Clue{Key::kItemAndQuantity, Against::kLinkedInOtherMonths, kByHistory},
    Clue{Key::kQuantity, Against::kLinkedInOtherMonths, kByHabit},
    Clue{Key::kRoughPrice, Against::kLinkedInOtherMonths, kByHabit},
    Clue{Key::kSize, Against::kLinkedInOtherMonths, kByHabit},
    Clue{Key::kPseudonym, Against::kLinkedInOtherMonths, 1},
};

/// Stirling's series, as lgamma is not safe on two threads.
double log_factorial(double n) {
  return (n + 0.5) * std::log(n + 1) - n - 0.081 + 1 / (12 * (n + 1));
}

class Linker {
 public:
  Linker(const Purchases& release, const Purchases& knowledge)
      : release_(release),
        order_(knowledge.users_in_order()),
        released_(list_baskets(release)),
        known_(list_baskets(knowledge)),
        known_rows_(order_.size()),
        known_share_(static_cast<double>(knowledge.rows.size()) /
                     static_cast<double>(knowledge.rows.size() + release.rows.size())),
        mean_known_rows_(static_cast<double>(knowledge.rows.size()) /
                         static_cast<double>(known_.size())),
        periods_{.count = kMonths},
        links_(released_.size(), kNobody) {
    std::vector<std::uint32_t> customer_of_user(order_.size());
    for (std::uint32_t customer = 0; customer < order_.size(); ++customer) {
      customer_of_user[order_[customer]] = customer;
    }
    for (Basket& basket : known_) {
      basket.user = customer_of_user[basket.user];
      known_rows_[basket.user][basket.slot] = static_cast<float>(basket.rows.size());
      ++known_in_month_[basket.slot];
    }
    for (const Basket& basket : released_) {
      periods_.of_pseudonym.push_back(basket.slot);
    }
    parallel_tasks(kClues.size(), [&](std::size_t i) {
      comparisons_[i] = std::make_unique<Comparison>(kClues[i].key, kClues[i].against, release,
                                                     released_, order_.size());
      const bool is_known = kClues[i].against != Against::kLinkedInOtherMonths;
      comparisons_[i]->set_holdings(knowledge,
                                    std::span(known_).first(is_known ? known_.size() : 0));
    });
  }

  std::vector<Months> link() {
    for (int round = 0; round < kRounds; ++round) {
      if (round > 0) {
        learn();
      }
      candidates_ = parallel_groups<Candidate>(released_.size(), [&](std::size_t i, auto& list) {
        if (round > 0 && is_settled(i)) {
          list.assign(candidates_[i].begin(), candidates_[i].end());
        } else {
          shortlist(i, list);
        }
      });
      chances_ = linking::weigh_claims(candidates_, periods_, order_.size(), 1);
      links_ = linking::assign(candidates_, chances_, periods_);
    }
    std::vector<Months> guess = decide();
    share_pseudonyms(guess);
    return guess;
  }

 private:
  void learn() {
    std::vector<Basket> linked;
    for (std::size_t basket = 0; basket < released_.size(); ++basket) {
      if (links_[basket] != kNobody && chance_of_link(basket) > 0.5) {
        linked.emplace_back(released_[basket]).user = links_[basket];
      }
    }
    parallel_tasks(kClues.size(), [&](std::size_t i) {
      if (kClues[i].against == Against::kLinkedInOtherMonths) {
        comparisons_[i]->set_holdings(release_, linked);
      }
      comparisons_[i]->learn_trust(links_);
    });
  }

  /// The log-likelihood ratio for the number of a customer's known rows. Both sides are samples of
  /// one basket, so given the one, the other is negative binomial.
  double size_evidence(const Basket& basket, PersonId customer) const {
    const double known = known_rows_[customer][basket.slot];
    const auto released = static_cast<double>(basket.rows.size());
    const double given =
        std::exp(log_factorial(known + released) - log_factorial(known) - log_factorial(released) +
                 known * std::log(known_share_) + (released + 1) * std::log1p(-known_share_));
    const double active =
        (known_in_month_[basket.slot] + 0.5) / (static_cast<double>(order_.size()) + 1);
    if (known > 0) {
      const double anyhow =
          active * (mean_known_rows_ + 1) / std::pow(mean_known_rows_ + 1 + known, 2);
      return std::log(given / anyhow + 0.02);
    }
    // With nothing known of the month, a frequent customer is the likelier.
    const auto months = static_cast<double>(
        std::ranges::count_if(known_rows_[customer], [](float rows) { return rows > 0; }));
    const double usual_months =
        static_cast<double>(known_.size()) / static_cast<double>(order_.size());
    const auto odds = [](double count) { return count / (kMonths + 1 - count); };
    return std::log((given + 0.001) / (1 - active)) + std::log(odds(months) / odds(usual_months));
  }

  void shortlist(std::size_t basket, std::vector<Candidate>& list) const {
    // A place in `list` plus 1, or 0.
    thread_local std::vector<std::uint32_t> places;
    places.resize(std::max(places.size(), order_.size()));
    std::vector<Comparison::Match> matches;
    for (std::size_t i = 0; i < kClues.size(); ++i) {
      matches.clear();
      comparisons_[i]->find_matches(basket, matches);
      for (const Comparison::Match& match : matches) {
        if (places[match.customer] == 0) {
          list.push_back({match.customer, 0});
          places[match.customer] = static_cast<std::uint32_t>(list.size());
        }
        list[places[match.customer] - 1].evidence +=
            kClues[i].weight * comparisons_[i]->evidence(basket, match);
      }
    }
    for (auto& [customer, evidence] : list) {
      places[customer] = 0;
      evidence +=
          static_cast<float>(size_evidence(released_[basket], customer) - std::log(order_.size()));
      for (std::size_t i = 0; i < kClues.size(); ++i) {
        evidence += kClues[i].weight * comparisons_[i]->without_matches(basket, customer);
      }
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

  /// Linked to a customer who is so far ahead that another look would change nothing.
  bool is_settled(std::size_t basket) const {
    const auto ranked = candidates_[basket];
    return ranked.size() > 1 && ranked[0].person == links_[basket] &&
           ranked[0].evidence - ranked[1].evidence > kClearLead;
  }

  float chance_of_link(std::size_t basket) const {
    const auto link = std::ranges::find(candidates_[basket], links_[basket], &Candidate::person);
    return chances_[&*link - candidates_.items.data()];
  }

  /// A wrong pseudonym spoils a customer who had none, so a link must be likelier than that.
  std::vector<Months> decide() const {
    std::vector<std::array<float, kMonths>> claimed(order_.size());
    for (std::size_t basket = 0; basket < released_.size(); ++basket) {
      for (auto i = candidates_.starts[basket]; i < candidates_.starts[basket + 1]; ++i) {
        claimed[candidates_.items[i].person][released_[basket].slot] += chances_[i];
      }
    }
    std::vector<Months> guess = no_pseudonyms(order_.size());
    for (std::size_t basket = 0; basket < released_.size(); ++basket) {
      const PersonId customer = links_[basket];
      const std::uint32_t slot = released_[basket].slot;
      if (customer != kNobody && chance_of_link(basket) > 1 - claimed[customer][slot]) {
        guess[order_[customer]][slot] = released_[basket].user;
      }
    }
    return guess;
  }

  /// Customers may share a pseudonym. If the release has clearly fewer baskets than the knowledge,
  /// a customer goes to the one that has nearly all of their known values; if it has far fewer,
  /// whoever is left goes to the one that has the most.
  void share_pseudonyms(std::vector<Months>& guess) const {
    const double ratio = static_cast<double>(released_.size()) / static_cast<double>(known_.size());
    if (ratio >= 0.9) {
      return;
    }
    const auto clues =
        static_cast<float>(std::ranges::count(kClues, Against::kKnownInMonth, &Clue::against));
    std::vector<std::array<float, kMonths>> most(order_.size());
    std::vector<float> found(order_.size());
    const std::vector<Months> linked = guess;
    std::vector<Comparison::Match> matches;
    for (std::size_t basket = 0; basket < released_.size(); ++basket) {
      matches.clear();
      for (std::size_t i = 0; i < kClues.size(); ++i) {
        if (kClues[i].against == Against::kKnownInMonth) {
          comparisons_[i]->find_matches(basket, matches);
        }
      }
      for (const Comparison::Match& match : matches) {
        found[match.customer] += match.share / clues;
      }
      const std::uint32_t slot = released_[basket].slot;
      for (const Comparison::Match& match : matches) {
        const float share = std::exchange(found[match.customer], 0);
        const bool is_left = linked[order_[match.customer]][slot] == kNone;
        if (share > std::max(most[match.customer][slot], is_left && ratio < 0.6 ? 0.1F : 0.95F)) {
          most[match.customer][slot] = share;
          guess[order_[match.customer]][slot] = released_[basket].user;
        }
      }
    }
  }

  const Purchases& release_;
  /// The knowledge's users. A customer is a place in this list.
  std::vector<std::uint32_t> order_;
  std::vector<Basket> released_;
  std::vector<Basket> known_;
  std::vector<std::array<float, kMonths>> known_rows_;
  std::array<double, kMonths> known_in_month_{};
  /// Of the rows of both files.
  double known_share_;
  double mean_known_rows_;
  linking::Periods periods_;
  std::array<std::unique_ptr<Comparison>, kClues.size()> comparisons_;
  Groups<Candidate> candidates_;
  std::vector<float> chances_;
  std::vector<PersonId> links_;
};

}  // namespace

std::vector<Months> link_months(const Purchases& release, const Purchases& knowledge) {
  return Linker(release, knowledge).link();
}

}  // namespace ashtrace::contest::pws2017
