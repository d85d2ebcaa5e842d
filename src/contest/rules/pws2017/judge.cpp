#include "ashtrace/contest/rules/pws2017/judge.hpp"

#include <algorithm>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/rules/pws2017/defences.hpp"
#include "ashtrace/contest/rules/pws2017/utility.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

/// A valid submission.
struct Submission {
  /// With the original's codes for items in its rows.
  Purchases purchases;
  std::vector<Months> pseudonyms;
};

class Judge2017 : public Judge {
 public:
  explicit Judge2017(File file)
      : file_(std::move(file)), original_(file_), order_(original_.users_in_order()) {
    if (original_.rows.size() < original_.sheet.rows()) {
      refuse(file_, 0, "original", "an original has no deleted rows; this may be knowledge");
    }
  }

  std::size_t people() const override { return order_.size(); }

  void check(const File& submission) const override { read(submission); }

  Utility utility(const File& submission) const override {
    return measure_utility(original_, read(submission).purchases);
  }

  Publication publish(const File& submission, RandomSource& random) const override {
    auto [purchases, pseudonyms] = read(submission);
    random.shuffle(std::span(purchases.rows));
    std::string release;
    release.reserve(submission.bytes.size() + 1);
    for (const Row& row : purchases.rows) {
      add_row(release, purchases.cells(row));
    }
    return {{"S.csv", std::move(release)},
            {"F.csv", write_months(original_, purchases.users, pseudonyms)}};
  }

  Score score(Goal goal, const File& guess, const File& secret) const override {
    return goal == Goal::kIdentity ? score_pseudonyms(guess, secret) : score_items(guess);
  }

  File defend(std::string_view name, std::span<const double> parameters,
              std::uint64_t seed) const override {
    return {"AT.csv", pws2017::defend(original_, name, parameters, seed)};
  }

 private:
  Submission read(const File& file) const {
    Submission submission{Purchases(file, original_.rows.size()), no_pseudonyms(people())};
    Purchases& purchases = submission.purchases;
    std::vector<std::uint32_t> own_code(purchases.items.size());
    for (std::size_t item = 0; item < own_code.size(); ++item) {
      own_code[item] = original_.items.find(purchases.items[item]).value_or(kNone);
    }
    Faults faults(file);
    if (2 * purchases.rows.size() + 1 < original_.rows.size()) {
      faults.add(0, "survivors",
                 formatted("at least half of the rows must survive, and {} of {} do",
                           with_commas(purchases.rows.size()), with_commas(original_.rows.size())));
    }
    std::vector<bool> is_seen(purchases.users.size());
    for (Row& row : purchases.rows) {
      const Row& was = original_.rows[row.index];
      const std::size_t line = purchases.sheet.line(row.index);
      if (!is_seen[row.user] && original_.users.find(purchases.users[row.user])) {
        faults.add(line, "real-id", "a pseudonym can't be a customer's ID");
      }
      is_seen[row.user] = true;
      if (row.month != was.month) {
        faults.add(line, "month", "a date must stay in its row's year and month");
      }
      if (row.item = own_code[row.item]; row.item == kNone) {
        faults.add(line, "item", "an item must occur in the original");
      }
      std::uint32_t& pseudonym = submission.pseudonyms[was.user][was.slot()];
      if (pseudonym == kNone) {
        pseudonym = row.user;
      } else if (pseudonym != row.user) {
        faults.add(line, "one-pseudonym", "a customer has one pseudonym within a month");
      }
    }
    faults.refuse_if_any();
    return submission;
  }

  /// A row for each customer, in order.
  Sheet read_by_customer(const File& file, std::size_t columns) const {
    Sheet sheet(file, {.columns = columns, .min_rows = people(), .max_rows = people()});
    Faults faults(file);
    for (std::size_t row = 0; row < people(); ++row) {
      if (sheet(row, 0) != original_.users[order_[row]]) {
        faults.add(sheet.line(row), "order", "rows must start with the customers' IDs, ascending");
      }
    }
    faults.refuse_if_any();
    return sheet;
  }

  Score score_pseudonyms(const File& guess, const File& secret) const {
    const Sheet guessed = read_by_customer(guess, 1 + kMonths);
    const Sheet truth = read_by_customer(secret, 1 + kMonths);
    double customers_right = 0;
    double wholly_deleted = 0;
    double used = 0;
    double found = 0;
    for (std::size_t row = 0; row < people(); ++row) {
      bool is_right = true;
      bool is_deleted = true;
      for (std::size_t column = 1; column <= kMonths; ++column) {
        const bool matches = guessed(row, column) == truth(row, column);
        is_right &= matches;
        if (truth(row, column) != kDeleted) {
          is_deleted = false;
          used += 1;
          found += matches ? 1 : 0;
        }
      }
      customers_right += is_right ? 1 : 0;
      wholly_deleted += is_deleted ? 1 : 0;
    }
    const auto share = [&](double count) {
      return rounded(count / static_cast<double>(people()), 6);
    };
    return identity_score(share(customers_right), share(wholly_deleted),
                          {{"pseudonym_rate", used > 0 ? found / used : 0}});
  }

  Score score_items(const File& guess) const {
    const Sheet guessed = read_by_customer(guess, 2);
    const Groups<std::uint32_t> rows = rows_by_user(original_);
    std::vector<double> tops_by_item(original_.items.size());
    double right = 0;
    for (std::size_t row = 0; row < people(); ++row) {
      for (const std::uint32_t item : top_items(original_, rows[order_[row]])) {
        tops_by_item[item] += 1;
        right += original_.items[item] == guessed(row, 1) ? 1 : 0;
      }
    }
    const auto customers = static_cast<double>(people());
    return attribute_score(right / customers, std::ranges::max(tops_by_item) / customers);
  }

  File file_;
  Purchases original_;
  std::vector<std::uint32_t> order_;
};

}  // namespace

std::unique_ptr<const Judge> load_judge(File original) {
  return std::make_unique<Judge2017>(std::move(original));
}

}  // namespace ashtrace::contest::pws2017
