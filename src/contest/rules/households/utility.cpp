#include "ashtrace/contest/rules/households/utility.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/contest/linkage/losses.hpp"

namespace ashtrace::contest::households {
namespace {

using Column = std::vector<double>;

double mean_of(const Column& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// Over all ordered pairs.
double mean_gap(std::vector<float> values) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  double sum = 0;
  for (double below = 0; const float value : values) {
    sum += value * (2 * below++ + 1 - count);
  }
  return 2 * sum / (count * count);
}

Column count_values(std::span<const std::uint32_t> codes, std::size_t values) {
  Column counts(values);
  for (const std::uint32_t code : codes) {
    ++counts[code];
  }
  return counts;
}

std::vector<std::size_t> tabulated_traits(const Survey& survey) {
  std::vector<std::size_t> traits;
  for (std::size_t trait = 0; trait < survey.table().traits.size(); ++trait) {
    if (survey.value_count(trait) <= kMostTabulated + 1) {
      traits.push_back(trait);
    }
  }
  return traits;
}

double records_loss(const Survey& survey, const Submission& submission) {
  const RowDistance distance(survey, submission.table);
  const std::size_t households = survey.table().rows();
  Column losses(households, 1);
  for (std::size_t row = 0; row < submission.declared.size(); ++row) {
    losses[submission.declared[row]] = distance(row, submission.declared[row]);
  }
  return std::min(1.0, mean_of(losses));
}

/// A column about its mean, in standard deviations.
struct Standardised {
  explicit Standardised(const Column& values) : mean(mean_of(values)), scores(values) {
    for (const double value : values) {
      deviation += (value - mean) * (value - mean);
    }
    deviation = std::sqrt(deviation / static_cast<double>(values.size()));
    for (double& score : scores) {
      score = deviation > 1e-12 * std::abs(mean) ? (score - mean) / deviation : 0;
    }
  }

  double correlation(const Standardised& other) const {
    return std::inner_product(scores.begin(), scores.end(), other.scores.begin(), 0.0) /
           static_cast<double>(scores.size());
  }

  double mean;
  double deviation = 0;
  Column scores;
};

using Amounts = std::vector<Standardised>;

/// Sums in another order differ in their last digits.
double gap(double value, double truth) {
  const double apart = std::abs(value - truth);
  return apart <= 1e-10 * std::abs(truth) ? 0 : apart;
}

double moments_loss(const Amounts& before, const Amounts& after) {
  Column losses;
  for (std::size_t amount = 0; amount < before.size(); ++amount) {
    const double deviation = before[amount].deviation;
    losses.push_back(relative_loss(
        gap(after[amount].mean, before[amount].mean) + gap(after[amount].deviation, deviation),
        deviation));
  }
  return mean_of(losses);
}

double correlations_loss(const Amounts& before, const Amounts& after) {
  double error = 0;
  double size = 0;
  for (std::size_t one = 0; one < before.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other) {
      const double truth = before[one].correlation(before[other]);
      error += gap(after[one].correlation(after[other]), truth);
      size += std::abs(truth);
    }
  }
  return relative_loss(error, size);
}

/// For each value of a quasi-identifier; the overall mean where no row has it.
Column means_by_value(std::span<const std::uint32_t> codes, std::size_t values,
                      const Column& amounts) {
  const Column counts = count_values(codes, values);
  Column means(values);
  for (std::size_t row = 0; row < codes.size(); ++row) {
    means[codes[row]] += amounts[row];
  }
  const double overall = mean_of(amounts);
  for (std::size_t value = 0; value < values; ++value) {
    means[value] = counts[value] > 0 ? means[value] / counts[value] : overall;
  }
  return means;
}

double cross_means_loss(const Survey& survey, const Table& table) {
  const Table& original = survey.table();
  Column losses;
  for (std::size_t amount = 0; amount < original.amounts.size(); ++amount) {
    const double overall = mean_of(original.amounts[amount]);
    double error = 0;
    double size = 0;
    for (const std::size_t trait : tabulated_traits(survey)) {
      const std::size_t values = survey.value_count(trait);
      const Column counts = count_values(original.traits[trait], values);
      const Column before =
          means_by_value(original.traits[trait], values, original.amounts[amount]);
      const Column after = means_by_value(table.traits[trait], values, table.amounts[amount]);
      for (std::size_t value = 0; value < values; ++value) {
        error += counts[value] * gap(after[value], before[value]);
        size += counts[value] * gap(overall, before[value]);
      }
    }
    losses.push_back(relative_loss(error, size));
  }
  return mean_of(losses);
}

double cross_counts_loss(const Survey& survey, const Table& table) {
  const std::vector<std::size_t> traits = tabulated_traits(survey);
  Column losses;
  for (const std::size_t one : traits) {
    for (const std::size_t other : traits) {
      if (other > one) {
        break;
      }
      // Each table's rows weigh as much as the other has rows, so that the sums stay whole.
      Column cells(survey.value_count(one) * survey.value_count(other));
      const auto add = [&](const Table& from, double weight) {
        for (std::size_t row = 0; row < from.rows(); ++row) {
          cells[from.traits[one][row] * survey.value_count(other) + from.traits[other][row]] +=
              weight;
        }
      };
      const auto before = static_cast<double>(survey.table().rows());
      const auto after = static_cast<double>(table.rows());
      add(survey.table(), after);
      add(table, -before);
      double moved = 0;
      for (const double cell : cells) {
        moved += std::max(cell, 0.0);
      }
      losses.push_back(moved / (before * after));
    }
  }
  return losses.empty() ? 0 : mean_of(losses);
}

}  // namespace

