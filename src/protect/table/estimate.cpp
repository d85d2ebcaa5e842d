#include "ashtrace/protect/table/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/protect/table/spikes.hpp"

namespace ashtrace {
namespace {

std::uint32_t to_count(double value) {
  return static_cast<std::uint32_t>(
      std::clamp(std::round(value), 0.0, 1.0 * std::numeric_limits<std::uint32_t>::max()));
}

class Estimator {
 public:
  Estimator(const MeasuredTable& measured, const Levels& levels, const Neighbours& neighbours)
      : measured_(measured), levels_(levels), table_(measured, levels) {
    spikes_.starts.assign(measured.rows + 1, 0);
    if (table_.depth() == levels.size()) {
      // Spikes bend the patterns, and the patterns decide what is a spike, so each is found twice.
      replace_spikes(find_patterns(table_, neighbours, PatternSearch::kCommon));
      replace_spikes(find_patterns(table_, neighbours, PatternSearch::kCommon));
    }
    patterns_ = find_patterns(table_, neighbours, PatternSearch::kAll);
    shapes_ = Matrix(0, levels.columns());
    for (std::size_t i = 0; i < patterns_.directions.rows; ++i) {
      shapes_.add_row(table_.to_counts(patterns_.directions[i]));
    }
    keep_only_the_rest();
    for (std::size_t level = 0; level < table_.depth(); ++level) {
      rests_.push_back(fit_rest(level));
    }
  }

  void estimate_row(std::size_t row, std::span<EstimatedCell> cells) const {
    std::vector<double> contrasts = patterns_.fitted(row);
    const Uncertainty uncertainty = add_rest(row, contrasts);
    std::vector<double> means = table_.to_counts(contrasts);
    std::vector<double> variances(means.size());
    for (const SpikeCell& cell : spikes_[row]) {
      means[cell.position] += cell.excess;
      variances[cell.position] = cell.variance;
    }
    for (std::size_t position = 0; position < means.size(); ++position) {
      const double mean = std::max(means[position], 0.0);
      double variance = 0;
      for (std::size_t i = 0; i < shapes_.rows; ++i) {
        variance += patterns_.variances[i][row] * shapes_[i][position] * shapes_[i][position];
      }
      variance =
          std::max(variance, least_variance(mean)) + variances[position] + uncertainty.at(mean);
      cells[levels_.column_at(position)] = summarise(means[position], variance);
    }
  }

 private:
  /// What the patterns leave in one level's contrasts.
  struct Rest {
    /// How many of the contrasts the patterns don't account for.
    double freedom = 0;
    /// The variance of the signal in each, for a row whose mean count is 1.
    double variance_per_count = 0;
  };

  /// The variance of a cell's error, apart from that of its scores, by the cell's count.
  struct Uncertainty {
    double fixed = 0;
    double per_count = 0;
    double per_square = 0;

    double at(double count) const { return fixed + count * (per_count + count * per_square); }
  };

  /// Under heavy noise all rows look alike, and the prior that is learned from them is too sure.
  /// Rows are taken to differ by at least their own size, and their common level is itself
  /// uncertain.
  double least_variance(double count) const {
    const double of_row = std::pow(table_.noise(0), 2) / levels_.columns();
    const double of_sizes = 2 * count * count;
    const double unresolved = of_row / (of_row + of_sizes);
    return of_sizes * unresolved * unresolved + 4 * of_row / measured_.rows;
  }

  void replace_spikes(const Patterns& patterns) {
    Spikes found = find_spikes(table_, patterns, spikes_, measured_.survey.people / 2);
    add_spikes(table_, spikes_, 1);
    spikes_ = std::move(found);
    add_spikes(table_, spikes_, -1);
  }

  /// Takes the patterns out of the table, and notes each row's mean count.
  void keep_only_the_rest() {
    sizes_.resize(measured_.rows);
    parallel_ranges(measured_.rows, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row) {
        add_scaled(table_.contrasts[row], -1, patterns_.projected(row));
        const double total = patterns_.fitted(row)[0] * table_.noise(0);
        sizes_[row] = std::max(total / std::sqrt(levels_.columns()), 1e-3);
      }
    });
  }

  double energy_of(std::size_t row, std::size_t level) const {
    const auto rest = table_.part(table_.contrasts[row], level);
    return dot(rest, rest);
  }

