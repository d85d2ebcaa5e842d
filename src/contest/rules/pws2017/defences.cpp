#include "ashtrace/contest/rules/pws2017/defences.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace ashtrace::contest::pws2017 {
namespace {

/// A row of the submission.
struct Draft {
  Row row;
  /// The pseudonym's number among those of its customer.
  std::uint32_t period = 0;
  bool is_deleted = false;
};

std::vector<std::string> draw_pseudonyms(const Purchases& original, RandomSource& random) {
  std::string prefix = "p";
  for (std::size_t user = 0; user < original.users.size(); ++user) {
    // No pseudonym may be a customer's ID.
    if (original.users[user].starts_with(prefix)) {
      prefix += original.users[user].substr(prefix.size()).starts_with('p') ? 'q' : 'p';
    }
  }
  std::vector<std::string> names(original.users.size() * kMonths);
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = prefix + std::to_string(i);
  }
  random.shuffle(std::span(names));
  return names;
}

void delete_rows(std::vector<Draft>& drafts, double share, RandomSource& random) {
  std::vector<std::size_t> order(drafts.size());
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  order.resize(static_cast<std::size_t>(share * static_cast<double>(drafts.size())));
  for (const std::size_t place : order) {
    drafts[place].is_deleted = true;
  }
}

void blur(std::vector<Draft>& drafts, double days, double spread, RandomSource& random) {
  const auto scaled = [&](std::uint32_t value, double most) {
    const double factor = 1 + spread * (2 * random.uniform() - 1);
    return static_cast<std::uint32_t>(std::clamp(std::round(value * factor), 1.0, most));
  };
  for (Draft& draft : drafts) {
    Row& row = draft.row;
    const double day = std::round(row.day + days * (2 * random.uniform() - 1));
    row.day = static_cast<std::uint8_t>(std::clamp<double>(day, 1, days_in_month(row.month)));
    row.cents = scaled(row.cents, kMostCents);
    row.quantity = scaled(row.quantity, kMostQuantity);
  }
}

/// The rows trade contents, and keep their customers.
void trade(Row& one, Row& other) {
  std::swap(one, other);
  std::swap(one.user, other.user);
}

void mix_rows(std::vector<Draft>& drafts, double share, RandomSource& random) {
  std::map<std::uint32_t, std::vector<Row*>> by_month;
  for (Draft& draft : drafts) {
    if (random.chance(share)) {
      by_month[draft.row.month].push_back(&draft.row);
    }
  }
  for (auto& [month, rows] : by_month) {
    for (std::size_t left = rows.size(); left > 1; --left) {
      trade(*rows[left - 1], *rows[random.below(left)]);
    }
  }
}

/// Customers with about as many rows in a month trade rows and pseudonyms, so that the release
/// stays nearly as it was and the secret is wrong. `names` has each customer's pseudonym for each
/// month.
void swap_customers(std::vector<Draft>& drafts, std::vector<std::string>& names) {
  std::map<std::uint32_t, std::map<std::uint32_t, std::vector<Row*>>> by_month;
  for (Draft& draft : drafts) {
    draft.period = draft.row.slot();
    by_month[draft.row.month][draft.row.user].push_back(&draft.row);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = names[i - i % kMonths];
  }
  for (const auto& [month, by_user] : by_month) {
    std::vector<std::vector<Row*>> baskets;
    for (const auto& [user, rows] : by_user) {
      baskets.push_back(rows);
    }
    std::ranges::stable_sort(baskets, {}, [](const auto& rows) { return rows.size(); });
    for (std::size_t i = 0; i + 1 < baskets.size(); i += 2) {
      const auto name_of = [&](const Row* row) -> std::string& {
        return names[row->user * kMonths + row->slot()];
      };
      std::swap(name_of(baskets[i][0]), name_of(baskets[i + 1][0]));
      for (std::size_t row = 0; row < baskets[i].size(); ++row) {
        trade(*baskets[i][row], *baskets[i + 1][row]);
      }
    }
  }
}

std::string write(const Purchases& original, const std::vector<Draft>& drafts,
                  const std::vector<std::string>& names, bool is_blurred) {
  std::string bytes;
  for (const auto& [row, period, is_deleted] : drafts) {
    if (is_deleted) {
      bytes += kDeletedLine;
      continue;
    }
    const Cells cells = original.cells(row);
    const std::string& name = names[row.user * kMonths + period];
    if (is_blurred) {
      add_row(bytes, {name, "0", write_date(row.month, row.day), "0:00", cells[kItem],
                      write_price(row.cents), std::to_string(row.quantity)});
    } else {
      add_row(bytes, {name, "0", cells[kDate], cells[kTime], cells[kItem], cells[kPrice],
                      cells[kQuantity]});
    }
  }
  return bytes;
}

}  // namespace

std::vector<Method> sample_defences() {
  return {{"none", "One pseudonym for each customer, and no other change."},
          {"monthly", "A new pseudonym in each month."},
          {"delete", "Deletes a share of the rows.", {{"share", 0.25, 0, 0.5}}},
          {"blur",
           "Drops times, moves dates by up to some days, and prices and quantities by a share.",
           {{"days", 7, 0, 31}, {"share", 0.2, 0, 1}}},
          {"mix",
           "Deals a share of each month's rows among its customers at random.",
           {{"share", 0.5, 0, 1}}},
          {"swap", "The swap cheat: leaves the data nearly alone, and misreports who is who."}};
}

std::string defend(const Purchases& original, std::string_view name,
                   std::span<const double> parameters, std::uint64_t seed) {
  RandomSource random = RandomSource::seeded(seed);
  std::vector<std::string> names = draw_pseudonyms(original, random);
  std::vector<Draft> drafts;
  drafts.reserve(original.rows.size());
  for (const Row& row : original.rows) {
    drafts.push_back({row, name == "monthly" ? row.slot() : 0});
  }
  if (name == "delete") {
    delete_rows(drafts, parameters[0], random);
  } else if (name == "blur") {
    blur(drafts, parameters[0], parameters[1], random);
  } else if (name == "mix") {
    mix_rows(drafts, parameters[0], random);
  } else if (name == "swap") {
    swap_customers(drafts, names);
  }
  return write(original, drafts, names, name == "blur");
}

}  // namespace ashtrace::contest::pws2017
