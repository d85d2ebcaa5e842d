#include "ashtrace/solve/matching.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ashtrace/solve/transport.hpp"

namespace ashtrace {
namespace {

using Numbers = std::vector<std::uint32_t>;

/// With more rows than this for each column, most are seated without the solver.
constexpr std::size_t kCrowd = 8;
constexpr std::size_t kThinning = 3;

struct Seats {
  /// For every row of the whole problem.
  Numbers column_of;
  std::vector<std::int64_t> prices;
};

struct Choice {
  std::uint32_t column = kUnmatched;
  /// How much more the row gains there, after prices, than anywhere else or nowhere.
  std::int64_t margin = 0;
};

Choice choose(std::span<const Gain> candidates, std::span<const std::int64_t> prices) {
  std::uint32_t column = kUnmatched;
  std::int64_t best = 0;
  std::int64_t second = 0;
  for (const Gain& candidate : candidates) {
    const std::int64_t profit = candidate.gain - prices[candidate.column];
    second = std::max(second, std::min(best, profit));
    column = profit > best ? candidate.column : column;
    best = std::max(best, profit);
  }
  return {column, best - second};
}

std::int32_t gain_at(std::span<const Gain> candidates, std::uint32_t column) {
  return std::ranges::find(candidates, column, &Gain::column)->gain;
}

bool is_content(std::span<const Gain> candidates, std::uint32_t column,
                std::span<const std::int64_t> prices) {
  const std::int64_t profit = gain_at(candidates, column) - prices[column];
  return profit >= 0 && std::ranges::all_of(candidates, [&](const Gain& candidate) {
           return candidate.gain - prices[candidate.column] <= profit;
         });
}

/// Seats the `unsure` rows in the room that the `sure` ones, which have their seats, leave. Any of
/// those that the prices make discontent joins in, until the optimum is proven.
void solve(const Groups<Gain>& candidates, Numbers unsure, Numbers sure,
           std::span<const std::uint32_t> room, Seats& seats) {
  Transport transport(Numbers(unsure.size(), 1), room, sure.size());
  const bool is_crowded = !sure.empty();
  std::vector<Arc> arcs;
  std::uint32_t listed = 0;
  do {
    for (arcs.clear(); listed < unsure.size(); ++listed) {
      for (const Gain& candidate : candidates[unsure[listed]]) {
        arcs.push_back({listed, candidate.column, candidate.gain});
      }
    }
    transport.add(arcs);
    transport.solve(is_crowded);
    for (std::uint32_t column = 0; column < room.size(); ++column) {
      seats.prices[column] = transport.price(column);
    }
    std::erase_if(sure, [&](std::uint32_t row) {
      const std::uint32_t column = seats.column_of[row];
      if (is_content(candidates[row], column, seats.prices)) {
        return false;
      }
      transport.add_seated_row(column, gain_at(candidates[row], column));
      unsure.push_back(row);
      return true;
    });
  } while (listed < unsure.size());
  for (const std::uint32_t row : unsure) {
    seats.column_of[row] = kUnmatched;
  }
  for (const Shipment& shipment : transport.basis()) {
    if (shipment.amount > 0) {
      seats.column_of[unsure[shipment.row]] = shipment.column;
    }
  }
}

/// A pivot of the solver reprices every row of a column, which is slow for crowds. So the prices of
/// a thinned copy say which rows are sure of their seats, and the solver seats the rest.
void seat(const Groups<Gain>& candidates, const Numbers& rows,
          std::span<const std::uint32_t> capacities, Seats& seats) {
  if (rows.size() <= kCrowd * capacities.size() || rows.size() < 64) {
    solve(candidates, rows, {}, capacities, seats);
    return;
  }
  Numbers thinned;
  for (std::size_t i = 1; i < rows.size(); i += kThinning) {
    thinned.push_back(rows[i]);
  }
  Numbers room(capacities.begin(), capacities.end());
  for (std::uint32_t& capacity : room) {
    capacity = std::max<std::uint32_t>(1, (capacity + 1) / kThinning);
  }
  seat(candidates, thinned, room, seats);

  std::vector<Choice> choices;
  for (const std::uint32_t row : rows) {
    choices.push_back(choose(candidates[row], seats.prices));
  }
  using Bid = std::pair<std::int64_t, std::uint32_t>;
  auto bids = gather_groups<Bid>(capacities.size() + 1, [&](const auto& add) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      add(std::min<std::size_t>(choices[i].column, capacities.size()),
          {-choices[i].margin, rows[i]});
    }
  });
  Numbers sure;
  Numbers unsure;
  for (std::uint32_t column = 0; column < bids.size(); ++column) {
    const std::span<Bid> own = bids[column];
    const double most =
        column < room.size() ? std::min<std::size_t>(capacities[column], own.size()) : 0;
    const auto count = static_cast<std::size_t>(std::max(0.0, most - 1 - 0.7 * std::sqrt(most)));
    std::ranges::nth_element(own, own.begin() + count);
    for (std::size_t rank = 0; rank < own.size(); ++rank) {
      (rank < count ? sure : unsure).push_back(own[rank].second);
      seats.column_of[own[rank].second] = column;
    }
    if (column < room.size()) {
      room[column] = capacities[column] - count;
    }
  }
  std::ranges::sort(unsure);
  std::ranges::sort(sure);
  solve(candidates, std::move(unsure), std::move(sure), room, seats);
}

}  // namespace

Numbers best_matching(const Groups<Gain>& candidates, std::size_t columns) {
  return best_seating(candidates, Numbers(columns, 1));
}

Numbers best_seating(const Groups<Gain>& candidates, std::span<const std::uint32_t> capacities) {
  Numbers rows(candidates.size());
  std::iota(rows.begin(), rows.end(), 0);
  Seats seats{Numbers(rows.size()), std::vector<std::int64_t>(capacities.size())};
  seat(candidates, rows, capacities, seats);
  return std::move(seats.column_of);
}

}  // namespace ashtrace
