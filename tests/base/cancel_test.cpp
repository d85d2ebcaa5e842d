#include "ashtrace/base/cancel.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"

namespace ashtrace {
namespace {

TEST(Supervisor, StopsNestedLoopsAndNoOtherRun) {
  constexpr std::size_t kTasks = 100'000;
  Supervisor supervisor;
  std::atomic<std::size_t> done = 0;
  const auto work = [&] {
    parallel_tasks(2, [&](std::size_t) {
      parallel_tasks(kTasks, [&](std::size_t) {
        supervisor.cancel();
        ++done;
      });
    });
  };
  {
    const Supervisor::Scope scope(&supervisor);
    EXPECT_THROW(with_threads(4, work), Cancelled);
    EXPECT_LE(done.exchange(0), 4);
  }
  work();
  EXPECT_EQ(done, 2 * kTasks);
}

TEST(Supervisor, ShowsTheOuterStageWhileItLasts) {
  Supervisor supervisor;
  const Supervisor::Scope scope(&supervisor);
  {
    Progress outer("Outer", 8);
    parallel_tasks(2, [&](std::size_t) {
      Progress("Inner", 1).advance();
      outer.advance();
    });
    EXPECT_EQ(supervisor.stage().name, "Outer");
    EXPECT_EQ(supervisor.stage().done, 0.25);
    supervisor.cancel();
    EXPECT_THROW(outer.advance(), Cancelled);
  }
  EXPECT_EQ(supervisor.stage().name, "");
}

}  // namespace
}  // namespace ashtrace
