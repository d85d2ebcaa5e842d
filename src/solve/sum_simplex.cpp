#include "ashtrace/solve/sum_simplex.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/solve/sum_projection.hpp"

namespace ashtrace {
namespace {

constexpr std::uint32_t kNotBasic = std::numeric_limits<std::uint32_t>::max();
/// Entries of the inverse are small fractions, so anything under these is rounding.
constexpr double kZero = 1e-11;
constexpr double kLeastPivot = 1e-7;
constexpr double kMet = 1e-8;
constexpr int kWalksTried = 3;
constexpr std::uint64_t kMostSweeps = 1000;
constexpr std::uint64_t kPivotsBetweenChecks = 2000;

}  // namespace

SumSimplex::SumSimplex(const KnownSums& sums, std::span<const Range> bounds,
                       std::uint64_t most_work)
    : sums_(sums),
      bounds_(bounds),
      unknowns_(sums.unknowns),
      rows_(sums.ranges.size()),
      most_work_(most_work) {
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
  for (auto* values : {&low_, &high_, &value_, &cost_, &weights_, &least_, &most_}) {
    values->resize(unknowns_ + rows_);
  }
  prices_.resize(rows_);
  entering_.resize(rows_);
  basis_.resize(rows_);
  start();
}

double SumSimplex::total_of(std::size_t row) const {
  double total = 0;
  for (const std::uint32_t term : sums_.terms[row]) {
    total += value_[term];
  }
  return total;
}

/// Each row reads: its terms − its value = 0. The rows' bounds are loosened to fit the first guess,
/// and then each row in turn is brought within its own.
void SumSimplex::start() {
  for (std::size_t unknown = 0; unknown < unknowns_; ++unknown) {
    low_[unknown] = static_cast<double>(bounds_[unknown].low);
    high_[unknown] = static_cast<double>(bounds_[unknown].high);
    value_[unknown] = (low_[unknown] + high_[unknown]) / 2;
  }
  const std::uint64_t sweep_work = 8 * sums_.terms.items.size();
  project_onto_sums(sums_, bounds_, value_,
                    static_cast<int>(std::min(kMostSweeps, most_work_ / sweep_work)));
  position_of_.assign(unknowns_ + rows_, kNotBasic);
  inverse_.clear();
  for (std::size_t variable = 0; variable < weights_.size(); ++variable) {
    weights_[variable] = 1 + static_cast<double>(rows_of_[variable].size());
  }
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::size_t own = unknowns_ + row;
    value_[own] = total_of(row);
    low_[own] = std::min(value_[own], static_cast<double>(sums_.ranges[row].low));
    high_[own] = std::max(value_[own], static_cast<double>(sums_.ranges[row].high));
    basis_[row] = own;
    position_of_[own] = row;
  }
  for (std::size_t row = 0; row < rows_ && state_ == State::kFeasible; ++row) {
    const std::uint32_t own = unknowns_ + row;
    const auto low = static_cast<double>(sums_.ranges[row].low);
    const auto high = static_cast<double>(sums_.ranges[row].high);
    if (raise({&own, 1}, 1, low) < low - kSlack || raise({&own, 1}, -1, -high) < -high - kSlack) {
      state_ = refusals_ > 0 ? State::kGivenUp : State::kInfeasible;
    }
    low_[own] = std::min(low, value_[own]);
    high_[own] = std::max(high, value_[own]);
  }
  least_ = most_ = first_solution_ = value_;
  walk_.emplace(sums_, bounds_, rows_of_, value_);
  was_pinned_.assign(2 * unknowns_, false);
  pivots_since_check_ = 0;
}

bool SumSimplex::has_drifted() const {
  for (std::size_t row = 0; row < rows_; ++row) {
    if (std::abs(total_of(row) - value_[unknowns_ + row]) > kSlack / 10) {
      return true;
    }
  }
  return false;
}

Range SumSimplex::range_of(std::span<const std::uint32_t> terms, Range rough, std::int64_t enough) {
  if (pivots_since_check_ > kPivotsBetweenChecks && state_ == State::kFeasible) {
    pivots_since_check_ = 0;
    if (has_drifted()) {
      start();
    }
  }
  // Once pivots are refused, short cuts could only confirm rough ranges.
  if (has_given_up()) {
    return rough;
  }
  const auto round_down = [](double value) -> std::int64_t {
    return std::llround(std::floor(value + kSlack));
  };
  const auto round_up = [&](double value) { return -round_down(-value); };
  double now = 0;
  for (const std::uint32_t term : terms) {
    now += value_[term];
  }
  // What corners have reached so far.
  Range seen = terms.size() == 1 ? Range{round_up(least_[terms[0]]), round_down(most_[terms[0]])}
                                 : Range{round_up(now), round_down(now)};
  const auto is_wide_enough = [&] { return seen.high - seen.low >= enough; };
  if (const auto goal = std::min(rough.high, seen.low + enough); seen.high < goal) {
    seen.high = round_down(reach(terms, 1, static_cast<double>(goal)));
  }
  if (const auto goal = std::max(rough.low, seen.high - enough); seen.low > goal) {
    seen.low = round_up(-reach(terms, -1, -static_cast<double>(goal)));
  }
  return is_wide_enough() || has_given_up() || seen.low > seen.high ? rough : seen;
}

