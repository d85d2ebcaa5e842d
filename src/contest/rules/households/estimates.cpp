#include "ashtrace/contest/rules/households/estimates.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/contest/linkage/ranks.hpp"
#include "ashtrace/contest/rules/households/restoring.hpp"

namespace ashtrace::contest::households {
namespace {

using Ranks = std::vector<float>;

/// An additive model of one amount's rank, fitted by backfitting with ridge penalties.
class Regression {
 public:
  Regression(const Table& table, const std::vector<Ranks>& ranks, std::size_t amount)
      : target_(ranks[amount]), fitted_(table.rows(), 0.5F) {
    for (PersonId household = 0; household < table.rows(); ++household) {
      if (!std::isnan(target_[household])) {
        known_.push_back(household);
      }
    }
    std::vector<std::vector<double>> effects;
    effects.reserve(table.traits.size());
    for (const auto& codes : table.traits) {
      effects.emplace_back(std::ranges::max(codes) + 1);
    }
    std::vector<double> slopes(ranks.size());
    for (int sweep = 0; sweep < kSweeps; ++sweep) {
      for (std::size_t trait = 0; trait < effects.size(); ++trait) {
        if (effects[trait].size() <= kMostTabulated + 1) {
          fit_effects(table.traits[trait], effects[trait]);
        }
      }
      for (std::size_t other = 0; other < ranks.size(); ++other) {
        if (other != amount) {
          fit_slope(ranks[other], slopes[other]);
        }
      }
    }
  }

  Ranks fitted() && { return std::move(fitted_); }

 private:
  static constexpr int kSweeps = 10;
  /// In households.
  static constexpr double kRidge = 30;

  void fit_effects(std::span<const std::uint32_t> codes, std::vector<double>& effects) {
    std::vector<double> steps(effects.size());
    std::vector<double> counts(effects.size(), kRidge);
    for (const PersonId household : known_) {
      steps[codes[household]] += target_[household] - fitted_[household];
      ++counts[codes[household]];
    }
    for (std::size_t value = 0; value < effects.size(); ++value) {
      steps[value] = (steps[value] - kRidge * effects[value]) / counts[value];
      effects[value] += steps[value];
    }
    for (std::size_t household = 0; household < codes.size(); ++household) {
      fitted_[household] += static_cast<float>(steps[codes[household]]);
    }
  }

  void fit_slope(const Ranks& other, double& slope) {
    const auto centred = [&](std::size_t household) {
      return std::isnan(other[household]) ? 0 : other[household] - 0.5;
    };
    constexpr double kPenalty = kRidge / 12;
    double product = -kPenalty * slope;
    double square = kPenalty;
    for (const PersonId household : known_) {
      product += centred(household) * (target_[household] - fitted_[household]);
      square += centred(household) * centred(household);
    }
    slope += product / square;
    for (std::size_t household = 0; household < other.size(); ++household) {
      fitted_[household] += static_cast<float>(product / square * centred(household));
    }
  }

  const Ranks& target_;
  Ranks fitted_;
  std::vector<PersonId> known_;
};

/// The known amounts as ranks, and every amount as the regression has it.
struct BlindModel {
  /// The scales reach as far as the release's amounts, so that those can be given back.
  BlindModel(const Table& table, const Table& release) : fitted(table.amounts.size()) {
    for (std::size_t amount = 0; amount < table.amounts.size(); ++amount) {
      std::vector<double> sample = table.amounts[amount];
      if (release.rows() > 0) {
        const auto [least, most] = std::ranges::minmax(release.amounts[amount]);
        sample.insert(sample.end(), {least, most});
      }
      ranks.push_back(scales.emplace_back(std::move(sample)).ranks(table.amounts[amount]));
    }
    parallel_tasks(ranks.size(), [&](std::size_t amount) {
      fitted[amount] = Regression(table, ranks, amount).fitted();
    });
  }

  std::vector<double> estimates(std::span<const std::uint32_t> asked) const {
    std::vector<double> values(asked.size());
    for (std::size_t household = 0; household < asked.size(); ++household) {
      values[household] = scales[asked[household]].value(fitted[asked[household]][household]);
    }
    return values;
  }

