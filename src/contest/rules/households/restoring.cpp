#include "ashtrace/contest/rules/households/restoring.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/contest/linkage/ranks.hpp"

namespace ashtrace::contest::households {
namespace {

/// A correction must leave at most this share of the error. Smoothing mere noise leaves more.
constexpr double kClearlyLess = 0.6;
constexpr std::size_t kLeastExamples = 20;
constexpr std::size_t kMostExamples = 2000;

struct Pair {
  std::uint32_t row;
  PersonId household;
};

std::vector<Pair> likely_pairs(const Linkage& linkage) {
  std::vector<Pair> pairs;
  linkage.for_each(
      [&](std::uint32_t row, PersonId household, float) { pairs.push_back({row, household}); },
      0.5F);
  return pairs;
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// A running median through examples of a released and a true amount.
class Curve {
 public:
  Curve(std::span<const Pair> pairs, std::span<const double> released,
        std::span<const double> known) {
    for (const auto& [row, household] : pairs) {
      examples_.emplace_back(released[row], known[household]);
    }
    std::ranges::sort(examples_);
  }

  double operator()(double released) const {
    constexpr std::ptrdiff_t kWindow = 5;
    const auto [first, last] = std::ranges::equal_range(examples_, released, {}, &Example::first);
    const std::ptrdiff_t middle = first - examples_.begin() + (last - first) / 2;
    const std::ptrdiff_t start =
        std::clamp<std::ptrdiff_t>(middle - kWindow / 2, 0, std::ssize(examples_) - kWindow);
    std::vector<double> near;
    for (const Example& example : std::span(examples_).subspan(start, kWindow)) {
      near.push_back(example.second);
    }
    return median_of(std::move(near));
  }

 private:
  using Example = std::pair<double, double>;

  std::vector<Example> examples_;
};

}  // namespace

bool restore_columns(Table& release, const Table& known, const Linkage& linkage) {
  const auto columns = release.amounts;
  for (std::size_t amount = 0; amount < columns.size(); ++amount) {
    const std::vector<double>& truths = known.amounts[amount];
    std::vector<Pair> pairs = likely_pairs(linkage);
    std::erase_if(pairs, [&](Pair pair) { return std::isnan(truths[pair.household]); });
    pairs.resize(std::min(pairs.size(), kMostExamples));
    if (pairs.size() < kLeastExamples) {
      continue;
    }
    // Each curve is drawn through one half of the pairs, and tried on the other.
    const std::span drawn = std::span(pairs).first(pairs.size() / 2);
    const RankScale scale(truths);
    const auto error_of = [&](const std::vector<double>& column, const auto& restore) {
      double error = 0;
      for (const auto& [row, household] : std::span(pairs).subspan(drawn.size())) {
        error += std::abs(scale.rank(restore(column[row])) - scale.rank(truths[household]));
      }
      return error;
    };
    double least = kClearlyLess * error_of(columns[amount], std::identity());
    for (const std::vector<double>& column : columns) {
      if (const double error = error_of(column, Curve(drawn, column, truths)); error < least) {
        least = error;
        std::ranges::transform(column, release.amounts[amount].begin(),
                               Curve(pairs, column, truths));
      }
    }
  }
  return release.amounts != columns;
}

Table with_rows_rescaled(const Table& release, const Table& known, const Linkage& linkage) {
  Table rescaled = release;
  double before = 0;
  double after = 0;
  for (const auto& [row, household] : likely_pairs(linkage)) {
    std::vector<std::pair<std::size_t, double>> factors;
    for (std::size_t amount = 0; amount < known.amounts.size(); ++amount) {
      const double factor = known.amounts[amount][household] / release.amounts[amount][row];
      if (std::isnormal(factor) && factor > 0) {
        factors.emplace_back(amount, factor);
      }
    }
    for (std::size_t amount = 0; amount < known.amounts.size(); ++amount) {
      std::vector<double> others;
      double own = 0;
      for (const auto& [of, factor] : factors) {
        (of == amount ? own : others.emplace_back()) = factor;
      }
      const double factor = others.empty() ? 1 : median_of(std::move(others));
      rescaled.amounts[amount][row] *= factor;
      before += own > 0 ? std::abs(std::log(own)) : 0;
      after += own > 0 ? std::abs(std::log(own / factor)) : 0;
    }
  }
  return after < kClearlyLess * before ? rescaled : release;
}

}  // namespace ashtrace::contest::households
