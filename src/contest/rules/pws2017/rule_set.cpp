#include "ashtrace/contest/rule_set.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/deal.hpp"
#include "ashtrace/contest/linkage/lookalikes.hpp"
#include "ashtrace/contest/rules/pws2017/attacks.hpp"
#include "ashtrace/contest/rules/pws2017/defences.hpp"
#include "ashtrace/contest/rules/pws2017/judge.hpp"
#include "ashtrace/contest/rules/retail/sales.hpp"
#include "ashtrace/simulate/retail.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

/// Leaves the small numbers free for pseudonyms.
constexpr std::size_t kFirstId = 10'001;

Description describe() {
  return {
      .name = "pws2017",
      .title = "PWS Cup 2017: purchases under monthly pseudonyms",
      .original = {"T.csv",
                   "No header. Each row is `customer,receipt,date,time,item,price,quantity`, as in "
                   "`12431,0,2010/12/1,9:09,22941,8.5,6`."},
      .knowledge = {"knowledge.csv",
                    "A share of each customer's rows, sorted, and then `DEL,,,,,,` for each row "
                    "withheld. Items are cut to their first two characters, the department."},
      .submission =
          {"AT.csv",
           "Row i alters row i of the original, with a pseudonym in place of the "
           "customer, or is `DEL,,,,,,`. At least half of the rows survive. A pseudonym "
           "or receipt has letters, digits, `_` and `-`. No pseudonym is a customer's ID, "
           "and a customer has only one in a month. A date is real, unpadded and in its "
           "row's own month; a time is `H:M`; an item occurs in the original. A price has "
           "1 to 5 digits and up to 2 decimals, and a quantity 1 to 6 digits."},
      .release = {"S.csv", "The submission's surviving rows, shuffled."},
      .secret = {"F.csv",
                 "No header. A row for each customer, in ascending order: the ID, then the "
                 "pseudonym in December, January and so on to November, or `DEL` where no row "
                 "survives. If rows seem to have been swapped, a second such table says where each "
                 "customer's purchases appear to be."},
      .identity_guess = {"Fh.csv",
                         "No header. A row for each customer, in ascending order: the ID, then 12 "
                         "cells for December, January and so on to November, each a pseudonym or "
                         "`DEL` for none."},
      .attribute_guess =
          {"items.csv",
           "No header. A row for each customer, in ascending order: the ID, then the "
           "item on which they spent most in the original."},
      .scoring =
          "Utility is 1 less the largest of seven losses. `E1`, `E2` and `E3_sim` are the changes "
          "in the cosines between items, by large totals, by small totals, and among the 100 items "
          "with most buyers; each pseudonym counts as a buyer of its own. `E3_list` is the share "
          "of "
          "those 100 that drop out. `E4` is the mean shift in days over 31, `E5` the mean relative "
          "change in price, and `E6` the share of rows deleted.\n\n"
          "A customer is re-identified if all 12 cells are right; `pseudonym_rate` counts each "
          "month's pseudonym alone. `apparent_rate` is the rate by whose the purchases look like, "
          "and the higher of the two counts, so swapping buys no safety. An estimate is right if "
          "no item took more of the customer's "
          "money. Its baseline is the best guess of one item for everybody.",
      .defences = sample_defences(),
      .attacks = all_attacks(),
      .people = 500,
      .knowledge_share = 0.5,
      .utility_floor = 0,
      .utility_weight = 0.5};
}

void add_purchase(std::string& bytes, std::string_view customer, Seconds time,
                  std::string_view item, std::uint32_t cents, std::uint32_t quantity) {
  const std::string text = format_local_time(time);
  const auto part = [&](std::size_t start, std::size_t size) {
    return to_whole(std::string_view(text).substr(start, size)).value_or(0);
  };
  add_row(bytes, {customer, "0", formatted("{}/{}/{}", part(0, 4), part(5, 2), part(8, 2)),
                  formatted("{}:{:02}", part(11, 2), part(14, 2)), item, write_price(cents),
                  std::to_string(quantity)});
}

/// A shop's tables as an original. Customers get new IDs, so that the shop's own reach no player.
std::string from_tables(std::span<const File> source, RandomSource& random) {
  const File joined = retail::join(source);
  const auto sales = retail::Sales::read(joined);
  const auto whole = [](double value, double most) {
    return static_cast<std::uint32_t>(std::clamp(std::round(value), 1.0, most));
  };
  std::string bytes;
  std::size_t number = kFirstId;
  for (const PersonId customer : shuffled_people(sales.customers.size(), random)) {
    const std::string id = std::to_string(number++);
    for (const retail::Line& line : sales.histories[customer]) {
      add_purchase(bytes, id, line.time, sales.items[line.item],
                   whole(line.price * 100, kMostCents), whole(line.quantity, kMostQuantity));
    }
  }
  return bytes;
}