  /// Weighted least squares on the rows' energies, less one standard error.
  Rest fit_rest(std::size_t level) const {
    Rest rest{1.0 * levels_.contrasts(level)};
    for (std::size_t i = 0; i < patterns_.directions.rows; ++i) {
      const auto taken = table_.part(patterns_.directions[i], level);
      rest.freedom -= dot(taken, taken);
    }
    rest.freedom = std::max(rest.freedom, 0.1);
    for (int round = 0; round < 3; ++round) {
      double excess = 0;
      double information = 0;
      for (std::size_t row = 0; row < measured_.rows; ++row) {
        const double weight = sizes_[row] / std::pow(1 + rest.variance_per_count * sizes_[row], 2);
        excess += weight * (energy_of(row, level) / rest.freedom - 1);
        information += weight * sizes_[row];
      }
      const double error = std::sqrt(2 / (rest.freedom * information));
      rest.variance_per_count = std::max(excess / information - (round == 2 ? error : 0), 0.0);
    }
    return rest;
  }

  /// The variance of the signal in each of a row's contrasts: as in rows of its size, unless its
  /// own energy is more than noise could give any row (Laurent and Massart, 2000).
  double rest_variance(std::size_t row, std::size_t level) const {
    const Rest& rest = rests_[level];
    const double rarity = std::log(measured_.rows) + 3;
    const double of_noise = rest.freedom + 2 * std::sqrt(rest.freedom * rarity) + 2 * rarity;
    return std::max(rest.variance_per_count * sizes_[row],
                    (energy_of(row, level) - of_noise) / rest.freedom);
  }

  /// Adds what can be told of a row beyond its patterns, and returns what can't.
  Uncertainty add_rest(std::size_t row, std::vector<double>& contrasts) const {
    const double columns = levels_.columns();
    double leverage = 0;
    for (std::size_t i = 0; i < patterns_.score_basis.rows; ++i) {
      leverage += std::pow(patterns_.score_basis[i][row], 2);
    }
    Uncertainty uncertainty{0, measured_.weight_variance, 0.02 * measured_.weight_variance};
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      // People come and go by chance, and rows have patterns of their own, measured or not.
      const double by_chance = measured_.survey.energy[level];
      const double by_pattern = std::pow(levels_.variation(level), 2);
      if (level >= table_.depth()) {
        uncertainty.per_count += by_chance;
        uncertainty.per_square += by_pattern;
        continue;
      }
      const double signal = rest_variance(row, level);
      const double kept = signal / (1 + signal);
      add_scaled(table_.part(contrasts, level), kept, table_.part(table_.contrasts[row], level));
      const double noise = rests_[level].freedom * std::pow(table_.noise(level), 2) / columns;
      const double free_share = rests_[level].freedom / levels_.contrasts(level);
      const double missed =
          std::max(kept, 1 / (1 + noise / (by_chance * free_share * sizes_[row])));
      const double unresolved = std::min(noise * leverage, by_pattern * sizes_[row] * sizes_[row]);
      uncertainty.per_count += (1 - missed) * missed * noise / sizes_[row];
      uncertainty.fixed += missed * missed * noise + unresolved;
    }
    return uncertainty;
  }

  const MeasuredTable& measured_;
  const Levels& levels_;
  NoisyTable table_;
  Spikes spikes_;
  Patterns patterns_;
  /// The patterns' directions as counts.
  Matrix shapes_;
  std::vector<double> sizes_;
  std::vector<Rest> rests_;
};

}  // namespace

EstimatedCell summarise(double mean, double variance) {
  const double doubt = variance / std::max(mean * mean, 1e-12);
  const double count = to_count(mean / (1 + 0.4 * doubt * doubt));
  return {to_count(count), to_count(std::max(mean - count, 0.0) + 2 * std::sqrt(variance) + 0.5)};
}

std::vector<EstimatedCell> estimate_table(const MeasuredTable& measured, const Levels& levels,
                                          const Neighbours& neighbours) {
  const Estimator estimator(measured, levels, neighbours);
  std::vector<EstimatedCell> cells(measured.rows * levels.columns());
  parallel_ranges(measured.rows, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      estimator.estimate_row(row,
                             std::span(cells).subspan(row * levels.columns(), levels.columns()));
    }
  });
  return cells;
}

}  // namespace ashtrace
