#include "ashtrace/contest/rules/pws2017/items.hpp"

#include <algorithm>
#include <map>
#include <tuple>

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
    spending[entry->second] += static_cast<double>(row.cents) * row.quantity;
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
  const auto at_known_moments = std::ranges::count_if(
      release.rows, [&](const Row& row) { return by_moment.contains(moment_of(row)); });
  const bool are_times_kept = 2 * at_known_moments > std::ssize(release.rows);

  std::vector<Spending> spending(knowledge.users.size());
  std::map<std::tuple<std::uint32_t, std::uint32_t, Tag, std::uint32_t>, int> lines;
  for (const Row& row : release.rows) {
    const Owners& linked = by_pseudonym[{row.user, row.slot()}];
    const Owners& present = by_moment[moment_of(row)];
    Owners owners;
    std::ranges::copy_if(linked, std::back_inserter(owners), [&](std::uint32_t customer) {
      return std::ranges::find(present, customer) != present.end();
    });
    if (!are_times_kept || owners.empty()) {
      owners = are_times_kept && !present.empty() ? present : linked;
    }
    for (const std::uint32_t owner :
         std::span(owners).first(owners.size() > kMostOwners ? 0 : owners.size())) {
      spending[owner][release.items[row.item]] +=
          static_cast<double>(row.cents) * row.quantity / static_cast<double>(owners.size());
      ++lines[{owner, row.month, tag_of(release, row), row.quantity}];
    }
  }

  std::vector<const Row*> lacking;
  for (const Row& row : knowledge.rows) {
    if (--lines[{row.user, row.month, tag_of(knowledge, row), row.quantity}] < 0) {
      lacking.push_back(&row);
    }
  }
  // If nearly all seem to be lacking, they were altered, and are counted already.
  const bool are_altered = 4 * lacking.size() > 3 * knowledge.rows.size();
  const auto catalogue = catalogue_of(release);
  std::vector<bool> has_rows;
  has_rows.reserve(spending.size());
  for (const Spending& own : spending) {
    has_rows.push_back(!own.empty());
  }
  for (const Row* row : lacking) {
    if (!are_altered || !has_rows[row->user]) {
      add_known(knowledge, *row, catalogue, spending[row->user]);
    }
  }
  return write_items(knowledge, spending);
}

}  // namespace ashtrace::contest::pws2017
