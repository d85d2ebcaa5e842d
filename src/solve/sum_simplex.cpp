#include "ashtrace/solve/sum_simplex.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/cancel.hpp"

namespace ashtrace {
namespace {

constexpr std::uint32_t kNotBasic = std::numeric_limits<std::uint32_t>::max();
/// Entries of the inverse are small fractions, so anything under these is rounding.
constexpr double kZero = 1e-11;
constexpr double kLeastPivot = 1e-7;
/// For values, which are counts.
constexpr double kSlack = 1e-5;
/// In entries touched: about a minute.
constexpr std::uint64_t kMostWork = 60'000'000'000;
constexpr std::uint64_t kPivotsBetweenChecks = 2000;

std::int64_t round_down(double value) { return std::llround(std::floor(value + kSlack)); }
std::int64_t round_up(double value) { return -round_down(-value); }

}  // namespace

SumSimplex::SumSimplex(const KnownSums& sums, std::span<const Range> bounds)
    : sums_(sums), bounds_(bounds), unknowns_(sums.unknowns), rows_(sums.ranges.size()) {
  for (std::size_t row = 0; row < rows_; ++row) {
    variables_of_.items.push_back(unknowns_ + row);
    variables_of_.add_group(sums.terms[row]);
  }
  rows_of_ = gather_groups<std::uint32_t>(unknowns_ + rows_, [&](const auto& add) {
    for (std::uint32_t row = 0; row < rows_; ++row) {
      for (const std::uint32_t variable : variables_of_[row]) {
        add(variable, row);
      }
    }
  });
  for (auto* values : {&low_, &high_, &value_, &cost_, &least_, &most_}) {
    values->resize(unknowns_ + rows_);
  }
  prices_.resize(rows_);
  entering_.resize(rows_);
  basis_.resize(rows_);
  start();
}

/// Each row reads: its terms − its value = 0. With the unknowns at their least, the rows' bounds
/// are loosened to fit, and then each row in turn is raised into its own.
void SumSimplex::start() {
  position_of_.assign(unknowns_ + rows_, kNotBasic);
  inverse_.assign(rows_ * rows_, 0);
  for (std::size_t unknown = 0; unknown < unknowns_; ++unknown) {
    value_[unknown] = low_[unknown] = static_cast<double>(bounds_[unknown].low);
    high_[unknown] = static_cast<double>(bounds_[unknown].high);
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::size_t own = unknowns_ + row;
    value_[own] = 0;
    for (const std::uint32_t term : sums_.terms[row]) {
      value_[own] += value_[term];
    }
    low_[own] = std::min(value_[own], static_cast<double>(sums_.ranges[row].low));
    high_[own] = static_cast<double>(sums_.ranges[row].high);
    basis_[row] = own;
    position_of_[own] = row;
    inverse_column(row)[row] = -1;
    state_ = value_[own] > high_[own] ? State::kInfeasible : state_;
  }
  for (std::size_t row = 0; row < rows_ && state_ == State::kFeasible; ++row) {
    const std::uint32_t own = unknowns_ + row;
    const auto low = static_cast<double>(sums_.ranges[row].low);
    if (raise({&own, 1}, 1, low) < low - kSlack && state_ == State::kFeasible) {
      state_ = State::kInfeasible;
    }
    low_[own] = low;
  }
  least_ = most_ = value_;
  pivots_since_check_ = 0;
}

bool SumSimplex::has_drifted() const {
  for (std::size_t row = 0; row < rows_; ++row) {
    double error = -value_[unknowns_ + row];
    for (const std::uint32_t term : sums_.terms[row]) {
      error += value_[term];
    }
    if (std::abs(error) > kSlack / 10) {
      return true;
    }
  }
  return false;
}

Range SumSimplex::range_of(std::span<const std::uint32_t> terms, Range rough, std::int64_t enough) {
  if (pivots_since_check_ > kPivotsBetweenChecks && state_ == State::kFeasible) {
    pivots_since_check_ = 0;
    check_cancelled();
    if (has_drifted()) {
      start();
    }
  }
  if (has_given_up()) {
    return rough;
  }
  double now = 0;
  for (const std::uint32_t term : terms) {
    now += value_[term];
  }
  // What corners have reached so far.
  Range seen = terms.size() == 1 ? Range{round_up(least_[terms[0]]), round_down(most_[terms[0]])}
                                 : Range{round_up(now), round_down(now)};
  const auto is_wide_enough = [&] { return seen.high - seen.low >= enough; };
  if (const auto goal = std::min(rough.high, seen.low + enough); seen.high < goal) {
    seen.high = round_down(raise(terms, 1, static_cast<double>(goal)));
  }
  if (const auto goal = std::max(rough.low, seen.high - enough); seen.low > goal) {
    seen.low = round_up(-raise(terms, -1, -static_cast<double>(goal)));
  }
  return is_wide_enough() || has_given_up() || seen.low > seen.high ? rough : seen;
}

double SumSimplex::raise(std::span<const std::uint32_t> terms, double sign, double goal) {
  objective_ = terms;
  objective_value_ = 0;
  for (const std::uint32_t term : terms) {
    cost_[term] = sign;
    objective_value_ += sign * value_[term];
  }
  for (bool has_pivoted = true; has_pivoted && objective_value_ < goal - kSlack / 2;) {
    if (work_ > kMostWork) {
      state_ = State::kGivenUp;
      break;
    }
    price_rows();
    has_pivoted = improve(terms, goal);
    const std::size_t first = priced_rows_.empty() ? 0 : random_() % priced_rows_.size();
    for (std::size_t i = 0; i < priced_rows_.size() && !has_pivoted; ++i) {
      has_pivoted = improve(variables_of_[priced_rows_[(first + i) % priced_rows_.size()]], goal);
    }
  }
  for (const std::uint32_t term : terms) {
    cost_[term] = 0;
  }
  return objective_value_;
}

void SumSimplex::price_rows() {
  for (const std::uint32_t row : priced_rows_) {
    prices_[row] = 0;
  }
  priced_rows_.clear();
  std::size_t basic_terms = 0;
  for (const std::uint32_t term : objective_) {
    if (const std::uint32_t position = position_of_[term]; position != kNotBasic) {
      ++basic_terms;
      for (std::size_t row = 0; row < rows_; ++row) {
        prices_[row] += cost_[term] * inverse_column(row)[position];
      }
    }
  }
  for (std::uint32_t row = 0; basic_terms > 0 && row < rows_; ++row) {
    if (std::abs(prices_[row]) > kZero) {
      priced_rows_.push_back(row);
    } else {
      prices_[row] = 0;
    }
  }
  work_ += objective_.size() + 4 * basic_terms * rows_;
}

double SumSimplex::gain_of(std::uint32_t variable) const {
  double price = 0;
  for (const std::uint32_t row : rows_of_[variable]) {
    price += prices_[row];
  }
  return cost_[variable] + (variable < unknowns_ ? -price : price);
}

bool SumSimplex::improve(std::span<const std::uint32_t> variables, double goal) {
  std::size_t at = random_() % variables.size();
  for (std::size_t left = variables.size(); left > 0 && objective_value_ < goal - kSlack / 2;
       --left) {
    const std::uint32_t variable = variables[at];
    at = at + 1 == variables.size() ? 0 : at + 1;
    work_ += 4;
    if (position_of_[variable] != kNotBasic) {
      continue;
    }
    const double gain = gain_of(variable);
    const bool can_gain = gain > 0 ? value_[variable] < high_[variable] - kZero
                                   : value_[variable] > low_[variable] + kZero;
    if (std::abs(gain) > kLeastPivot && can_gain && take({variable, gain > 0 ? 1.0 : -1.0})) {
      return true;
    }
  }
  return false;
}

bool SumSimplex::take(Step step) {
  const std::uint32_t variable = step.variable;
  std::ranges::fill(entering_, 0);
  const double entry = variable < unknowns_ ? 1 : -1;
  for (const std::uint32_t row : rows_of_[variable]) {
    const double* column = inverse_column(row);
    for (std::size_t position = 0; position < rows_; ++position) {
      entering_[position] += entry * column[position];
    }
  }
  work_ += rows_ * 2;

  const double own_bound = step.direction > 0 ? high_[variable] : low_[variable];
  double length = std::abs(own_bound - value_[variable]);
  std::size_t leaving = kNotBasic;
  double leaving_merit = 0;
  entering_positions_.clear();
  for (std::uint32_t position = 0; position < rows_; ++position) {
    if (std::abs(entering_[position]) <= kZero) {
      continue;
    }
    entering_positions_.push_back(position);
    const double rate = -step.direction * entering_[position];
    const std::uint32_t basic = basis_[position];
    const double room = std::max(0.0, ((rate > 0 ? high_ : low_)[basic] - value_[basic]) / rate);
    if (std::abs(rate) < kLeastPivot || room > length + kZero ||
        (leaving == kNotBasic && room > length - kZero)) {
      continue;
    }
    // Among ties, a fixed variable is best rid of, and then a large pivot.
    const double merit =
        std::abs(rate) * (low_[basic] == high_[basic] ? 4 : 1) * (1 + random_.uniform());
    if (room < length - kZero || merit > leaving_merit) {
      length = std::min(length, room);
      leaving = position;
      leaving_merit = merit;
    }
  }

  const double change = step.direction * length;
  move(variable, leaving == kNotBasic ? own_bound : value_[variable] + change);
  for (const std::uint32_t position : entering_positions_) {
    move(basis_[position], value_[basis_[position]] - change * entering_[position]);
  }
  if (leaving == kNotBasic) {
    return false;
  }
  const std::uint32_t left = basis_[leaving];
  move(left, (step.direction * entering_[leaving] < 0 ? high_ : low_)[left]);
  pivot(variable, leaving);
  return true;
}

void SumSimplex::pivot(std::uint32_t variable, std::size_t position) {
  for (std::size_t row = 0; row < rows_; ++row) {
    double* column = inverse_column(row);
    if (column[position] == 0) {
      continue;
    }
    const double factor = column[position] / entering_[position];
    for (const std::uint32_t other : entering_positions_) {
      const double entry = column[other] - factor * entering_[other];
      column[other] = std::abs(entry) > kZero ? entry : 0;
    }
    column[position] = factor;
    work_ += entering_positions_.size();
  }
  work_ += 4 * rows_;
  ++pivots_since_check_;
  position_of_[basis_[position]] = kNotBasic;
  position_of_[variable] = position;
  basis_[position] = variable;
}

void SumSimplex::move(std::uint32_t variable, double value) {
  objective_value_ += cost_[variable] * (value - value_[variable]);
  value_[variable] = value;
  least_[variable] = std::min(least_[variable], value);
  most_[variable] = std::max(most_[variable], value);
}

}  // namespace ashtrace
