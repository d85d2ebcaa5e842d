#include <algorithm>
#include <cmath>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/solve/sum_projection.hpp"
#include "ashtrace/solve/sum_simplex.hpp"

namespace ashtrace {
namespace {

constexpr int kPinningRounds = 8;
constexpr int kPinningSweeps = 40;

}  // namespace

void SumSimplex::pin_many(std::uint32_t first, bool is_upper) {
  std::vector<Range> bounds(bounds_.begin(), bounds_.end());
  std::vector<double> values = first_solution_;
  std::vector<bool> has_pin(rows_);
  std::vector<std::uint32_t> pinned;
  const auto pin = [&](std::uint32_t unknown, bool upper) {
    const std::int64_t bound = upper ? bounds_[unknown].high : bounds_[unknown].low;
    if (was_pinned_[2 * unknown + (upper ? 1 : 0)] ||
        std::abs((upper ? most_ : least_)[unknown] - static_cast<double>(bound)) < kSlack ||
        std::ranges::any_of(rows_of_[unknown], [&](std::uint32_t row) { return has_pin[row]; })) {
      return;
    }
    was_pinned_[2 * unknown + (upper ? 1 : 0)] = true;
    for (const std::uint32_t row : rows_of_[unknown]) {
      has_pin[row] = true;
    }
    bounds[unknown] = {bound, bound};
    values[unknown] = static_cast<double>(bound);
    pinned.push_back(unknown);
  };
  pin(first, is_upper);
  for (std::size_t i = 1; i < unknowns_ && !pinned.empty(); ++i) {
    const bool upper = random_.chance(0.5);
    pin((first + i) % unknowns_, upper);
    pin((first + i) % unknowns_, !upper);
  }
  for (int round = 0; round < kPinningRounds && !pinned.empty(); ++round) {
    work_ += std::size_t{4} * kPinningSweeps * rows_of_.items.size();
    check_cancelled();
    if (project_onto_sums(sums_, bounds, values, kPinningSweeps)) {
      for (const std::uint32_t unknown : pinned) {
        note(unknown, values[unknown]);
      }
      return;
    }
    // Those in the sums that are furthest off are let go.
    std::vector<double> strain(unknowns_);
    double worst = 0;
    for (const std::uint32_t unknown : pinned) {
      for (const std::uint32_t row : rows_of_[unknown]) {
        strain[unknown] += std::abs(shortfall(sums_, row, values));
      }
      worst = std::max(worst, strain[unknown]);
    }
    std::erase_if(pinned, [&](std::uint32_t unknown) {
      const bool is_let_go = strain[unknown] > std::max(worst / 3, kSlack);
      bounds[unknown] = is_let_go ? bounds_[unknown] : bounds[unknown];
      return is_let_go;
    });
  }
}

}  // namespace ashtrace
