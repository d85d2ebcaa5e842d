#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/solve/sum_bounds.hpp"

namespace ashtrace {

/// A flow that is conserved at every node, which is moved around cycles to learn how little and
/// how much arcs can carry. Each flow that it passes through vouches for all the arcs that changed,
/// and each cut that stops it narrows the bounds of all the arcs across it.
class Circulation {
 public:
  struct Arc {
    std::uint32_t from;
    std::uint32_t to;
    Range bounds;
    /// Conserved, but maybe out of bounds.
    std::int64_t flow;
  };

  Circulation(std::size_t nodes, std::span<const Arc> arcs);

  /// Brings every arc within its bounds, which the calls below need; false if it could not.
  bool meet_bounds();

  /// Past a limit that grows with the arcs, flows are left short of their goals.
  bool is_out_of_work() const { return work_left_ < 0; }

  /// What the total of these arcs can't be outside.
  Range bounds_of(std::span<const std::uint32_t> arcs) const;
  /// What it is known to reach.
  Range seen_of(std::span<const std::uint32_t> arcs) const;

  /// Moves the total of these arcs towards `goal`, and returns it. That is as near as any flow
  /// gets if they all leave one node, or all enter one.
  std::int64_t move_towards(std::span<const std::uint32_t> arcs, std::int64_t goal);

 private:
  /// Twice an arc, and 1 more for going against it.
  using Way = std::uint32_t;

  struct Exit {
    Way way;
    std::uint32_t node;
  };

  struct Visit {
    std::uint64_t mark = 0;
    /// Between the node and the one that it was reached from, in the direction of the path.
    Way way = 0;
  };

  struct Scan {
    std::uint32_t node;
    /// How many of its open exits are still to be scanned, from the last.
    std::uint32_t left;
  };

  /// One end's half of a search: side 0 goes with the path, and side 1 against it.
  struct Side {
    /// For each node. The open ones, which have room, come first.
    Groups<Exit> exits;
    std::vector<std::uint32_t> open;
    /// For each way, where it is among its node's exits.
    std::vector<std::uint32_t> numbers;
    std::vector<Scan> scans;
    std::size_t done = 0;
  };

  std::int64_t flow_of(std::uint32_t arc) const { return low_[arc] + room_[2 * arc + 1]; }
  /// Sends up to `amount` along a way and back around; returns what the total at hand gained.
  std::int64_t send_around(Way way, std::int64_t amount);
  void visit(std::uint32_t side, std::uint32_t node, Way way);
  /// Scans a few exits, and returns a way to the other side's nodes if it comes upon one.
  std::optional<Way> scan_some(std::uint32_t side);
  void set_room(Way way, std::int64_t room);
  void send(Way way, std::int64_t amount);
  /// For the nodes of a side that has no way out.
  void narrow_across_cut(std::uint32_t side);

  /// For each way.
  std::vector<std::uint32_t> head_;
  std::vector<std::int64_t> room_;
  std::vector<std::uint8_t> is_barred_;
  /// For each arc.
  std::vector<std::int64_t> low_;
  std::vector<Range> seen_;

  std::vector<Visit> visits_;
  /// That of side 0 in the search at hand; side 1's is the next.
  std::uint64_t mark_ = 0;
  std::array<Side, 2> sides_;
  std::vector<Way> ways_;
  std::int64_t work_left_;
};

}  // namespace ashtrace
