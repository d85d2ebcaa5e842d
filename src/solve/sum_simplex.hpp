#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ashtrace/base/random.hpp"
#include "ashtrace/solve/sum_bounds.hpp"
#include "ashtrace/solve/sum_walk.hpp"

namespace ashtrace {

/// A primal simplex with bounded variables, for many objectives over one set of known sums. Each
/// starts from the last one's corner, and stops as soon as it meets a bound that was already known,
/// so that most take few steps. The basis's inverse is dense, and is made only once it is needed.
class SumSimplex {
 public:
  /// Every range and bound must have an upper end. Both must outlive the simplex. Work is counted
  /// in entries touched, of which a second has room for about a billion.
  SumSimplex(const KnownSums& sums, std::span<const Range> bounds, std::uint64_t most_work);

  bool is_infeasible() const { return state_ == State::kInfeasible; }

  /// Whether it met a limit on size or work, so that range_of returned a range as it was given.
  bool has_given_up() const { return state_ != State::kFeasible || refusals_ > 0; }

  /// The range of a sum of distinct unknowns, which is known to be within `rough`. It may be wider
  /// than the true one if that is at least `enough` wide.
  Range range_of(std::span<const std::uint32_t> terms, Range rough, std::int64_t enough);

 private:
  /// For values, which are counts.
  static constexpr double kSlack = 1e-5;

  enum class State { kFeasible, kInfeasible, kGivenUp };

  struct Step {
    std::uint32_t variable;
    /// 1 or −1.
    double direction;
  };

  void start();
  double total_of(std::size_t row) const;
  bool has_drifted() const;
  /// Pins an unknown to its upper or lower bound, with others that share no sum, and looks for
  /// a solution by projection. Where there is slack, that shows many bounds to be reached at once.
  void pin_many(std::uint32_t first, bool is_upper);
  /// As `raise`, but it tries the walk and pinning first.
  double reach(std::span<const std::uint32_t> terms, double sign, double goal);
  /// Raises `sign` times the sum of `terms` to its maximum or to `goal`, and returns that product.
  double raise(std::span<const std::uint32_t> terms, double sign, double goal);
  void price_rows();
  double times_column(const std::vector<double>& by_row, std::uint32_t variable) const;
  /// Along the steepest edge that gains, if any does.
  std::optional<Step> best_step();
  void update_weights(std::size_t position);
  /// Returns true if the basis changed.
  bool take(Step step);
  void pivot(std::uint32_t variable, std::size_t position);
  void move(std::uint32_t variable, double value);
  void note(std::uint32_t variable, double value);

  double* inverse_column(std::size_t row) { return inverse_.data() + row * rows_; }

  const KnownSums& sums_;
  std::span<const Range> bounds_;
  std::size_t unknowns_;
  std::size_t rows_;
  /// The variables are the unknowns, and then each sum's value.
  Groups<std::uint32_t> rows_of_;
  Groups<std::uint32_t> variables_of_;
  std::vector<double> low_, high_, value_, cost_;
  /// The squared length of the edge along which each variable would enter.
  std::vector<double> weights_;
  /// The least and the most that each variable has been in a solution.
  std::vector<double> least_, most_;

  std::vector<std::uint32_t> basis_;
  std::vector<std::uint32_t> position_of_;
  /// A column for each row, with an entry for each position in the basis.
  std::vector<double> inverse_;

  std::span<const std::uint32_t> objective_;
  double objective_value_ = 0;
  std::vector<double> prices_;
  std::vector<std::uint32_t> priced_rows_;
  std::vector<double> entering_;
  std::vector<std::uint32_t> entering_positions_;

  std::optional<SumWalk> walk_;
  std::vector<double> first_solution_;
  /// For each unknown, its lower bound and then its upper.
  std::vector<bool> was_pinned_;

  State state_ = State::kFeasible;
  /// The times that `raise` stopped short at a limit.
  std::uint64_t refusals_ = 0;
  std::uint64_t most_work_;
  std::uint64_t work_ = 0;
  std::uint64_t pivots_since_check_ = 0;
  /// Random choices keep it from cycling at degenerate corners.
  SeededRandom random_{0};
};

}  // namespace ashtrace
