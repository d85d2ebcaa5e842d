#include "ashtrace/contest/rules/retail/receipts.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace ashtrace::contest::retail {
namespace {

constexpr double kLeastChance = 0.03;
/// The odds that one known line gives, against a sure link, at a time that nobody else shares.
constexpr double kLineOdds = 20;
/// A time that more customers share says too little to be looked up.
constexpr std::size_t kCrowd = 30;

/// Who is known to have bought what, and when.
class KnownLines {
 public:
  KnownLines(const Histories& known, const Histories& release) {
    for (PersonId customer = 0; customer < known.size(); ++customer) {
      for (Seconds last = -1; const Line& line : known[customer]) {
        lines_.emplace_back(line.time, line.item, customer);
        shoppers_[line.time] += line.time == last ? 0 : 1;
        last = line.time;
      }
    }
    std::ranges::sort(lines_);
    lines_.erase(std::ranges::unique(lines_).begin(), lines_.end());

    // Where the defence has moved the times, a line at a known one is there by accident.
    const auto found = std::ranges::count_if(
        release.items, [&](const Line& line) { return !buyers(line).empty(); });
    const double kept = 20.0 * static_cast<double>(found) / static_cast<double>(lines_.size());
    line_odds_ = kLineOdds * std::min(1.0, kept * kept);
  }

  /// For each customer who has some of the receipt's lines, how strongly that speaks for them.
  std::map<PersonId, double> odds_for(std::span<const Line> receipt) const {
    std::map<PersonId, double> odds;
    const auto shoppers = shoppers_.find(receipt[0].time);
    if (shoppers == shoppers_.end() || shoppers->second > kCrowd) {
      return odds;
    }
    for (const Line& line : receipt) {
      for (const auto& [time, item, customer] : buyers(line)) {
        odds[customer] += 1 / static_cast<double>(shoppers->second);
      }
    }
    for (auto& [customer, hits] : odds) {
      hits *= line_odds_ * hits;
    }
    return odds;
  }

 private:
  using Known = std::tuple<Seconds, std::uint32_t, PersonId>;

  std::span<const Known> buyers(const Line& line) const {
    return {std::ranges::lower_bound(lines_, Known{line.time, line.item, 0}),
            std::ranges::lower_bound(lines_, Known{line.time, line.item, kNobody})};
  }

  std::vector<Known> lines_;
  double line_odds_ = 0;
  std::map<Seconds, std::size_t> shoppers_;
};

}  // namespace

Groups<ReceiptClaim> claim_receipts(const Histories& known, const Histories& release,
                                    const Linkage& linkage) {
  using Link = std::pair<PersonId, double>;
  const auto links = gather_groups<Link>(release.size(), [&](const auto& add) {
    linkage.for_each([&](std::uint32_t entry, PersonId customer,
                         float chance) { add(entry, {customer, chance}); },
                     kLeastChance);
  });
  const KnownLines known_lines(known, release);
  std::vector<std::pair<PersonId, ReceiptClaim>> claims;
  for (std::size_t entry = 0; entry < release.size(); ++entry) {
    for (std::span rest = release[entry]; !rest.empty();) {
      const std::span receipt(rest.begin(),
                              std::ranges::upper_bound(rest, rest[0].time, {}, &Line::time));
      rest = rest.subspan(receipt.size());
      std::map<PersonId, double> odds = known_lines.odds_for(receipt);
      for (const auto& [customer, chance] : links[entry]) {
        const bool has_lines = odds.contains(customer);
        odds[customer] += chance * (has_lines ? kLineOdds : 1);
      }
      double total = 0;
      for (const auto& [customer, weight] : odds) {
        total += weight;
      }
      for (const auto& [customer, weight] : odds) {
        if (const double chance = weight / std::max(total, 1.0); chance >= kLeastChance) {
          claims.push_back({customer, {receipt, chance}});
        }
      }
    }
  }
  return gather_groups<ReceiptClaim>(known.size(), [&](const auto& add) {
    for (const auto& [customer, claim] : claims) {
      add(customer, claim);
    }
  });
}

}  // namespace ashtrace::contest::retail
