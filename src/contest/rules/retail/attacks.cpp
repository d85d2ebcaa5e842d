#include "ashtrace/contest/rules/retail/attacks.hpp"

#include <algorithm>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/linkage/owners.hpp"
#include "ashtrace/contest/rules/retail/clues.hpp"
#include "ashtrace/contest/rules/retail/estimates.hpp"
#include "ashtrace/contest/rules/retail/restoring.hpp"

namespace ashtrace::contest::retail {
namespace {

/// A release and the knowledge, with one numbering of items.
class Attacker {
 public:
  Attacker(const File& release, const File& knowledge)
      : known_(Sales::read(knowledge)), release_(read_release(release, known_.items)) {
    if (known_.customers.size() > kMostLinked || release_.size() > known_.customers.size()) {
      refuse(knowledge, 0, "customer-count",
             formatted("the knowledge must list a customer for each pseudonym, and {} at most",
                       with_commas(kMostLinked)));
    }
    known_items_ = item_sets(known_.histories);
    released_items_ = item_sets(release_);
  }

  Guesses attack(std::string_view name, std::uint64_t seed) const {
    const Histories& known = known_.histories;
    if (name == "best") {
      Clues clues = gather_clues(release_, known);
      const Linkage linkage = link_entries(release_.size(), known.size(), clues);
      const Histories restored = with_items_restored(release_, known, linkage);
      return write(linkage.likeliest(),
                   estimate_from_links(known, restored, known_.items.size(), linkage));
    }
    if (name == "blind") {
      return write(pair_at_random(release_.size(), known.size(), seed),
                   estimate_blindly(known_items_, known_.items.size()));
    }
    const std::vector<PersonId> links =
        name == "items"  ? most_alike(released_items_, known_items_)
        : name == "days" ? most_alike(day_sets(release_), day_sets(known))
                         : pair_by_rank(total_spends(release_), total_spends(known));
    Sets estimates;
    for (const std::uint32_t entry : entry_of_each(links, known.size())) {
      estimates.add_group(entry == kNobody ? std::span<const std::uint32_t>()
                                           : released_items_[entry]);
    }
    return write(links, estimates);
  }

 private:
  static Histories read_release(const File& release, Codes& items) {
    return recode(Sales::read(release), items);
  }

  static std::vector<PersonId> most_alike(const Sets& entries, const Sets& people) {
    const auto holders = holders_of(
        people, 1 + std::max(std::ranges::max(entries.items), std::ranges::max(people.items)));
    std::vector<PersonId> links(entries.size());
    std::vector<double> likeness;
    for (std::size_t entry = 0; entry < entries.size(); ++entry) {
      likeness.assign(people.size(), 0);
      for (const std::uint32_t code : entries[entry]) {
        for (const PersonId person : holders[code]) {
          ++likeness[person];
        }
      }
      for (PersonId person = 0; person < people.size(); ++person) {
        likeness[person] /=
            static_cast<double>(entries[entry].size() + people[person].size()) - likeness[person];
      }
      links[entry] = static_cast<PersonId>(std::ranges::max_element(likeness) - likeness.begin());
    }
    return links;
  }

  Guesses write(std::span<const PersonId> links, const Sets& estimates) const {
    return {write_links("customer", links, known_.customers),
            write_item_guess(estimates, known_.customers, known_.items)};
  }

  Sales known_;
  Histories release_;
  Sets known_items_;
  Sets released_items_;
};

}  // namespace

std::vector<Method> sample_attacks() {
  return {
      {"blind", "Ignores the release: customers at random, and items that their lookalikes buy."},
      {"items", "Picks the customer whose known items are most alike, by Jaccard similarity."},
      {"days", "The same for the days with a purchase."},
      {"spend", "Ranks pseudonyms and customers by their spending, and pairs equal ranks."},
      {"best",
       "Learns what the defence did to items, times and habits, weighs all pseudonyms' claims "
       "together, and follows known receipts to any pseudonym."},
  };
}

std::vector<Guesses> run_attacks(std::span<const std::string> names, const File& release,
                                 const File& knowledge, std::uint64_t seed) {
  const Attacker attacker(release, knowledge);
  std::vector<Guesses> guesses(names.size());
  parallel_tasks(names.size(),
                 [&](std::size_t index) { guesses[index] = attacker.attack(names[index], seed); });
  return guesses;
}

}  // namespace ashtrace::contest::retail
