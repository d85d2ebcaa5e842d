#include "ashtrace/solve/transport.hpp"

#include <gtest/gtest.h>

#include "ashtrace/base/random.hpp"
#include "ashtrace/solve/matching.hpp"
#include "ashtrace/solve/shortest_transport.hpp"
#include "support/dense_assignment.hpp"

namespace ashtrace {
namespace {

using testing::dense_best_gain;
using testing::Matrix;
using Amounts = std::vector<std::uint32_t>;

Amounts random_amounts(SeededRandom& random, std::size_t count, std::uint32_t most) {
  Amounts amounts(count);
  std::ranges::generate(amounts, [&] { return 1 + random.below(most); });
  return amounts;
}

/// A row and a column for every unit.
Matrix by_unit(const Matrix& gains, const Amounts& supplies, const Amounts& capacities) {
  Matrix units;
  for (std::size_t row = 0; row < supplies.size(); ++row) {
    std::vector<std::int64_t> line;
    for (std::size_t column = 0; column < capacities.size(); ++column) {
      line.insert(line.end(), capacities[column], gains[row][column]);
    }
    units.insert(units.end(), supplies[row], line);
  }
  return units;
}

void expect_best(const std::vector<Shipment>& shipments, const Matrix& gains, Amounts supplies,
                 Amounts capacities) {
  const std::int64_t best = dense_best_gain(by_unit(gains, supplies, capacities));
  std::int64_t total = 0;
  for (const auto& [row, column, amount] : shipments) {
    ASSERT_LE(amount, std::min(supplies[row], capacities[column]));
    supplies[row] -= amount;
    capacities[column] -= amount;
    total += gains[row][column] * amount;
  }
  EXPECT_EQ(total, best);
}

TEST(Transport, EqualsADenseSolverAsArcsAreAdded) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    SeededRandom random(seed);
    const Amounts supplies = random_amounts(random, random.below(12), 1 + seed % 4);
    const Amounts capacities = random_amounts(random, random.below(12), 1 + seed % 3);
    const std::uint64_t distinct_gains = seed % 2 == 0 ? 3 : 1 << 30;
    Matrix gains(supplies.size(), std::vector<std::int64_t>(capacities.size()));
    Transport transport(supplies, capacities);
    for (int round = 0; round < 3; ++round) {
      std::vector<Arc> arcs;
      for (std::uint32_t row = 0; row < supplies.size(); ++row) {
        for (std::uint32_t column = 0; column < capacities.size(); ++column) {
          if (gains[row][column] == 0 && random.chance(0.3)) {
            gains[row][column] = random.below(distinct_gains);
            arcs.push_back({row, column, static_cast<std::int32_t>(gains[row][column])});
          }
        }
      }
      transport.add(arcs);
      transport.solve();
      expect_best(transport.shipments(), gains, supplies, capacities);
    }
  }
}

TEST(ShortestTransport, EqualsADenseSolverWithTiesAndUnequalSides) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    SeededRandom random(seed);
    // A coarse lattice makes many distances equal, and a wide one strains the floats.
    const std::uint64_t lattice = seed % 2 == 0 ? 6 : 20000;
    const float spacing = seed % 3 == 0 ? 1000 : 1;
    const auto scatter = [&](const Amounts& amounts) {
      std::vector<Site> sites;
      for (const std::uint32_t amount : amounts) {
        sites.push_back({spacing * random.below(lattice), spacing * random.below(lattice), amount});
      }
      return sites;
    };
    const Amounts supplies = random_amounts(random, random.below(110), 2);
    const Amounts capacities = random_amounts(random, random.below(90), 3);
    const std::vector<Site> rows = scatter(supplies);
    const std::vector<Site> columns = scatter(capacities);
    Matrix gains;
    for (const Site& row : rows) {
      gains.emplace_back();
      for (const Site& column : columns) {
        gains.back().push_back((std::int64_t{1} << 40) - whole_distance(row, column));
      }
    }
    expect_best(shortest_transport(rows, columns), gains, supplies, capacities);
  }
}

TEST(Matching, SeatsCrowdsAsWellAsADenseSolver) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE(seed);
    SeededRandom random(seed);
    const Amounts capacities = random_amounts(random, 1 + random.below(8), seed < 10 ? 60 : 25);
    Matrix gains(70 + random.below(50), std::vector<std::int64_t>(capacities.size()));
    Groups<Gain> candidates;
    for (auto& row : gains) {
      for (std::uint32_t column = 0; column < row.size(); ++column) {
        if (random.chance(0.7)) {
          row[column] = random.below(seed % 2 == 0 ? 4 : 1000);
          candidates.items.push_back({column, static_cast<std::int32_t>(row[column])});
        }
      }
      candidates.close_group();
    }
    const Amounts column_of = best_seating(candidates, capacities);
    std::vector<Shipment> shipments;
    for (std::uint32_t row = 0; row < gains.size(); ++row) {
      if (column_of[row] != kUnmatched) {
        shipments.push_back({row, column_of[row], 1});
      }
    }
    expect_best(shipments, gains, Amounts(gains.size(), 1), capacities);
  }
}

TEST(Matching, LeavesARowOutWhenThatGainsMore) {
  Groups<Gain> candidates;
  candidates.add_group(std::vector<Gain>{{0, 10}, {1, 2}});
  candidates.add_group(std::vector<Gain>{{0, 3}});
  EXPECT_EQ(best_matching(candidates, 2), (Amounts{0, kUnmatched}));
  EXPECT_EQ(best_seating(candidates, Amounts{2, 1}), (Amounts{0, 0}));
}

}  // namespace
}  // namespace ashtrace
