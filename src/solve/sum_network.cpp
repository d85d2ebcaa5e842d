#include "ashtrace/solve/sum_network.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ashtrace {
namespace {

/// A family for each sum, such that those which overlap without nesting are in different ones.
std::optional<std::vector<std::uint8_t>> two_families(const KnownSums& sums) {
  constexpr std::uint8_t kNone = 2;
  const std::size_t count = sums.ranges.size();
  const auto sums_of = gather_groups<std::uint32_t>(sums.unknowns, [&](const auto& add) {
    for (std::uint32_t sum = 0; sum < count; ++sum) {
      for (const std::uint32_t term : sums.terms[sum]) {
        add(term, sum);
      }
    }
  });
  std::vector<std::uint8_t> families(count, kNone);
  std::vector<std::uint32_t> shared(count);
  std::vector<std::uint32_t> waiting;
  std::vector<std::uint32_t> met;
  for (std::uint32_t first = 0; first < count; ++first) {
    if (families[first] == kNone) {
      families[first] = 0;
      waiting.push_back(first);
    }
    while (!waiting.empty()) {
      const std::uint32_t sum = waiting.back();
      waiting.pop_back();
      met.clear();
      for (const std::uint32_t term : sums.terms[sum]) {
        for (const std::uint32_t other : sums_of[term]) {
          if (shared[other]++ == 0) {
            met.push_back(other);
          }
        }
      }
      for (const std::uint32_t other : met) {
        if (std::exchange(shared[other], 0) ==
            std::min(sums.terms[sum].size(), sums.terms[other].size())) {
          continue;
        }
        if (families[other] == families[sum]) {
          return std::nullopt;
        }
        if (families[other] == kNone) {
          families[other] = 1 - families[sum];
          waiting.push_back(other);
        }
      }
    }
  }
  return families;
}

std::array<std::vector<std::uint32_t>, 2> trees_of(const KnownSums& sums,
                                                   std::span<const std::uint8_t> families) {
  std::vector<std::uint32_t> order(families.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::uint32_t sum) { return std::pair(sums.terms[sum].size(), sum); });
  std::array<std::vector<std::uint32_t>, 2> trees;
  trees.fill(std::vector<std::uint32_t>(sums.unknowns + families.size()));
  for (const std::uint32_t sum : order) {
    std::vector<std::uint32_t>& above = trees[families[sum]];
    above[sums.unknowns + sum] = above[sums.terms[sum].front()];
    // Seen from the other tree, a sum's arc ends at its own node.
    trees[1 - families[sum]][sums.unknowns + sum] = sum + 1;
    for (const std::uint32_t term : sums.terms[sum]) {
      above[term] = sum + 1;
    }
  }
  return trees;
}

std::vector<Circulation::Arc> arcs_of(const KnownSums& sums, std::span<const Range> bounds,
                                      const std::array<std::vector<std::uint32_t>, 2>& above) {
  std::vector<Circulation::Arc> arcs;
  arcs.reserve(above[0].size());
  const auto add = [&](Range range, std::int64_t flow) {
    arcs.push_back({above[0][arcs.size()], above[1][arcs.size()], range, flow});
  };
  for (const Range range : bounds) {
    add(range, range.low);
  }
  for (std::size_t sum = 0; sum < sums.ranges.size(); ++sum) {
    std::int64_t least = 0;
    for (const std::uint32_t term : sums.terms[sum]) {
      least += bounds[term].low;
    }
    add(sums.ranges[sum], least);
  }
  return arcs;
}

}  // namespace

std::optional<SumNetwork> SumNetwork::of(const KnownSums& sums, std::span<const Range> bounds) {
  const auto families = two_families(sums);
  return families ? std::optional(SumNetwork(sums, bounds, *families)) : std::nullopt;
}

SumNetwork::SumNetwork(const KnownSums& sums, std::span<const Range> bounds,
                       std::span<const std::uint8_t> families)
    : unknowns_(sums.unknowns),
      above_(trees_of(sums, families)),
      sizes_(families.size() + 1),
      held_(sizes_.size()),
      flow_(sizes_.size(), arcs_of(sums, bounds, above_)),
      is_feasible_(flow_.meet_bounds()) {
  for (std::size_t sum = 0; sum < families.size(); ++sum) {
    sizes_[sum + 1] = sums.terms[sum].size();
  }
}

std::optional<std::vector<std::uint32_t>> SumNetwork::bundle_of(
    std::span<const std::uint32_t> terms, std::size_t family) {
  const std::vector<std::uint32_t>& above = above_[family];
  const auto arc_of = [&](std::uint32_t node) { return unknowns_ + node - 1; };
  const auto for_each_holder = [&](const auto& visit) {
    for (const std::uint32_t term : terms) {
      for (std::uint32_t node = above[term]; node != 0; node = above[arc_of(node)]) {
        visit(held_[node]);
      }
    }
  };
  for_each_holder([](std::uint32_t& held) { ++held; });
  std::vector<std::uint32_t> arcs(terms.begin(), terms.end());
  for (std::uint32_t& arc : arcs) {
    while (above[arc] != 0 && held_[above[arc]] == sizes_[above[arc]]) {
      arc = arc_of(above[arc]);
    }
  }
  for_each_holder([](std::uint32_t& held) { held = 0; });
  std::ranges::sort(arcs);
  arcs.erase(std::ranges::unique(arcs).begin(), arcs.end());
  const bool do_meet =
      std::ranges::all_of(arcs, [&](std::uint32_t arc) { return above[arc] == above[arcs[0]]; });
  return do_meet ? std::optional(std::move(arcs)) : std::nullopt;
}

std::optional<Range> SumNetwork::range_of(std::span<const std::uint32_t> terms, Range rough,
                                          std::int64_t enough) {
  if (!is_feasible_) {
    return rough;
  }
  std::optional<std::vector<std::uint32_t>> bundle;
  for (std::size_t family = 0; family < 2 && terms.size() > 1; ++family) {
    auto arcs = bundle_of(terms, family);
    if (arcs && (!bundle || arcs->size() < bundle->size())) {
      bundle = std::move(arcs);
    }
  }
  const std::span<const std::uint32_t> arcs = bundle ? *bundle : terms;
  const Range bounds = flow_.bounds_of(arcs);
  rough = {std::max(rough.low, bounds.low), std::min(rough.high, bounds.high)};
  Range seen = flow_.seen_of(arcs);
  if (const auto goal = std::min(rough.high, seen.low + enough); seen.high < goal) {
    seen.high = std::max(seen.high, flow_.move_towards(arcs, goal));
  }
  if (const auto goal = std::max(rough.low, seen.high - enough); seen.low > goal) {
    seen.low = std::min(seen.low, flow_.move_towards(arcs, goal));
  }
  if (seen == rough || seen.high - seen.low >= enough || has_given_up()) {
    return rough;
  }
  return bundle || terms.size() == 1 ? std::optional(seen) : std::nullopt;
}

}  // namespace ashtrace
