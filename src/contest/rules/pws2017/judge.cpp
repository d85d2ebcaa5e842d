#include "ashtrace/contest/rules/pws2017/judge.hpp"

#include <algorithm>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/rules/pws2017/best.hpp"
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
    Publication publication{{"S.csv", std::move(release)},
                            {"F.csv", write_months(original_, purchases.users, pseudonyms)}};
    // Passing rows off as another customer's changes their items.
    const bool has_new_items = std::ranges::any_of(
        purchases.rows, [&](const Row& row) { return row.item != original_.rows[row.index].item; });
    if (has_new_items) {
      const auto apparent = apparent_pseudonyms(publication.release, purchases.users, pseudonyms);
      if (apparent != pseudonyms) {
        publication.secret.bytes += write_months(original_, purchases.users, apparent);
      }
    }
    return publication;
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

  /// Under which pseudonyms each customer's purchases seem to be, to one who has the whole
  /// original.
  std::vector<Months> apparent_pseudonyms(const File& release, const Codes& pseudonyms,
                                          std::vector<Months> declared) const {
    const Purchases published(release);
    const std::vector<Months> linked = link_months(published, original_);
    for (std::size_t customer = 0; customer < people(); ++customer) {
      for (std::size_t slot = 0; slot < kMonths; ++slot) {
        if (const std::uint32_t pseudonym = linked[customer][slot]; pseudonym != kNone) {
          declared[customer][slot] = pseudonyms.find(published.users[pseudonym]).value_or(kNone);
        }
      }
    }
    return declared;
  }

  /// A row for each customer, in order, in up to `tables` tables one after another.
  Sheet read_by_customer(const File& file, std::size_t columns, std::size_t tables = 1) const {
    Sheet sheet(file, {.columns = columns, .min_rows = people(), .max_rows = tables * people()});
    Faults faults(file);
    for (std::size_t row = 0; row < sheet.rows(); ++row) {
      if (sheet(row, 0) != original_.users[order_[row % people()]]) {
        faults.add(sheet.line(row), "order", "rows must start with the customers' IDs, ascending");
      }
    }
    if (sheet.rows() % people() != 0) {
      faults.add(0, "row-count", "a table must have a row for each customer");
    }
    faults.refuse_if_any();
    return sheet;
  }

  /// Against the table that starts at `first_row` of the secret.
  Score score_table(const Sheet& guessed, const Sheet& secret, std::size_t first_row) const {
    double customers_right = 0;
    double wholly_deleted = 0;
    double used = 0;
    double found = 0;
    for (std::size_t row = 0; row < people(); ++row) {
      bool is_right = true;
      bool is_deleted = true;
      for (std::size_t column = 1; column <= kMonths; ++column) {
        const std::string_view truth = secret(first_row + row, column);
        const bool matches = guessed(row, column) == truth;
        is_right &= matches;
        if (truth != kDeleted) {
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

  Score score_pseudonyms(const File& guess, const File& secret) const {
    const Sheet guessed = read_by_customer(guess, 1 + kMonths);
    const Sheet tables = read_by_customer(secret, 1 + kMonths, 2);
    Score score = score_table(guessed, tables, 0);
    const double apparent = score_table(guessed, tables, tables.rows() - people()).rate;
    score.measures.push_back({"apparent_rate", apparent});
    score.success = std::max(score.rate, apparent);
    return score;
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
