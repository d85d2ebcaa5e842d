#include "ashtrace/cluster/detail/row_runs.hpp"

#include <gtest/gtest.h>

#include "ashtrace/base/random_source.hpp"

namespace ashtrace::detail {
namespace {

TEST(RowRuns, GiveBackAnyRows) {
  auto random = RandomSource::seeded(0);
  std::vector<Record> rows;
  for (int run = 0; run < 500; ++run) {
    const auto any = [&] { return static_cast<std::uint32_t>(random()) >> random() % 32; };
    const std::uint32_t step = any();
    Record row{any(), any()};
    for (auto left = random() % 200; left > 0; --left, row.time += step) {
      rows.push_back(row);
    }
  }
  const Bytes runs = to_runs(rows);
  EXPECT_EQ(from_runs(runs, rows.size()), rows);
  EXPECT_LT(runs.size(), rows.size());
  EXPECT_THROW(from_runs(runs, rows.size() - 1), std::runtime_error);
  EXPECT_THROW(from_runs(runs.substr(0, runs.size() - 1), rows.size()), std::runtime_error);
}

}  // namespace
}  // namespace ashtrace::detail
