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
  explicit KnownLines(const Histories& known) {
    for (PersonId customer = 0; customer < known.size(); ++customer) {
      for (Seconds last = -1; const Line& line : known[customer]) {
        lines_.emplace_back(line.time, line.item, customer);
        shoppers_[line.time] += line.time == last ? 0 : 1;
        last = line.time;
      }
    }
    std::ranges::sort(lines_);
  }

  /// For each customer who has some of the receipt's lines, how strongly that speaks for them.
  std::map<PersonId, double> odds_for(std::span<const Line> receipt) const {
    std::map<PersonId, double> odds;
    const auto shoppers = shoppers_.find(receipt[0].time);
    if (shoppers == shoppers_.end() || shoppers->second > kCrowd) {
      return odds;
    }
    for (const Line& line : receipt) {
      for (auto known = std::ranges::lower_bound(lines_, Known{line.time, line.item, 0});
           known != lines_.end() && *known < Known{line.time, line.item, kNobody}; ++known) {
        odds[std::get<2>(*known)] += 1 / static_cast<double>(shoppers->second);
      }
    }
    for (auto& [customer, hits] : odds) {
      hits *= kLineOdds * hits;
    }
    return odds;
  }

 private:
  using Known = std::tuple<Seconds, std::uint32_t, PersonId>;

  std::vector<Known> lines_;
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
  const KnownLines known_lines(known);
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
