#include "ashtrace/contest/rules/households/attacks.hpp"

#include <cmath>

#include "ashtrace/base/random.hpp"
#include "ashtrace/contest/linkage/owners.hpp"
#include "ashtrace/contest/linkage/ranks.hpp"
#include "ashtrace/contest/rules/households/estimates.hpp"
#include "ashtrace/contest/rules/households/trait_clue.hpp"

namespace ashtrace::contest::households {
namespace {

/// A table by row, with its amounts as ranks among the known ones.
class Rows {
 public:
  Rows(const Table& table, const Table& known) : traits_(transposed(table.traits, table.rows())) {
    std::vector<std::vector<float>> columns;
    columns.reserve(table.amounts.size());
    for (std::size_t amount = 0; amount < table.amounts.size(); ++amount) {
      columns.push_back(RankScale(known.amounts[amount]).ranks(table.amounts[amount]));
    }
    ranks_ = transposed(columns, table.rows());
  }

  int traits_apart(std::size_t row, const Rows& known, PersonId household) const {
    const std::span own = traits_[row];
    const std::span other = known.traits_[household];
    int count = 0;
    for (std::size_t trait = 0; trait < own.size(); ++trait) {
      count +=
          static_cast<int>(own[trait] != other[trait]) & static_cast<int>(own[trait] != kHidden);
    }
    return count;
  }

  /// The mean gap in rank, where an unknown amount counts for a little.
  double amounts_apart(std::size_t row, const Rows& known, PersonId household) const {
    const std::span own = ranks_[row];
    const std::span other = known.ranks_[household];
    float sum = 0;
    float count = 0;
    for (std::size_t amount = 0; amount < own.size(); ++amount) {
      const float gap = std::abs(own[amount] - other[amount]);
      sum += std::isnan(gap) ? 0 : gap;
      count += std::isnan(gap) ? 0.0F : 1.0F;
    }
    return (sum + 0.3) / (count + 1);
  }

  std::vector<double> mean_ranks() const {
    std::vector<double> means;
    for (std::size_t row = 0; row < ranks_.size(); ++row) {
      double sum = 0;
      for (const float rank : ranks_[row]) {
        sum += std::isnan(rank) ? 0.5 : rank;
      }
      means.push_back(sum / static_cast<double>(ranks_[row].size()));
    }
    return means;
  }

 private:
  template <typename T>
  static Groups<T> transposed(const std::vector<std::vector<T>>& columns, std::size_t rows) {
    Groups<T> result;
    for (std::size_t row = 0; row < rows; ++row) {
      for (const auto& column : columns) {
        result.items.push_back(column[row]);
      }
      result.close_group();
    }
    return result;
  }

  Groups<std::uint32_t> traits_;
  Groups<float> ranks_;
};

std::vector<PersonId> link_simply(std::string_view name, const Table& release, const Table& table,
                                  std::uint64_t seed) {
  const Rows rows(release, table);
  const Rows known(table, table);
  if (name == "sort") {
    return pair_by_rank(rows.mean_ranks(), known.mean_ranks());
  }
  const bool by_traits = name != "amounts";
  const bool by_amounts = name != "traits";
  return nearest_people(release.rows(), table.rows(), [&](std::size_t row, PersonId household) {
    return (by_traits ? rows.traits_apart(row, known, household) : 0) +
           (by_amounts ? rows.amounts_apart(row, known, household)
                       : static_cast<double>(mix(seed + (row << 32) + household)) * 0x1p-65);
  });
}

std::vector<double> copy_linked(const Knowledge& knowledge, const Table& release,
                                std::span<const PersonId> links) {
  std::vector<double> estimates = estimate_blindly(knowledge);
  const std::vector<std::uint32_t> row_of = entry_of_each(links, estimates.size());
  for (std::size_t household = 0; household < estimates.size(); ++household) {
    if (row_of[household] != kNobody) {
      estimates[household] = release.amounts[knowledge.asked[household]][row_of[household]];
    }
  }
  return estimates;
}

}  // namespace

std::vector<Method> sample_attacks() {
  return {
      {"blind", "Ignores the release: households at random, and amounts by regression."},
      {"traits", "Picks at random among the households that share most quasi-identifiers."},
      {"nearest", "Among those, picks the nearest by the known amounts."},
      {"amounts", "Picks the nearest by the known amounts alone."},
      {"sort", "Ranks rows and households by their spending, and pairs equal ranks."},
      {"best", "Learns what the defence did to each column, and weighs all rows' claims together."},
  };
}

Clues gather_clues(const Table& release, const Table& known) {
  Clues clues{.first_family = known.amounts.size()};
  for (std::size_t amount = 0; amount < known.amounts.size(); ++amount) {
    const RankScale scale(known.amounts[amount]);
    clues.all.push_back(std::make_unique<RankClue>(scale.ranks(release.amounts[amount]),
                                                   scale.ranks(known.amounts[amount])));
  }
  for (std::size_t trait = 0; trait < known.traits.size(); ++trait) {
    clues.all.push_back(std::make_unique<TraitClue>(release.traits[trait], known.traits[trait]));
  }
  return clues;
}

Guesses attack(std::string_view name, const File& release, const File& knowledge,
               std::uint64_t seed) {
  Knowledge known(knowledge);
  const Table released = known.read_release(release);
  const std::size_t households = known.table.rows();
  std::vector<PersonId> links;
  std::vector<double> estimates;
  if (name == "best") {
    Clues clues = gather_clues(released, known.table);
    const Linkage linkage = link_entries(released.rows(), households, clues);
    links = linkage.likeliest();
    estimates = estimate_from_links(known, released, linkage, clues);
  } else if (name == "blind") {
    links = pair_at_random(released.rows(), households, seed);
    estimates = estimate_blindly(known);
  } else {
    links = link_simply(name, released, known.table, seed);
    estimates = copy_linked(known, released, links);
  }
  return {write_links("household", links, Numbering(households).names()),
          write_estimates(estimates)};
}

}  // namespace ashtrace::contest::households
