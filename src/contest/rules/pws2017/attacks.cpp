#include "ashtrace/contest/rules/pws2017/attacks.hpp"

#include <algorithm>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/contest/rules/pws2017/best.hpp"
#include "ashtrace/contest/rules/pws2017/items.hpp"

namespace ashtrace::contest::pws2017 {
namespace {

struct Sample {
  const char* name;
  const char* help;
  std::vector<Column> key;
};

const std::vector<Sample>& samples() {
  static const std::vector<Sample> kSamples{
      {"S1", "Matches rows by date and quantity.", {kDate, kQuantity}},
      {"S2", "Matches rows by department and price.", {kItem, kPrice}},
      {"S3", "Matches rows by department and quantity.", {kItem, kQuantity}},
      {"S4", "Matches rows by date and department.", {kDate, kItem}},
      {"S5", "Matches rows by department, price and quantity.", {kItem, kPrice, kQuantity}},
      {"S6", "Matches rows by department, date and quantity.", {kItem, kDate, kQuantity}}};
  return kSamples;
}

/// The cells that the samples compare, as numbers that are equal where the texts are.
class CodedCells {
 public:
  CodedCells(const Purchases& release, const Purchases& knowledge) {
    for (const Column column : {kDate, kItem, kPrice, kQuantity}) {
      Codes codes;
      for (const Purchases* purchases : {&release, &knowledge}) {
        for (const Row& row : purchases->rows) {
          const std::string_view cell = purchases->sheet(row.index, column);
          codes_[column].push_back(codes.add(column == kItem ? department_of(cell) : cell));
        }
      }
    }
  }

  /// A code for each of the release's rows and then the knowledge's, equal where the keys are.
  std::vector<std::uint32_t> keys(std::span<const Column> key) const {
    const std::size_t rows = codes_[key[0]].size();
    std::vector<std::uint32_t> cells(rows * key.size());
    std::vector<std::uint32_t> keys(rows);
    Codes codes;
    for (std::size_t row = 0; row < rows; ++row) {
      const auto own = std::span(cells).subspan(row * key.size(), key.size());
      std::ranges::transform(key, own.begin(), [&](Column column) { return codes_[column][row]; });
      keys[row] = codes.add({reinterpret_cast<const char*>(own.data()), own.size_bytes()});
    }
    return keys;
  }

 private:
  std::array<std::vector<std::uint32_t>, kColumns> codes_;
};

/// As in the committee's programs, a later row overrules an earlier one.
std::vector<Months> match_rows(const Purchases& release, const Purchases& knowledge,
                               std::span<const std::uint32_t> keys) {
  std::vector<std::uint32_t> pseudonym_of_key(keys.size(), kNone);
  const std::uint32_t* key = keys.data();
  for (const Row& row : release.rows) {
    pseudonym_of_key[*key++] = row.user;
  }
  std::vector<Months> guess = no_pseudonyms(knowledge.users.size());
  for (const Row& row : knowledge.rows) {
    if (const std::uint32_t pseudonym = pseudonym_of_key[*key++]; pseudonym != kNone) {
      guess[row.user][row.slot()] = pseudonym;
    }
  }
  return guess;
}

}  // namespace

std::vector<Method> all_attacks() {
  std::vector<Method> methods;
  for (const Sample& sample : samples()) {
    methods.push_back({sample.name, sample.help});
  }
  methods.push_back({"catalogue",
                     "Estimates the top item from the known rows, by looking up their "
                     "department and price in the release."});
  methods.push_back({"best",
                     "Weighs all that rows have in common by how far the release can be trusted, "
                     "and matches each month's pseudonyms to customers one to one."});
  return methods;
}

std::vector<Guesses> run_attacks(std::span<const std::string> names, const Purchases& release,
                                 const Purchases& knowledge) {
  const CodedCells cells(release, knowledge);
  std::vector<Guesses> guesses(names.size());
  parallel_tasks(names.size(), [&](std::size_t i) {
    if (names[i] == "catalogue") {
      guesses[i].attribute = {"items.csv", look_up_items(release, knowledge)};
      return;
    }
    const auto sample = std::ranges::find(samples(), names[i], &Sample::name);
    const bool is_best = sample == samples().end();
    const std::vector<Months> months =
        is_best ? link_months(release, knowledge)
                : match_rows(release, knowledge, cells.keys(sample->key));
    guesses[i].identity = {"Fh.csv", write_months(knowledge, release.users, months)};
    if (is_best) {
      guesses[i].attribute = {"items.csv", estimate_items(release, knowledge, months)};
    }
  });
  return guesses;
}

}  // namespace ashtrace::contest::pws2017
