#include "ashtrace/contest/rules/retail/defences.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/contest/linkage/lookalikes.hpp"
#include "ashtrace/contest/rules/retail/utility.hpp"

namespace ashtrace::contest::retail {
namespace {

using Draft = std::vector<std::vector<Line>>;

PeopleApart customers_apart(const Histories& original) {
  // Spending says who is alike in size, which two customers' items hardly do.
  return [&, distance = HistoryDistance(original, original)](PersonId one, PersonId other) {
    const auto ratio =
        static_cast<double>(original[one].size()) / static_cast<double>(original[other].size());
    return distance(one, other) + 0.1 * std::abs(std::log(ratio));
  };
}

void add_noise(Draft& draft, const Histories& original, double days, double spread,
               SeededRandom& random) {
  const auto [first, last] = std::ranges::minmax(original.items, {}, &Line::time);
  const auto vary = [&](double value, double step) {
    const double varied = value * std::exp(spread * random.normal() - spread * spread / 2);
    return std::clamp(std::round(varied * step) / step, std::min(value, 1 / step), kLargestNumber);
  };
  for (std::vector<Line>& lines : draft) {
    Seconds receipt = -1;
    Seconds moved = 0;
    for (Line& line : lines) {
      if (line.time != receipt) {
        receipt = line.time;
        const Seconds shift = std::llround(random.uniform(-days, days) * kDay / kMinute) * kMinute;
        moved = std::clamp(receipt + shift, first.time, last.time);
      }
      line = {moved, line.item, vary(line.price, 100), vary(line.quantity, 1)};
    }
  }
}

void replace_items(Draft& draft, const Histories& original, double share, SeededRandom& random) {
  for (std::vector<Line>& lines : draft) {
    for (Line& line : lines) {
      if (random.chance(share)) {
        const Line& other = original.items[random.below(original.items.size())];
        line = {line.time, other.item, other.price, other.quantity};
      }
    }
  }
}

void delete_lines(Draft& draft, double share, SeededRandom& random) {
  for (std::vector<Line>& lines : draft) {
    random.shuffle(std::span(lines));
    lines.resize(
        std::max<std::size_t>(1, std::lround((1 - share) * static_cast<double>(lines.size()))));
  }
}

/// Each member also gets one of every item that only the others bought, on their own first visit.
void pad(Draft& draft, const Histories& original, std::span<const PersonId> group) {
  std::vector<Line> stock;
  for (const PersonId member : group) {
    stock.insert(stock.end(), original[member].begin(), original[member].end());
  }
  std::ranges::stable_sort(stock, {}, &Line::item);
  stock.erase(std::ranges::unique(stock, {}, &Line::item).begin(), stock.end());
  for (const PersonId member : group) {
    std::vector<Line> own = draft[member];
    std::ranges::sort(own, {}, &Line::item);
    for (const Line& line : stock) {
      if (!std::ranges::binary_search(own, line.item, {}, &Line::item)) {
        draft[member].push_back({original[member][0].time, line.item, line.price, 1});
      }
    }
  }
}

/// The group's lines are dealt out afresh; if `is_shared`, every member gets the first hand.
void pool(Draft& draft, std::span<const PersonId> group, bool is_shared, SeededRandom& random) {
  std::vector<Line> lines;
  for (const PersonId member : group) {
    lines.insert(lines.end(), draft[member].begin(), draft[member].end());
    draft[member].clear();
  }
  random.shuffle(std::span(lines));
  for (std::size_t seat = 0; seat < group.size(); ++seat) {
    for (std::size_t at = is_shared ? 0 : seat; at < lines.size(); at += group.size()) {
      draft[group[seat]].push_back(lines[at]);
    }
  }
}

}  // namespace

std::vector<Method> sample_defences() {
  return with_usual_defences({
      {"noise",
       "Moves each receipt by up to some days, and multiplies prices and quantities by lognormal "
       "factors.",
       {{"days", 7, 0, 365}, {"spread", 0.2, 0, 2}}},
      {"replace", "Replaces a share of the purchases by other customers'.", {{"share", 0.5}}},
      {"delete", "Leaves out a share of each customer's rows.", {{"share", 0.5}}},
      {"pad",
       "Adds items until a group of lookalikes have all bought the same.",
       {{"size", 3, 1, 5}}},
      {"mix", "Deals the rows of a group of lookalikes out afresh.", {{"size", 3, 1, 100}}},
      {"merge",
       "Gives every member of a group of lookalikes the same sample of its rows.",
       {{"size", 2, 1, 100}}},
  });
}

Draft defend(const Histories& original, std::string_view name, std::span<const double> parameters,
             std::uint64_t seed) {
  SeededRandom random(seed);
  const PeopleApart apart = customers_apart(original);
  const auto declared = declare_owners(name, parameters, original.size(), apart, random);
  Draft draft(original.size());
  for (std::size_t customer = 0; customer < original.size(); ++customer) {
    draft[declared[customer]].assign(original[customer].begin(), original[customer].end());
  }
  if (name == "noise") {
    add_noise(draft, original, parameters[0], parameters[1], random);
  } else if (name == "replace") {
    replace_items(draft, original, parameters[0], random);
  } else if (name == "delete") {
    delete_lines(draft, parameters[0], random);
  } else if (name == "pad" || name == "mix" || name == "merge") {
    const Groups<PersonId> groups =
        group_lookalikes(original.size(), std::lround(parameters[0]), apart, random);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      name == "pad" ? pad(draft, original, groups[group])
                    : pool(draft, groups[group], name == "merge", random);
    }
  }
  for (std::vector<Line>& lines : draft) {
    std::ranges::sort(lines);
  }
  return draft;
}

}  // namespace ashtrace::contest::retail
