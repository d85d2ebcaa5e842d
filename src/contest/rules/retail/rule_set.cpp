#include "ashtrace/contest/rule_set.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/linkage/lookalikes.hpp"
#include "ashtrace/contest/linkage/owners.hpp"
#include "ashtrace/contest/rules/retail/attacks.hpp"
#include "ashtrace/contest/rules/retail/clues.hpp"
#include "ashtrace/contest/rules/retail/defences.hpp"
#include "ashtrace/contest/rules/retail/estimates.hpp"
#include "ashtrace/contest/rules/retail/utility.hpp"
#include "ashtrace/simulate/retail.hpp"

namespace ashtrace::contest::retail {
namespace {

Description describe() {
  return {
      .name = "retail",
      .title = "A shop's sales, with one pseudonym for each customer (after PWS Cup 2016)",
      .original = {"original.csv",
                   "`customer,time,item,price,quantity`, with a row for each line of a receipt."},
      .knowledge = {"knowledge.csv",
                    "A share of each customer's rows. One of their items at least is missing, "
                    "unless they bought only one."},
      .submission =
          {"submission.csv",
           "The original's columns, with rows changed, left out or added, up to ten times "
           "as many. `customer` stays one of the original's: the judge gives the "
           "pseudonyms. Half of the customers at least keep a row. An item occurs in the "
           "original, a time lies between its first day and its last, and prices and "
           "quantities are above 0."},
      .release = {"release.csv", "The submission, with pseudonyms from 1 in place of customers."},
      .secret = owners_format(),
      .identity_guess =
          {"identity.csv",
           "`customer`, with a line for each pseudonym, in order. Repeats are allowed."},
      .attribute_guess = {"attribute.csv",
                          "`customer,item`, with a line for each item that you think the customer "
                          "bought. Items in their knowledge are skipped."},
      .scoring = scoring_help(
          "`item_buyers`, `item_revenue`, `weekly_revenue`, `item_pairs` and `segments`",
          "An estimate's accuracy is the mean Jaccard similarity of the items guessed for a "
          "customer to those withheld. It succeeds by its gain over `blind`, which ignores the "
          "release."),
      .defences = sample_defences(),
      .attacks = sample_attacks(),
      .people = 400,
      .knowledge_share = 0.5,
      .utility_floor = 0.4,
      .utility_weight = 0.4};
}

Sets without(const Sets& sets, const Sets& known) {
  Sets rest;
  for (std::size_t customer = 0; customer < sets.size(); ++customer) {
    std::ranges::set_difference(sets[customer], known[customer], std::back_inserter(rest.items));
    rest.close_group();
  }
  return rest;
}

/// Over the customers of whom something is withheld.
double accuracy(const Sets& estimates, const Sets& withheld) {
  double sum = 0;
  double count = 0;
  for (std::size_t customer = 0; customer < withheld.size(); ++customer) {
    sum += jaccard(estimates[customer], withheld[customer]);
    count += withheld[customer].empty() ? 0 : 1;
  }
  return count > 0 ? sum / count : 0;
}

class SalesJudge final : public Judge {
 public:
  explicit SalesJudge(Dataset dataset)
      : dataset_(std::move(dataset)), original_(Sales::read(dataset_.original)) {
    if (people() > kMostLinked) {
      refuse(dataset_.original, 0, "customer-count",
             formatted("an original may have {} customers at most", with_commas(kMostLinked)));
    }
  }

  std::size_t people() const override { return original_.customers.size(); }

  void check(const File& submission) const override {
    Sales::read_submission(submission, original_);
  }

  Utility utility(const File& submission) const override {
    return measure_utility(original_, Sales::read_submission(submission, original_));
  }

  Publication publish(const File& submission, RandomSource& random) const override {
    const Histories submitted = Sales::read_submission(submission, original_);
    std::vector<PersonId> declared = shuffled_people(people(), random);
    std::erase_if(declared, [&](PersonId customer) { return submitted[customer].empty(); });
    File release{"release.csv", ""};
    Histories released;
    for (const PersonId customer : declared) {
      released.add_group(submitted[customer]);
      add_history(release, "pseudonym", std::to_string(released.size()), submitted[customer],
                  original_.items);
    }
    if (release.bytes.size() > kMaxFileBytes) {
      refuse(submission, 0, "size",
             formatted("its release would exceed {} MB", kMaxFileBytes >> 20));
    }
    Clues clues = gather_clues(released, original_.histories);
    const auto apparent = link_entries(released.size(), people(), clues).draw(random);
    return {std::move(release), write_owners(declared, apparent, original_.customers)};
  }