  std::vector<RankScale> scales;
  std::vector<Ranks> ranks;
  std::vector<Ranks> fitted;
};

struct Claim {
  std::uint32_t row;
  float chance;
};

/// How far one amount lies from the blind estimate, by the rows that a household may be.
struct Pull {
  double median = 0;
  double mean = 0;
  /// How sure the likeliest row is, from 0 to `kTiers` - 1.
  std::size_t tier = 0;
};

constexpr std::size_t kTiers = 3;

/// The amount's own evidence is taken out again, so that a known amount is as hard to estimate as
/// an unknown one.
Pull find_pull(PersonId household, std::span<const Claim> claims, const Clue& clue,
               const Ranks& released, double blind) {
  double absent = 1;
  std::vector<std::pair<double, double>> weighted;
  for (const auto& [row, chance] : claims) {
    absent -= chance;
    weighted.emplace_back(released[row] - blind,
                          chance * std::exp(-double{clue.evidence(row, household)}));
  }
  weighted.emplace_back(0, std::max(absent, 1e-9));
  std::ranges::sort(weighted);
  double total = 0;
  double heaviest = 0;
  Pull pull;
  for (const auto& [gap, weight] : weighted) {
    total += weight;
    heaviest = std::max(heaviest, weight);
    pull.mean += gap * weight;
  }
  pull.mean /= total;
  pull.tier = heaviest > 0.9 * total ? 2 : heaviest > 0.4 * total ? 1 : 0;
  for (double below = 0; const auto& [gap, weight] : weighted) {
    pull.median = gap;
    below += weight;
    if (below >= total / 2) {
      break;
    }
  }
  return pull;
}

/// How much of a pull to follow.
struct Trust {
  double median = 1;
  double mean = 0;

  double move(const Pull& pull) const { return median * pull.median + mean * pull.mean; }
};

/// `examples` pair a pull with the move that would have been right.
Trust fit_trust(const std::vector<std::pair<Pull, double>>& examples) {
  // A few imagined cases keep a thin tier from following its noise.
  constexpr double kHabit = 0.3;
  Trust best;
  double least = std::numeric_limits<double>::infinity();
  for (int tenths = 10; tenths >= 0; --tenths) {
    for (const double by_median : {1.0, 0.5, 0.0}) {
      const Trust trust{tenths / 10.0 * by_median, tenths / 10.0 * (1 - by_median)};
      double error = kHabit * (1 - trust.median) * (1 - trust.median);
      for (const auto& [pull, move] : examples) {
        error += std::abs(trust.move(pull) - move);
      }
      if (error < least) {
        least = error;
        best = trust;
      }
    }
  }
  return best;
}

void follow_pulls(const Groups<Claim>& claims, const Clue& clue, const Ranks& released,
                  const Ranks& known, Ranks& fitted) {
  std::vector<Pull> pulls;
  std::array<std::vector<std::pair<Pull, double>>, kTiers> examples;
  for (PersonId household = 0; household < known.size(); ++household) {
    const Pull& pull = pulls.emplace_back(
        find_pull(household, claims[household], clue, released, fitted[household]));
    if (!std::isnan(known[household])) {
      examples[pull.tier].emplace_back(pull, known[household] - fitted[household]);
    }
  }
  std::array<Trust, kTiers> trusts;
  std::ranges::transform(examples, trusts.begin(), fit_trust);
  for (std::size_t household = 0; household < known.size(); ++household) {
    fitted[household] += static_cast<float>(trusts[pulls[household].tier].move(pulls[household]));
  }
}

}  // namespace

std::vector<double> estimate_blindly(const Knowledge& knowledge) {
  return BlindModel(knowledge.table, knowledge.table.pick({})).estimates(knowledge.asked);
}

std::vector<double> estimate_from_links(const Knowledge& knowledge, const Table& release,
                                        const Linkage& linkage, const Clues& clues) {
  const Table rescaled = with_rows_rescaled(release, knowledge.table, linkage);
  BlindModel model(knowledge.table, rescaled);
  const auto claims = gather_groups<Claim>(knowledge.table.rows(), [&](const auto& add) {
    linkage.for_each(
        [&](std::uint32_t row, PersonId household, float chance) { add(household, {row, chance}); },
        1e-8F);
  });
  parallel_tasks(model.ranks.size(), [&](std::size_t amount) {
    follow_pulls(claims, *clues.all[amount], model.scales[amount].ranks(rescaled.amounts[amount]),
                 model.ranks[amount], model.fitted[amount]);
  });
  return model.estimates(knowledge.asked);
}

}  // namespace ashtrace::contest::households
