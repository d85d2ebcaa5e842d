#include "ashtrace/contest/rules/retail/restoring.hpp"

#include <algorithm>
#include <map>

namespace ashtrace::contest::retail {
namespace {

/// By released item, then known item.
using Votes = std::map<std::uint32_t, std::map<std::uint32_t, double>>;

auto terms_of(const Line& line) { return std::pair(line.price, line.quantity); }

/// Each released line has a vote, for its own item if that fits, or shared among those that do.
void add_votes(std::span<const Line> released, std::vector<Line> known, Votes& votes) {
  constexpr std::size_t kMostAlike = 8;
  std::ranges::stable_sort(known, {}, terms_of);
  for (const Line& line : released) {
    std::span alike(std::ranges::equal_range(known, terms_of(line), {}, terms_of));
    if (const auto then = std::ranges::equal_range(alike, line.time, {}, &Line::time)) {
      alike = then;
    }
    if (alike.size() > kMostAlike) {
      continue;
    }
    if (const auto own = std::ranges::find(alike, line.item, &Line::item); own != alike.end()) {
      alike = {own, 1};
    }
    for (const Line& other : alike) {
      votes[line.item][other.item] += 1 / static_cast<double>(alike.size());
    }
  }
}

}  // namespace

Histories with_items_restored(Histories release, const Histories& known, const Linkage& linkage) {
  Votes votes;
  linkage.for_each(
      [&](std::uint32_t entry, PersonId customer, float) {
        add_votes(release[entry], {known[customer].begin(), known[customer].end()}, votes);
      },
      0.5F);
  // An item that has no vote of its own may just be unknown, unless that is so for most.
  double own = 0;
  double others = 0;
  for (auto& [item, by_known] : votes) {
    own += by_known[item];
    for (const auto& [other, count] : by_known) {
      others += other == item ? 0 : count;
    }
  }
  const bool are_most_renamed = others > 2 * own + 0.1 * static_cast<double>(known.items.size());
  std::map<std::uint32_t, double> lines;
  for (const Line& line : release.items) {
    ++lines[line.item];
  }
  std::map<std::uint32_t, std::uint32_t> true_items;
  for (auto& [item, by_known] : votes) {
    const auto [best, count] =
        *std::ranges::max_element(by_known, {}, &Votes::mapped_type::value_type::second);
    if (count > 2 * by_known[item] + (are_most_renamed ? 0 : 2 + lines[item] / 4)) {
      true_items[item] = best;
    }
  }
  for (Line& line : release.items) {
    if (const auto found = true_items.find(line.item); found != true_items.end()) {
      line.item = found->second;
    }
  }
  return release;
}

}  // namespace ashtrace::contest::retail