/// The rows of files that are laid out as an original, or of a shop's tables with a header.
std::string join(std::span<const File> source, RandomSource& random) {
  const std::string& first = source.front().bytes;
  const bool starts_with_a_time = first.find(':') < first.find_first_of("\r\n");
  if (!starts_with_a_time) {
    return from_tables(source, random);
  }
  std::string bytes;
  for (const File& file : source) {
    const Purchases purchases(file);
    for (const Row& row : purchases.rows) {
      add_row(bytes, purchases.cells(row));
    }
  }
  return bytes;
}

/// Sorted, with the withheld rows last: their places would tell how much each customer bought and
/// when, and the order within a receipt would hint at its items.
std::string write_knowledge(std::vector<std::string> known, std::size_t rows) {
  std::ranges::sort(known);
  known.resize(rows, std::string(kDeletedLine));
  std::string bytes;
  for (const std::string& line : known) {
    bytes += line;
  }
  return bytes;
}

/// Whether attackers know each row. They know some of everybody's, as guesses must list everybody.
std::vector<bool> draw_known(const Purchases& purchases, double share, RandomSource& random) {
  const Groups<std::uint32_t> rows = rows_by_user(purchases);
  std::vector<bool> is_known(purchases.rows.size());
  for (std::size_t user = 0; user < rows.size(); ++user) {
    bool is_any_known = false;
    for (const std::uint32_t place : rows[user]) {
      is_known[place] = random.chance(share);
      is_any_known = is_any_known || is_known[place];
    }
    if (!is_any_known) {
      is_known[rows[user][random.below(rows[user].size())]] = true;
    }
  }
  return is_known;
}

class Rules2017 : public RuleSet {
 public:
  const Description& description() const override { return description_; }

  File simulate(std::size_t people, std::uint64_t seed) const override {
    const Retail shop = simulate_retail({.customers = people, .seed = seed});
    File source{"simulated purchases", ""};
    for (const Purchase& purchase : shop.purchases) {
      add_purchase(source.bytes, shop.customers[purchase.customer].id, purchase.time,
                   shop.items[purchase.item], purchase.price_cents, purchase.quantity);
    }
    return source;
  }

  std::vector<Dataset> prepare(std::span<const File> source, std::size_t parts, double share,
                               RandomSource& random) const override {
    const File all{"the source", join(source, random)};
    const Purchases purchases(all);
    const auto part_of = deal(purchases.users.size(), parts, share, random);
    const std::vector<bool> is_known = draw_known(purchases, share, random);
    std::vector<Dataset> datasets(
        parts, {{description_.original.file_name, ""}, {description_.knowledge.file_name, ""}});
    std::vector<std::vector<std::string>> known(parts);
    std::vector<std::size_t> sizes(parts);
    for (const Row& row : purchases.rows) {
      const std::size_t part = part_of[row.user];
      ++sizes[part];
      Cells cells = purchases.cells(row);
      // A receipt's number would give its rows away; the contest's were all 0.
      cells[kReceipt] = "0";
      add_row(datasets[part].original.bytes, cells);
      cells[kItem] = department_of(cells[kItem]);
      if (is_known[row.index]) {
        add_row(known[part].emplace_back(), cells);
      }
    }
    for (std::size_t part = 0; part < parts; ++part) {
      datasets[part].knowledge.bytes = write_knowledge(std::move(known[part]), sizes[part]);
    }
    return datasets;
  }

  std::unique_ptr<const Judge> load(Dataset dataset) const override {
    return load_judge(std::move(dataset.original));
  }

  Guesses attack(std::string_view name, const File& release, const File& knowledge,
                 std::uint64_t seed) const override {
    return attack_each(std::array{std::string(name)}, release, knowledge, seed)[0];
  }

  std::vector<Guesses> attack_each(std::span<const std::string> names, const File& release,
                                   const File& knowledge, std::uint64_t /*seed*/) const override {
    return run_attacks(names, Purchases(release), Purchases(knowledge));
  }

 private:
  Description description_ = describe();
};

}  // namespace

const RuleSet& rule_set() {
  static const Rules2017 kRules;
  return kRules;
}

}  // namespace ashtrace::contest::pws2017
