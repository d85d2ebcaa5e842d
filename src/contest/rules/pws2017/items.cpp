#include "ashtrace/contest/rules/pws2017/items.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "ashtrace/contest/rules/pws2017/baskets.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

/// A crowd at one moment or under one pseudonym says little, and must not cost a crowd's time.
constexpr std::size_t kMostOwners = 4;

/// Cents by item.
using Spending = std::map<std::string_view, double>;

auto tag_of(const Purchases& purchases, const Row& row) {
  return std::pair(department_of(purchases.items[row.item]), row.cents);
}
using Tag = std::pair<std::string_view, std::uint32_t>;

double spend_of(const Row& row) { return static_cast<double>(row.cents) * row.quantity; }

std::uint64_t moment_of(const Row& row) {
  return (std::uint64_t{row.month} * 32 + row.day) << 16 | row.minute;
}

std::string_view top_of(const Spending& spending) {
  const auto top = std::ranges::max_element(spending, {}, &Spending::value_type::second);
  return top == spending.end() ? kDeleted : top->first;
}

/// The item that most often has each department and price.
std::map<Tag, std::string_view> catalogue_of(const Purchases& release) {
  std::map<Tag, Spending> rows;
  for (const Row& row : release.rows) {
    ++rows[tag_of(release, row)][release.items[row.item]];
  }
  std::map<Tag, std::string_view> catalogue;
  for (const auto& [tag, items] : rows) {
    catalogue[tag] = top_of(items);
  }
  return catalogue;
}

void add_known(const Purchases& knowledge, const Row& row,
               const std::map<Tag, std::string_view>& catalogue, Spending& spending) {
  if (const auto entry = catalogue.find(tag_of(knowledge, row)); entry != catalogue.end()) {
    spending[entry->second] += spend_of(row);
  }
}

std::string write_items(const Purchases& knowledge, const std::vector<Spending>& spending) {
  std::string bytes;
  for (const std::uint32_t customer : knowledge.users_in_order()) {
    add_row(bytes, {knowledge.users[customer], top_of(spending[customer])});
  }
  return bytes;
}

using Owners = std::vector<std::uint32_t>;

void add_owner(Owners& owners, std::uint32_t customer) {
  if (owners.size() <= kMostOwners && std::ranges::find(owners, customer) == owners.end()) {
    owners.push_back(customer);
  }
}

/// A released row that may be a customer's.
struct Claim {
  const Row* row;
  std::uint32_t customer;
  double share;
  /// The customer's known row that it seems to be, and whether with about its price and quantity.
  const Row* known = nullptr;
  bool is_confirmed = false;
};