double SumSimplex::reach(std::span<const std::uint32_t> terms, double sign, double goal) {
  for (int attempt = 0; attempt < kWalksTried && work_ < most_work_; ++attempt) {
    if (walk_->reaches(terms, sign, goal, work_)) {
      if (terms.size() == 1) {
        note(terms[0], sign * goal);
      }
      return goal;
    }
  }
  if (const std::uint32_t unknown = terms[0]; terms.size() == 1) {
    if (!was_pinned_[2 * unknown + (sign > 0 ? 1 : 0)] && work_ < most_work_) {
      pin_many(unknown, sign > 0);
    }
    if (sign * (sign > 0 ? most_ : least_)[unknown] > goal - kMet) {
      return goal;
    }
  }
  return raise(terms, sign, goal);
}

double SumSimplex::raise(std::span<const std::uint32_t> terms, double sign, double goal) {
  objective_ = terms;
  objective_value_ = 0;
  for (const std::uint32_t term : terms) {
    cost_[term] = sign;
    objective_value_ += sign * value_[term];
  }
  for (bool has_pivoted = true; objective_value_ < goal - kMet;) {
    if (work_ > most_work_ || rows_ > SumBounds::kMostTangledSums) {
      ++refusals_;
      break;
    }
    if (inverse_.empty()) {
      inverse_.resize(rows_ * rows_);
      for (std::size_t row = 0; row < rows_; ++row) {
        inverse_column(row)[row] = -1;
      }
    }
    check_cancelled();
    if (has_pivoted) {
      price_rows();
    }
    const std::optional<Step> step = best_step();
    if (!step) {
      break;
    }
    has_pivoted = take(*step);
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

double SumSimplex::times_column(const std::vector<double>& by_row, std::uint32_t variable) const {
  double product = 0;
  for (const std::uint32_t row : rows_of_[variable]) {
    product += by_row[row];
  }
  return variable < unknowns_ ? product : -product;
}

std::optional<SumSimplex::Step> SumSimplex::best_step() {
  std::optional<Step> best;
  double best_merit = 0;
  const auto consider = [&](std::span<const std::uint32_t> variables) {
    work_ += 8 * variables.size();
    for (const std::uint32_t variable : variables) {
      if (position_of_[variable] != kNotBasic) {
        continue;
      }
      const double gain = cost_[variable] - times_column(prices_, variable);
      const double room =
          gain > 0 ? high_[variable] - value_[variable] : value_[variable] - low_[variable];
      if (std::abs(gain) > kLeastPivot && room > kMet) {
        const double merit = gain * gain / weights_[variable] * random_.uniform(1, 1.1);
        if (merit > best_merit) {
          best_merit = merit;
          best = {variable, gain > 0 ? 1.0 : -1.0};
        }
      }
    }
  };
  consider(objective_);
  for (const std::uint32_t row : priced_rows_) {
    consider(variables_of_[row]);
  }
  return best;
}

/// The recurrence of Goldfarb and Reid (1977).
void SumSimplex::update_weights(std::size_t position) {
  double weight = 1;
  for (const std::uint32_t other : entering_positions_) {
    weight += entering_[other] * entering_[other];
  }
  const double pivot_entry = entering_[position];
  std::vector<double> pivot_row(rows_);
  std::vector<double> overlaps(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const double* column = inverse_column(row);
    pivot_row[row] = column[position];
    for (const std::uint32_t other : entering_positions_) {
      overlaps[row] += column[other] * entering_[other];
    }
  }
  const auto is_pivot_row = [&](std::uint32_t row) { return pivot_row[row] != 0; };
  for (std::uint32_t row = 0; row < rows_; ++row) {
    if (!is_pivot_row(row)) {
      continue;
    }
    for (const std::uint32_t other : variables_of_[row]) {
      if (position_of_[other] == kNotBasic &&
          *std::ranges::find_if(rows_of_[other], is_pivot_row) == row) {
        const double ratio = times_column(pivot_row, other) / pivot_entry;
        weights_[other] =
            std::max(weights_[other] + ratio * (ratio * weight - 2 * times_column(overlaps, other)),
                     1 + ratio * ratio);
      }
    }
  }
  weights_[basis_[position]] = std::max(weight / (pivot_entry * pivot_entry), 1.0);
  work_ += 2 * rows_ * entering_positions_.size();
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
        std::abs(rate) * (high_[basic] - low_[basic] < kSlack ? 4 : 1) * (1 + random_.uniform());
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
  update_weights(leaving);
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
  note(variable, value);
}

void SumSimplex::note(std::uint32_t variable, double value) {
  least_[variable] = std::min(least_[variable], value);
  most_[variable] = std::max(most_[variable], value);
}

}  // namespace ashtrace
