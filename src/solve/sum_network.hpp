#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ashtrace/solve/circulation.hpp"
#include "ashtrace/solve/sum_bounds.hpp"

namespace ashtrace {

/// Sums that fall into two families, in each of which any two are nested or apart, as the totals
/// of a table of two axes are. They are a flow down one family's tree, across the unknowns and up
/// the other's tree, so ranges come from augmenting paths (Gusfield, 1988), in whole numbers.
class SumNetwork {
 public:
  /// Nothing if the sums have no two such families. Every range and bound must have an upper end.
  static std::optional<SumNetwork> of(const KnownSums& sums, std::span<const Range> bounds);

  bool is_infeasible() const { return !is_feasible_ && !has_given_up(); }
  bool has_given_up() const { return flow_.is_out_of_work(); }

  /// A number for a small sum that holds the unknown. Ranges come sooner if those that share it are
  /// asked for in a row, as a long path that fills the sum then serves them all.
  std::uint32_t neighbourhood_of(std::uint32_t unknown) const {
    const std::uint32_t one = above_[0][unknown];
    const std::uint32_t other = above_[1][unknown];
    return other == 0 || (one != 0 && sizes_[one] < sizes_[other]) ? one : other;
  }

  /// As SumSimplex::range_of. Nothing if the terms cut across both families, and paths alone don't
  /// settle their range.
  std::optional<Range> range_of(std::span<const std::uint32_t> terms, Range rough,
                                std::int64_t enough);

 private:
  SumNetwork(const KnownSums& sums, std::span<const Range> bounds,
             std::span<const std::uint8_t> families);

  /// Arcs that meet at one node and carry just these terms, if a family has such.
  std::optional<std::vector<std::uint32_t>> bundle_of(std::span<const std::uint32_t> terms,
                                                      std::size_t family);

  /// The arcs are the unknowns, and then the sums. Node 0 is both trees' root, and each sum's
  /// node follows.
  std::size_t unknowns_;
  /// In each family, the node above each arc.
  std::array<std::vector<std::uint32_t>, 2> above_;
  /// For each node, its terms, and those among the ones at hand.
  std::vector<std::uint32_t> sizes_;
  std::vector<std::uint32_t> held_;
  Circulation flow_;
  bool is_feasible_;
};

}  // namespace ashtrace
