#include "ashtrace/solve/transport.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "ashtrace/base/cancel.hpp"

namespace ashtrace {

Transport::Transport(std::span<const std::uint32_t> supplies,
                     std::span<const std::uint32_t> capacities, std::size_t spare_rows)
    : rows_(supplies.size() + spare_rows),
      first_spare_(supplies.size()),
      root_(rows_ + capacities.size()),
      tree_(root_ + 1, {.parent = root_}),
      next_(root_ + 1),
      previous_(root_ + 1),
      potential_(root_ + 1) {
  edges_.reserve(supplies.size() + capacities.size());
  Node last = root_;
  const auto hang = [&](Node node, std::uint32_t flow) {
    tree_[node] = {root_, flow, 1, node};
    edges_.push_back(is_row(node) ? Edge{node, root_, 0} : Edge{root_, node, 0});
    link(std::exchange(last, node), node);
  };
  for (Node row = 0; row < supplies.size(); ++row) {
    hang(row, supplies[row]);
  }
  for (Node column = 0; column < capacities.size(); ++column) {
    hang(rows_ + column, capacities[column]);
  }
  link(last, root_);
  tree_[root_] = {root_, 0, static_cast<std::uint32_t>(edges_.size() + 1), last};
}

void Transport::add_seated_row(std::uint32_t column, std::int32_t gain) {
  const Node row = first_spare_++;
  edges_.push_back({row, root_, 0});
  tree_[row] = {root_, 1, 1, row};
  graft(row, rows_ + column, root_);
  ++tree_[root_].size;
  potential_[row] = gain + potential_[rows_ + column];
}

void Transport::add(std::span<const Arc> arcs) {
  for (const Arc& arc : arcs) {
    edges_.push_back({arc.row, rows_ + arc.column, arc.gain});
  }
}

void Transport::solve(bool is_crowded) {
  while (draw_up_shortlist()) {
    check_cancelled();
    while (const Edge* edge = find_entering(is_crowded ? 3 * repriced_ : 0)) {
      pivot(*edge);
    }
  }
}

/// Lists the edges that reward, and about two a node that come nearest. False if none rewards.
bool Transport::draw_up_shortlist() {
  constexpr std::size_t kSamples = 256;
  std::vector<std::int64_t> losses;
  const std::size_t stride = 1 + edges_.size() / kSamples;
  for (std::size_t i = 0; i < edges_.size(); i += stride) {
    if (const std::int64_t loss = -reward(edges_[i]); loss > 0) {
      losses.push_back(loss);
    }
  }
  std::ranges::sort(losses);
  const std::size_t rank = 2 * (tree_[root_].size - 1) / stride;
  const std::int64_t most_loss =
      rank < losses.size() ? losses[rank] - 1 : std::numeric_limits<std::int64_t>::max();

  shortlist_.resize(edges_.size());
  std::size_t count = 0;
  std::int64_t best = 0;
  for (const Edge& edge : edges_) {
    shortlist_[count] = edge;
    count += -reward(edge) <= most_loss ? 1 : 0;
    best = std::max(best, reward(edge));
  }
  shortlist_.resize(count);
  next_edge_ = 0;
  return best > 0;
}

std::vector<Shipment> Transport::basis() const {
  std::vector<Shipment> shipments;
  for (Node node = 0; node < root_; ++node) {
    const Branch& branch = tree_[node];
    if (branch.parent != root_) {
      const auto [row, column] = std::minmax(node, branch.parent);
      shipments.push_back({row, column - rows_, branch.flow});
    }
  }
  return shipments;
}

std::vector<Shipment> Transport::shipments() const {
  std::vector<Shipment> shipments = basis();
  std::erase_if(shipments, [](const Shipment& shipment) { return shipment.amount == 0; });
  std::ranges::sort(shipments, {}, [](const Shipment& s) { return std::pair(s.row, s.column); });
  return shipments;
}

void Transport::link(Node before, Node after) {
  next_[before] = after;
  previous_[after] = before;
}

/// The most rewarding edge in the next block that has one.
const Transport::Edge* Transport::find_entering(std::size_t least_block) {
  const std::size_t block =
      16 + std::max<std::size_t>(least_block, std::sqrt(shortlist_.size()) / 8);
  const Edge* best = nullptr;
  std::int64_t best_reward = 0;
  for (std::size_t seen = 0; seen < shortlist_.size() && best == nullptr;) {
    const std::size_t begin = next_edge_ < shortlist_.size() ? next_edge_ : 0;
    next_edge_ = std::min(begin + block, shortlist_.size());
    for (const Edge& edge : std::span(shortlist_).subspan(begin, next_edge_ - begin)) {
      if (reward(edge) > best_reward) {
        best_reward = reward(edge);
        best = &edge;
      }
    }
    seen += next_edge_ - begin;
  }
  return best;
}

void Transport::pivot(const Edge& edge) {
  // Flow goes from the join down to edge.from, and from edge.to back up. Of the edges that run dry
  // first, the last on that way leaves; this keeps the tree strongly feasible, so it can't cycle.
  struct Side {
    Node node;
    Node blocking = 0;
    std::uint32_t room = std::numeric_limits<std::uint32_t>::max();
  };
  Side down{edge.from};
  Side up{edge.to};
  while (down.node != up.node) {
    if (const Branch& branch = tree_[down.node]; branch.size < tree_[up.node].size) {
      if (is_row(down.node) && branch.flow < down.room) {
        down = {down.node, down.node, branch.flow};
      }
      down.node = branch.parent;
    } else {
      if (!is_row(up.node) && tree_[up.node].flow <= up.room) {
        up = {up.node, up.node, tree_[up.node].flow};
      }
      up.node = tree_[up.node].parent;
    }
  }
  const Node join = up.node;
  const std::uint32_t amount = std::min(down.room, up.room);
  if (amount > 0) {
    for (Node node = edge.from; node != join; node = tree_[node].parent) {
      tree_[node].flow += is_row(node) ? -amount : amount;
    }
    for (Node node = edge.to; node != join; node = tree_[node].parent) {
      tree_[node].flow += is_row(node) ? amount : -amount;
    }
  }

  const auto [top, new_top, parent, change] =
      down.room < up.room ? std::tuple(down.blocking, edge.from, edge.to, reward(edge))
                          : std::tuple(up.blocking, edge.to, edge.from, -reward(edge));
  cut(top, join);
  turn_over(top, new_top, amount);
  graft(new_top, parent, join);
  shift_potentials(new_top, change);
}

/// Takes a subtree out of the preorder. Sizes from `join` up stay, as it is grafted back below.
void Transport::cut(Node top, Node join) {
  const Branch branch = tree_[top];
  const Node before = previous_[top];
  link(before, next_[branch.last]);
  for (Node node = branch.parent; node != join; node = tree_[node].parent) {
    tree_[node].size -= branch.size;
  }
  for (Node node = branch.parent; tree_[node].last == branch.last; node = tree_[node].parent) {
    tree_[node].last = before;
  }
}

/// Makes `new_top` the top of a subtree that was cut, with `flow` on the edge above it.
void Transport::turn_over(Node top, Node new_top, std::uint32_t flow) {
  const std::uint32_t size = tree_[top].size;
  // Each node on the way up follows its former child's subtree, with what lay before and after it.
  Node child = new_top;
  Branch was = tree_[child];
  Node before = previous_[child];
  Node after = next_[was.last];
  Node tail = was.last;
  tree_[child].flow = flow;
  tree_[child].size = size;
  while (child != top) {
    const Node node = was.parent;
    const Branch node_was = tree_[node];
    const Node node_before = previous_[node];
    const Node node_after = node_was.last == was.last ? after : next_[node_was.last];
    link(tail, node);
    tail = before;
    if (node_was.last != was.last) {
      link(tail, after);
      tail = node_was.last;
    }
    tree_[node] = {child, was.flow, size - was.size, 0};
    std::tie(child, was, before, after) = std::tuple(node, node_was, node_before, node_after);
  }
  for (Node node = top; node != new_top; node = tree_[node].parent) {
    tree_[node].last = tail;
  }
  tree_[new_top].last = tail;
}

void Transport::graft(Node top, Node parent, Node join) {
  tree_[top].parent = parent;
  const Branch branch = tree_[top];
  link(branch.last, next_[parent]);
  link(parent, top);
  for (Node node = parent; node != join; node = tree_[node].parent) {
    tree_[node].size += branch.size;
  }
  for (Node node = parent; tree_[node].last == parent; node = tree_[node].parent) {
    tree_[node].last = branch.last;
  }
}

void Transport::shift_potentials(Node top, std::int64_t change) {
  Node first = top;
  Node last = tree_[top].last;
  std::uint32_t count = tree_[top].size;
  // Only differences matter, so the rest of the ring may move the other way instead.
  if (const std::uint32_t all = tree_[root_].size; count > (all - 1) / 2) {
    std::tie(first, last) = std::pair(next_[last], previous_[first]);
    count = all - count;
    change = -change;
  }
  repriced_ += (count - repriced_) / 32;
  // Walking in from both ends lets the processor follow two chains of loads at once.
  for (; count >= 2; count -= 2, first = next_[first], last = previous_[last]) {
    potential_[first] += change;
    potential_[last] += change;
  }
  if (count == 1) {
    potential_[first] += change;
  }
}

}  // namespace ashtrace