RowDistance::RowDistance(const Survey& survey, const Table& table)
    : original_(survey.table()), table_(table) {
  const auto households = static_cast<double>(original_.rows());
  for (std::size_t trait = 0; trait < original_.traits.size(); ++trait) {
    double pairs = 0;
    for (const double count : count_values(original_.traits[trait], survey.value_count(trait))) {
      pairs += count * count;
    }
    differ_.push_back(1 - pairs / (households * households));
  }
  double by_amounts = 0;
  for (std::size_t amount = 0; amount < original_.amounts.size(); ++amount) {
    const RankScale scale(original_.amounts[amount]);
    by_amounts += mean_gap(original_ranks_.emplace_back(scale.ranks(original_.amounts[amount])));
    ranks_.push_back(scale.ranks(table.amounts[amount]));
  }
  const double by_traits = std::accumulate(differ_.begin(), differ_.end(), 0.0);
  const double halves = by_traits > 0 && by_amounts > 0 ? 2 : 1;
  trait_weight_ = by_traits > 0 ? 1 / (halves * by_traits) : 0;
  amount_weight_ = by_amounts > 0 ? 1 / (halves * by_amounts) : 0;
}

double RowDistance::operator()(std::size_t row, PersonId household) const {
  double traits = 0;
  for (std::size_t trait = 0; trait < differ_.size(); ++trait) {
    const std::uint32_t code = table_.traits[trait][row];
    traits += (code == original_.traits[trait][household] ? 0 : 1) *
              (code == kHidden ? differ_[trait] : 1);
  }
  double amounts = 0;
  for (std::size_t amount = 0; amount < ranks_.size(); ++amount) {
    amounts += std::abs(ranks_[amount][row] - original_ranks_[amount][household]);
  }
  return trait_weight_ * traits + amount_weight_ * amounts;
}

Utility measure_utility(const Survey& survey, const Submission& submission) {
  const Table& original = survey.table();
  const Table& table = submission.table;
  const Amounts before(original.amounts.begin(), original.amounts.end());
  const Amounts after(table.amounts.begin(), table.amounts.end());
  return utility_from_losses(
      records_loss(survey, submission),
      {{"moments", moments_loss(before, after)},
       {"correlations", correlations_loss(before, after)},
       {"cross_means", cross_means_loss(survey, table)},
       {"cross_counts", cross_counts_loss(survey, table)},
       {"deleted", 1 - static_cast<double>(table.rows()) / static_cast<double>(original.rows())}});
}

}  // namespace ashtrace::contest::households
