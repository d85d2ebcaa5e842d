#include "ashtrace/base/steps.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <string>
#include <vector>

namespace ashtrace {
namespace {

class Steps : public testing::Test {
 protected:
  Steps() {
    set_progress_listener([this](std::string_view stage, double done) {
      stages.emplace(stage);
      percents.push_back(std::lround(100 * done));
    });
  }
  ~Steps() override { set_progress_listener({}); }

  static void work_in_halves() {
    Progress progress("Part", 2);
    progress.advance();
    progress.advance();
  }

  std::set<std::string> stages;
  std::vector<long> percents;
};

TEST_F(Steps, MoveOneStageByTheirShares) {
  {
    const SteppedProgress whole("Whole");
    as_step(0.2, work_in_halves);
    as_step(0.2, [] {});
    const ProgressStep rest(0.4);
    as_step(0.5, work_in_halves);
    as_step(0.5, work_in_halves);
  }
  EXPECT_EQ(stages, std::set<std::string>{"Whole"});
  EXPECT_EQ(percents, (std::vector<long>{0, 10, 20, 40, 50, 60, 70, 80, 100}));
}

TEST_F(Steps, FollowOnlyTheirFirstStage) {
  const SteppedProgress whole("Whole");
  const ProgressStep step(0.8);
  Progress first("First", 2);
  work_in_halves();
  as_step(0.5, work_in_halves);
  first.advance();
  EXPECT_EQ(percents, (std::vector<long>{0, 40}));
}

TEST_F(Steps, MayHoldAStageThatIsMadeOfSteps) {
  const SteppedProgress whole("Whole");
  const ProgressStep step(0.8);
  const SteppedProgress inner("Inner");
  as_step(0.5, work_in_halves);
  EXPECT_EQ(percents, (std::vector<long>{0, 20, 40}));
}

TEST_F(Steps, DoNothingOnTheirOwn) {
  as_step(0.5, work_in_halves);
  EXPECT_EQ(stages, std::set<std::string>{"Part"});
  EXPECT_EQ(percents, (std::vector<long>{0, 50, 100, 100}));
}

}  // namespace
}  // namespace ashtrace