/// Rows go to the customers of their pseudonym or, if `are_times_kept`, to those who are known to
/// have shopped at their moment.
std::vector<Claim> claim_rows(const Purchases& release, const Purchases& knowledge,
                              const std::vector<Months>& months, bool are_times_kept) {
  std::map<std::uint64_t, Owners> by_moment;
  for (const Row& row : knowledge.rows) {
    add_owner(by_moment[moment_of(row)], row.user);
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, Owners> by_pseudonym;
  for (std::uint32_t customer = 0; customer < months.size(); ++customer) {
    for (std::uint32_t slot = 0; slot < kMonths; ++slot) {
      add_owner(by_pseudonym[{months[customer][slot], slot}], customer);
    }
  }
  std::vector<Claim> claims;
  for (const Row& row : release.rows) {
    Owners owners = by_pseudonym[{row.user, row.slot()}];
    if (const Owners& present = by_moment[moment_of(row)]; are_times_kept && !present.empty()) {
      std::erase_if(owners, [&](std::uint32_t customer) {
        return std::ranges::find(present, customer) == present.end();
      });
      owners = owners.empty() ? present : owners;
    }
    for (const std::uint32_t owner :
         std::span(owners).first(owners.size() > kMostOwners ? 0 : owners.size())) {
      claims.push_back({&row, owner, 1 / static_cast<double>(owners.size())});
    }
  }
  // The order of the release must not choose between equal claims.
  std::ranges::sort(claims, {}, [&](const Claim& claim) {
    return std::tuple(claim.customer, -spend_of(*claim.row), release.items[claim.row->item],
                      moment_of(*claim.row), claim.row->cents, claim.share);
  });
  return claims;
}

/// Claims, paired with known rows of the same customer, month and department.
struct Pairing {
  /// By customer, and then from the largest spend.
  std::vector<Claim> claims;
  /// The known rows that are left.
  std::vector<const Row*> lacking;
  double confirmed = 0;

  Pairing(std::vector<Claim> all, const Purchases& release, const Purchases& knowledge)
      : claims(std::move(all)) {
    for (const Row& row : knowledge.rows) {
      lacking.push_back(&row);
    }
    using Likeness = std::pair<std::uint64_t, std::uint64_t>;
    const auto pair_by = [&](bool confirms, Likeness (*likeness)(const Row&)) {
      const auto key = [&](std::uint32_t customer, const Purchases& purchases, const Row& row) {
        return std::tuple(customer, row.month, tag_of(purchases, row).first, likeness(row));
      };
      std::multimap<decltype(key(0, release, {})), Claim*> open;
      for (Claim& claim : claims) {
        if (!claim.known) {
          open.emplace(key(claim.customer, release, *claim.row), &claim);
        }
      }
      std::erase_if(lacking, [&](const Row* known) {
        const auto [first, last] = open.equal_range(key(known->user, knowledge, *known));
        if (first == last) {
          return false;
        }
        first->second->known = known;
        first->second->is_confirmed = confirms;
        confirmed += confirms ? first->second->share : 0;
        open.erase(first);
        return true;
      });
    };
    pair_by(true, [](const Row& row) { return Likeness(row.cents, row.quantity); });
    if (are_most_lacking(knowledge)) {
      pair_by(true, [](const Row& row) { return Likeness(rough(row.cents), rough(row.quantity)); });
    }
    pair_by(false, [](const Row& row) { return Likeness(row.cents, moment_of(row)); });
  }

  bool are_most_lacking(const Purchases& knowledge) const {
    return 4 * lacking.size() > 3 * knowledge.rows.size();
  }
};

/// For each of the release's items, a row with its median price and quantity.
std::vector<Row> usual_rows(const Purchases& release) {
  std::vector<Row> usual(release.items.size());
  for (const auto cell : {&Row::cents, &Row::quantity}) {
    auto values = gather_groups<std::uint32_t>(usual.size(), [&](const auto& add) {
      for (const Row& row : release.rows) {
        add(row.item, row.*cell);
      }
    });
    for (std::size_t item = 0; item < usual.size(); ++item) {
      std::ranges::sort(values[item]);
      usual[item].*cell = values[item].empty() ? 0 : values[item][(values[item].size() - 1) / 2];
    }
  }
  return usual;
}

/// The knowledge is a fair sample of the true rows, so it confirms every kind of row equally often.
/// A kind that it confirms far less often is mostly decoys. A decoy must outweigh the customer's
/// other rows, so kinds go by that rank, and by whether the row is usual for its item.
std::vector<bool> find_decoys(std::span<const Claim> claims, std::span<const Row> usual) {
  constexpr std::size_t kRanks = 5;
  constexpr double kStandardErrors = 3;
  struct Tally {
    double rows = 0;
    double confirmed = 0;
  };
  // For each kind, and then for each rank whatever the rest.
  std::array<Tally, 5 * kRanks> tallies{};
  Tally all;
  std::vector<std::array<std::size_t, 2>> kinds;
  for (std::size_t at = 0, place = 0; at < claims.size(); ++at) {
    place = at > 0 && claims[at].customer == claims[at - 1].customer ? place + 1 : 0;
    const Row& row = *claims[at].row;
    const std::size_t rank = std::min<std::size_t>(std::bit_width(place), kRanks - 1);
    const std::size_t oddity = (2 * row.cents > 3 * usual[row.item].cents ? 1 : 0) +
                               (row.quantity > 3 * usual[row.item].quantity ? 2 : 0);
    const auto& [kind, of_rank] =
        kinds.emplace_back(std::array{oddity * kRanks + rank, 4 * kRanks + rank});
    for (Tally* tally : {&tallies[kind], &tallies[of_rank], &all}) {
      tally->rows += 1;
      tally->confirmed += claims[at].is_confirmed ? 1 : 0;
    }
  }
  const auto is_suspect = [&, share = all.confirmed / all.rows](std::size_t kind) {
    const auto [rows, confirmed] = tallies[kind];
    const double true_rows = confirmed / share;
    const bool is_clear =
        rows * share - confirmed > kStandardErrors * std::sqrt(rows * share * (1 - share));
    return is_clear && rows - true_rows > true_rows - confirmed;
  };
  std::vector<bool> is_decoy(claims.size());
  for (std::size_t at = 0; at < claims.size(); ++at) {
    is_decoy[at] = !claims[at].is_confirmed && std::ranges::any_of(kinds[at], is_suspect);
  }
  return is_decoy;
}

}  // namespace

std::string look_up_items(const Purchases& release, const Purchases& knowledge) {
  const auto catalogue = catalogue_of(release);
  std::vector<Spending> spending(knowledge.users.size());
  for (const Row& row : knowledge.rows) {
    add_known(knowledge, row, catalogue, spending[row.user]);
  }
  return write_items(knowledge, spending);
}

std::string estimate_items(const Purchases& release, const Purchases& knowledge,
                           const std::vector<Months>& months) {
  const Pairing by_pseudonym(claim_rows(release, knowledge, months, false), release, knowledge);
  const Pairing by_time(claim_rows(release, knowledge, months, true), release, knowledge);
  const Pairing& pairing = by_time.confirmed > by_pseudonym.confirmed ? by_time : by_pseudonym;

  const std::vector<Row> usual = usual_rows(release);
  const std::vector<bool> is_decoy = find_decoys(pairing.claims, usual);
  std::vector<Spending> spending(knowledge.users.size());
  for (std::size_t at = 0; const Claim& claim : pairing.claims) {
    double spend = spend_of(*claim.row);
    if (is_decoy[at++]) {
      const double plain = spend_of(usual[claim.row->item]);
      spend = plain < spend ? plain / 2 : 0;
    }
    spending[claim.customer][release.items[claim.row->item]] +=
        claim.share * (claim.known ? spend_of(*claim.known) : spend);
  }

  std::vector<bool> has_rows;
  has_rows.reserve(spending.size());
  for (const Spending& own : spending) {
    has_rows.push_back(!own.empty());
  }
  const auto catalogue = catalogue_of(release);
  for (const Row* row : pairing.lacking) {
    // If nearly all seem to be lacking, they were altered, and are counted already.
    if (!pairing.are_most_lacking(knowledge) || !has_rows[row->user]) {
      add_known(knowledge, *row, catalogue, spending[row->user]);
    }
  }
  return write_items(knowledge, spending);
}

}  // namespace ashtrace::contest::pws2017
