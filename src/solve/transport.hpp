#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace ashtrace {

/// Each unit sent from the row to the column earns `gain`.
struct Arc {
  std::uint32_t row;
  std::uint32_t column;
  std::int32_t gain;
};

struct Shipment {
  std::uint32_t row;
  std::uint32_t column;
  std::uint32_t amount;
};

/// Sends units from rows to columns for the largest total gain, exactly. A row sends at most its
/// supply and a column takes at most its capacity.
///
/// It is a primal network simplex that keeps its basis as arcs are added, so a problem with too
/// many arcs to list is solved on a few: solve, add arcs whose gain is more than their row's profit
/// plus their column's price, and repeat. When there is none, the optimum is proven.
class Transport {
 public:
  /// All supplies and capacities must be positive. `spare_rows` may be added later.
  Transport(std::span<const std::uint32_t> supplies, std::span<const std::uint32_t> capacities,
            std::size_t spare_rows = 0);

  /// Takes the next spare row into use, with one unit that is sent to the column, whose capacity
  /// grows by as much. The row's arcs, that one too, are to be added as usual.
  void add_seated_row(std::uint32_t column, std::int32_t gain);

  void add(std::span<const Arc> arcs);

  /// Finds the optimum over the arcs added so far. Ties fall the same way for the same calls.
  /// With crowds of rows at each column a pivot reprices many nodes, so it pays to search longer
  /// for a good one.
  void solve(bool is_crowded = false);

  /// The dual values, which after solve() lie between 0 and the largest gain.
  std::int64_t profit(std::uint32_t row) const { return potential_[row] - potential_[root_]; }
  std::int64_t price(std::uint32_t column) const {
    return potential_[root_] - potential_[rows_ + column];
  }

  /// In order of row, then column.
  std::vector<Shipment> shipments() const;

  /// The shipments, and the empty ones that fix the dual values between them. In no order.
  std::vector<Shipment> basis() const;

 private:
  /// Rows come first, then columns, then the root, which takes what rows don't send and fills what
  /// columns don't take.
  using Node = std::uint32_t;

  struct Edge {
    Node from;
    Node to;
    std::int32_t gain;
  };

  /// A node's place in the basis tree. Edges have no upper bound, so only the tree's carry flow.
  /// A row's edge always points at its parent, and a column's away from it.
  struct Branch {
    Node parent;
    std::uint32_t flow;
    /// The node's subtree is `size` nodes long in preorder, and ends at `last`.
    std::uint32_t size;
    Node last;
  };

  bool is_row(Node node) const { return node < rows_; }
  std::int64_t reward(const Edge& edge) const {
    return edge.gain - potential_[edge.from] + potential_[edge.to];
  }
  bool draw_up_shortlist();
  void link(Node before, Node after);
  const Edge* find_entering(std::size_t least_block);
  void pivot(const Edge& edge);
  void cut(Node top, Node join);
  void turn_over(Node top, Node new_top, std::uint32_t flow);
  void graft(Node top, Node parent, Node join);
  void shift_potentials(Node top, std::int64_t change);

  std::uint32_t rows_;
  /// The spare rows are in neither the tree nor the preorder.
  Node first_spare_;
  Node root_;
  std::vector<Edge> edges_;
  /// Late in a solve few edges reward, and searching all for each pivot would be most of the work.
  std::vector<Edge> shortlist_;
  std::size_t next_edge_ = 0;
  /// A running mean of the nodes that a pivot reprices.
  double repriced_ = 0;
  std::vector<Branch> tree_;
  /// The preorder, as a ring.
  std::vector<Node> next_;
  std::vector<Node> previous_;
  std::vector<std::int64_t> potential_;
};

}  // namespace ashtrace
