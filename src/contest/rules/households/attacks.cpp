#include "ashtrace/contest/rules/households/attacks.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/contest/linkage/owners.hpp"
#include "ashtrace/contest/linkage/ranks.hpp"
#include "ashtrace/contest/rules/households/estimates.hpp"
#include "ashtrace/contest/rules/households/restoring.hpp"
#include "ashtrace/contest/rules/households/trait_clue.hpp"

namespace ashtrace::contest::households {
namespace {

using Ranks = std::vector<std::vector<float>>;

/// By column: each amount's rank among the known ones.
Ranks ranks_of(const Table& table, const Table& known) {
  Ranks ranks;
  for (std::size_t amount = 0; amount < table.amounts.size(); ++amount) {
    ranks.push_back(RankScale(known.amounts[amount]).ranks(table.amounts[amount]));
  }
  return ranks;
}

std::vector<double> rank_sums(const Ranks& ranks) {
  std::vector<double> sums(ranks[0].size());
  for (const std::vector<float>& column : ranks) {
    for (std::size_t row = 0; row < sums.size(); ++row) {
      sums[row] += std::isnan(column[row]) ? 0.5 : column[row];
    }
  }
  return sums;
}

/// A row's distance from every household, worked out column by column so that it is vectorised.
class Distances {
 public:
  Distances(const Table& release, const Table& known)
      : release_(release),
        known_(known),
        released_ranks_(ranks_of(release, known)),
        known_ranks_(ranks_of(known, known)),
        counts_(known.rows(), 1) {
    for (std::vector<float>& column : known_ranks_) {
      std::vector<float>& weights = weights_.emplace_back(column.size());
      for (std::size_t household = 0; household < column.size(); ++household) {
        (std::isnan(column[household]) ? column : weights)[household] = 1;
        counts_[household] += weights[household];
      }
    }
  }

  /// The mean gap in rank, where an unknown amount counts for a little.
  void set_by_amounts(std::size_t row, std::span<float> apart) const {
    std::ranges::fill(apart, 0.3F);
    for (std::size_t amount = 0; amount < known_ranks_.size(); ++amount) {
      const float own = released_ranks_[amount][row];
      const std::span ranks = known_ranks_[amount];
      const std::span weights = weights_[amount];
      for (std::size_t household = 0; household < apart.size(); ++household) {
        apart[household] += weights[household] * std::abs(own - ranks[household]);
      }
    }
    std::ranges::transform(apart, counts_, apart.begin(), std::divides());
  }

  void add_by_traits(std::size_t row, std::span<float> apart) const {
    std::vector<int> differences(apart.size());
    for (std::size_t trait = 0; trait < known_.traits.size(); ++trait) {
      if (const std::uint32_t own = release_.traits[trait][row]; own != kHidden) {
        const std::span codes = known_.traits[trait];
        for (std::size_t household = 0; household < apart.size(); ++household) {
          differences[household] += static_cast<int>(codes[household] != own);
        }
      }
    }
    std::ranges::transform(apart, differences, apart.begin(),
                           [](float sum, int count) { return sum + static_cast<float>(count); });
  }

 private:
  const Table& release_;
  const Table& known_;
  Ranks released_ranks_;
  Ranks known_ranks_;
  /// Beside those: 1 where the amount is known, and otherwise 0.
  std::vector<std::vector<float>> weights_;
  std::vector<float> counts_;
};

/// At random among those that tie.
PersonId nearest(std::span<const float> apart, SeededRandom random) {
  PersonId best = 0;
  float least = apart[0];
  std::uint64_t ties = 0;
  for (PersonId household = 0; household < apart.size(); ++household) {
    if (apart[household] <= least) {
      ties = apart[household] < least ? 1 : ties + 1;
      least = apart[household];
      best = random.below(ties) == 0 ? household : best;
    }
  }
  return best;
}

std::vector<PersonId> link_simply(std::string_view name, const Table& release, const Table& known,
                                  std::uint64_t seed) {
  if (name == "sort") {
    return pair_by_rank(rank_sums(ranks_of(release, known)), rank_sums(ranks_of(known, known)));
  }
  const Distances distances(release, known);
  std::vector<PersonId> links(release.rows());
  parallel_ranges(links.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      std::vector<float> apart(known.rows());
      if (name != "traits") {
        distances.set_by_amounts(row, apart);
      }
      if (name != "amounts") {
        distances.add_by_traits(row, apart);
      }
      links[row] = nearest(apart, SeededRandom(mix(seed, row)));
    }
  });
  return links;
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

Linkage link_rows(Table& release, const Table& known, Clues& clues) {
  const auto link = [&] {
    clues = gather_clues(release, known);
    return link_entries(release.rows(), known.rows(), clues);
  };
  Linkage linkage = link();
  if (restore_columns(release, known, linkage)) {
    linkage = link();
  }
  return linkage;
}

Guesses attack(std::string_view name, const File& release, const File& knowledge,
               std::uint64_t seed) {
  Knowledge known(knowledge);
  Table released = known.read_release(release);
  const std::size_t households = known.table.rows();
  std::vector<PersonId> links;
  std::vector<double> estimates;
  if (name == "best") {
    Clues clues;
    const Linkage linkage = link_rows(released, known.table, clues);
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