  Score score(Goal goal, const File& guess, const File& secret) const override {
    if (goal == Goal::kIdentity) {
      return score_links("customer", guess, secret, original_.customers);
    }
    const Sets estimates = read_item_guess(guess, original_.customers, original_.items);
    const Sets known = read_known_items();
    const Sets withheld = without(item_sets(original_.histories), known);
    return attribute_score(accuracy(without(estimates, known), withheld),
                           accuracy(estimate_blindly(known, original_.items.size()), withheld));
  }

  File defend(std::string_view name, std::span<const double> parameters,
              std::uint64_t seed) const override {
    const auto draft = retail::defend(original_.histories, name, parameters, seed);
    File submission{"submission.csv", ""};
    for (std::size_t customer = 0; customer < draft.size(); ++customer) {
      add_history(submission, "customer", original_.customers[customer], draft[customer],
                  original_.items);
    }
    return submission;
  }

 private:
  Sets read_known_items() const {
    const Sales known = Sales::read(dataset_.knowledge);
    Codes items = original_.items;
    const Histories histories = recode(known, items);
    bool fits = known.customers.size() == people() && items.size() == original_.items.size();
    for (std::size_t customer = 0; fits && customer < people(); ++customer) {
      fits = known.customers[customer] == original_.customers[customer];
    }
    if (!fits) {
      refuse(dataset_.knowledge, 0, "knowledge", "the knowledge must be that of this original");
    }
    return item_sets(histories);
  }

  Dataset dataset_;
  Sales original_;
};

/// About `share` of the lines: one at least, and none of one item if there are others.
std::vector<Line> draw_known(std::span<const Line> history, double share, RandomSource& random) {
  std::vector<Line> known(history.begin(), history.end());
  const std::uint32_t withheld = history[random.below(history.size())].item;
  if (std::ranges::count(history, withheld, &Line::item) < std::ssize(history)) {
    std::erase_if(known, [&](const Line& line) { return line.item == withheld; });
  }
  random.shuffle(std::span(known));
  const double count = share * static_cast<double>(history.size()) + random.uniform();
  known.resize(std::clamp<std::size_t>(static_cast<std::size_t>(count), 1, known.size()));
  std::ranges::sort(known);
  return known;
}

class Rules final : public RuleSet {
 public:
  const Description& description() const override { return description_; }

  File simulate(std::size_t people, std::uint64_t seed) const override {
    const Retail shop = simulate_retail({.customers = people, .seed = seed});
    Codes items;
    for (const std::string& item : shop.items) {
      items.add(item);
    }
    File source{"retail.csv", ""};
    for (const Purchase& purchase : shop.purchases) {
      const Line line{purchase.time, purchase.item, purchase.price_cents / 100.0,
                      static_cast<double>(purchase.quantity)};
      add_history(source, "customer", shop.customers[purchase.customer].id, {&line, 1}, items);
    }
    return source;
  }

  std::vector<Dataset> prepare(std::span<const File> source, std::size_t parts, double share,
                               RandomSource& random) const override {
    const File joined = join(source);
    const Sales sales = Sales::read(joined);
    std::vector<Dataset> datasets;
    for (const auto& part : deal_owners(sales.customers.size(), parts, share, random)) {
      Dataset& dataset = datasets.emplace_back(File{"original.csv", ""}, File{"knowledge.csv", ""});
      // Customers get new numbers, so that the shop's own reach no player.
      for (std::size_t number = 0; const PersonId customer : part) {
        const std::string name = std::to_string(++number);
        add_history(dataset.original, "customer", name, sales.histories[customer], sales.items);
        add_history(dataset.knowledge, "customer", name,
                    draw_known(sales.histories[customer], share, random), sales.items);
      }
    }
    return datasets;
  }

  std::unique_ptr<const Judge> load(Dataset dataset) const override {
    return std::make_unique<SalesJudge>(std::move(dataset));
  }

  Guesses attack(std::string_view name, const File& release, const File& knowledge,
                 std::uint64_t seed) const override {
    return run_attacks(std::array{std::string(name)}, release, knowledge, seed)[0];
  }

  std::vector<Guesses> attack_each(std::span<const std::string> names, const File& release,
                                   const File& knowledge, std::uint64_t seed) const override {
    return run_attacks(names, release, knowledge, seed);
  }

 private:
  Description description_ = describe();
};

}  // namespace

const RuleSet& rule_set() {
  static const Rules kRules;
  return kRules;
}

}  // namespace ashtrace::contest::retail
