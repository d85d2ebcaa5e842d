#include "ashtrace/solve/circulation.hpp"

#include <algorithm>
#include <utility>

#include "ashtrace/base/cancel.hpp"

namespace ashtrace {
namespace {

/// A node's exits are scanned a few at a time, since one with thousands rarely needs them all.
constexpr std::uint32_t kExitsAtOnce = 8;
/// In exits scanned. A table's cell takes some hundreds.
constexpr std::int64_t kWorkPerArc = 20'000;
constexpr std::int64_t kLeastWork = 100'000'000;

}  // namespace

Circulation::Circulation(std::size_t nodes, std::span<const Arc> arcs)
    : room_(2 * arcs.size()),
      is_barred_(2 * arcs.size()),
      seen_(arcs.size()),
      visits_(nodes),
      work_left_(kLeastWork + kWorkPerArc * std::ssize(arcs)) {
  for (const Arc& arc : arcs) {
    head_.insert(head_.end(), {arc.to, arc.from});
    low_.push_back(arc.bounds.low);
  }
  for (std::uint32_t side = 0; side < 2; ++side) {
    Side& own = sides_[side];
    own.exits = gather_groups<Exit>(nodes, [&](const auto& add) {
      for (Way way = 0; way < head_.size(); ++way) {
        add(head_[way ^ side ^ 1], Exit{way, head_[way ^ side]});
      }
    });
    own.open.resize(nodes);
    own.numbers.resize(head_.size());
    for (std::size_t node = 0; node < nodes; ++node) {
      for (std::uint32_t number = 0; number < own.exits[node].size(); ++number) {
        own.numbers[own.exits[node][number].way] = number;
      }
    }
  }
  for (std::uint32_t arc = 0; arc < arcs.size(); ++arc) {
    set_room(2 * arc, arcs[arc].bounds.high - arcs[arc].flow);
    set_room(2 * arc + 1, arcs[arc].flow - arcs[arc].bounds.low);
  }
}

bool Circulation::meet_bounds() {
  std::vector<std::pair<std::int64_t, Way>> needs;
  for (Way way = 0; way < room_.size(); ++way) {
    if (room_[way ^ 1] < 0) {
      needs.emplace_back(-room_[way ^ 1], way);
    }
  }
  // The small first, which fill most of the large on the way.
  std::ranges::sort(needs);
  // No path takes an arc farther out of its bounds, so one that is stuck proves that no flow fits.
  for (const auto& [need, way] : needs) {
    while (room_[way ^ 1] < 0) {
      is_barred_[way ^ 1] = 1;
      const std::int64_t sent = send_around(way, -room_[way ^ 1]);
      is_barred_[way ^ 1] = 0;
      if (sent == 0) {
        return false;
      }
    }
  }
  for (std::uint32_t arc = 0; arc < seen_.size(); ++arc) {
    seen_[arc] = {flow_of(arc), flow_of(arc)};
  }
  return true;
}

Range Circulation::bounds_of(std::span<const std::uint32_t> arcs) const {
  Range total{0, 0};
  for (const std::uint32_t arc : arcs) {
    total = {total.low + low_[arc], total.high + flow_of(arc) + room_[std::size_t{2} * arc]};
  }
  return total;
}

Range Circulation::seen_of(std::span<const std::uint32_t> arcs) const {
  std::int64_t total = 0;
  for (const std::uint32_t arc : arcs) {
    total += flow_of(arc);
  }
  return arcs.size() == 1 ? seen_[arcs[0]] : Range{total, total};
}

std::int64_t Circulation::move_towards(std::span<const std::uint32_t> arcs, std::int64_t goal) {
  std::int64_t total = 0;
  for (const std::uint32_t arc : arcs) {
    total += flow_of(arc);
  }
  const Way against = goal < total ? 1 : 0;
  const std::int64_t sign = goal < total ? -1 : 1;
  const auto bar = [&](std::uint8_t is_barred) {
    for (const std::uint32_t arc : arcs) {
      is_barred_[(2 * arc + against) ^ 1] = is_barred;
    }
  };
  bar(1);
  for (const std::uint32_t arc : arcs) {
    const Way way = 2 * arc + against;
    for (std::int64_t gain = 1; gain > 0 && sign * (goal - total) > 0 && room_[way] > 0;) {
      gain = send_around(way, sign * (goal - total));
      total += sign * gain;
    }
  }
  bar(0);
  return total;
}

std::int64_t Circulation::send_around(Way way, std::int64_t amount) {
  if (is_out_of_work()) {
    return 0;
  }
  mark_ += 2;
  if (mark_ % 4096 == 0) {
    check_cancelled();
  }
  const std::array ends{head_[way], head_[way ^ 1]};
  for (std::uint32_t side = 0; side < 2; ++side) {
    sides_[side].scans.clear();
    sides_[side].done = 0;
    visit(side, ends[side], way);
  }
  std::optional<Way> bridge;
  for (std::uint32_t side = 0; !bridge; side ^= 1) {
    if (sides_[side].done == sides_[side].scans.size()) {
      narrow_across_cut(side);
      return 0;
    }
    bridge = scan_some(side);
  }

  ways_.assign({way, *bridge});
  for (std::uint32_t side = 0; side < 2; ++side) {
    for (std::uint32_t node = head_[*bridge ^ side ^ 1]; node != ends[side];
         node = head_[ways_.back() ^ side ^ 1]) {
      ways_.push_back(visits_[node].way);
    }
  }
  for (const Way each : ways_) {
    amount = std::min(amount, room_[each]);
  }
  std::int64_t gain = 0;
  for (const Way each : ways_) {
    send(each, amount);
    gain += is_barred_[each ^ 1] * amount;
  }
  return gain;
}

void Circulation::visit(std::uint32_t side, std::uint32_t node, Way way) {
  visits_[node] = {mark_ + side, way};
  sides_[side].scans.push_back({node, sides_[side].open[node]});
}

std::optional<Circulation::Way> Circulation::scan_some(std::uint32_t side) {
  Side& own = sides_[side];
  const auto [node, left] = own.scans[own.done++];
  const std::span<const Exit> exits = own.exits[node];
  const std::uint32_t count = std::min(left, kExitsAtOnce);
  work_left_ -= count;
  for (std::uint32_t i = 1; i <= count; ++i) {
    const Exit exit = exits[left - i];
    const std::uint64_t mark = visits_[exit.node].mark;
    if (mark == mark_ + side || is_barred_[exit.way] != 0) {
      continue;
    }
    if (mark >= mark_) {
      return exit.way;
    }
    visit(side, exit.node, exit.way);
  }
  if (left > count) {
    own.scans.push_back({node, left - count});
  }
  return std::nullopt;
}

void Circulation::set_room(Way way, std::int64_t room) {
  if ((std::exchange(room_[way], room) > 0) == (room > 0)) {
    return;
  }
  for (std::uint32_t side = 0; side < 2; ++side) {
    Side& own = sides_[side];
    const std::uint32_t node = head_[way ^ side ^ 1];
    const std::span<Exit> exits = own.exits[node];
    const std::uint32_t border = room > 0 ? own.open[node]++ : --own.open[node];
    const Way other = exits[border].way;
    std::swap(exits[own.numbers[way]], exits[border]);
    std::swap(own.numbers[way], own.numbers[other]);
  }
}

void Circulation::send(Way way, std::int64_t amount) {
  set_room(way, room_[way] - amount);
  set_room(way ^ 1, room_[way ^ 1] + amount);
  Range& seen = seen_[way / 2];
  seen = {std::min(seen.low, flow_of(way / 2)), std::max(seen.high, flow_of(way / 2))};
}

void Circulation::narrow_across_cut(std::uint32_t side) {
  // The room across a cut is the same in every flow, so no one way can ever have more.
  std::int64_t room = 0;
  ways_.clear();
  const Side& own = sides_[side];
  for (const Scan& scan : own.scans) {
    if (scan.left < own.open[scan.node]) {
      continue;
    }
    work_left_ -= std::ssize(own.exits[scan.node]);
    for (const Exit exit : own.exits[scan.node]) {
      if (visits_[exit.node].mark != mark_ + side) {
        ways_.push_back(exit.way);
        room += room_[exit.way];
      }
    }
  }
  for (const Way way : ways_) {
    const std::int64_t excess = std::max<std::int64_t>(0, room_[way] + room_[way ^ 1] - room);
    set_room(way ^ 1, room_[way ^ 1] - excess);
    low_[way / 2] += way % 2 == 0 ? excess : 0;
  }
}

}  // namespace ashtrace
