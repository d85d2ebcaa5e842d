#include "ashtrace/base/steps.hpp"

#include <algorithm>
#include <utility>

namespace ashtrace {
namespace {

constexpr std::uint64_t kTicks = 100'000;

thread_local ProgressStep* current_step = nullptr;

}  // namespace

ProgressStep::ProgressStep(double share) : outer_(current_step) {
  if (outer_ != nullptr && outer_->whole_ != nullptr) {
    whole_ = outer_->whole_;
    begin_ = outer_->begin_ + outer_->length_ * outer_->used_;
    share = std::min(share, 1 - outer_->used_);
    length_ = outer_->length_ * share;
    outer_->used_ += share;
    // A step within a stage that has claimed all the room would jump to that stage's end.
    whole_ = share > 0 ? whole_ : nullptr;
    reach(0);
  }
  current_step = this;
}

ProgressStep::ProgressStep(Whole& whole)
    : outer_(std::exchange(current_step, this)), whole_(&whole) {}

ProgressStep::~ProgressStep() { current_step = outer_; }

void ProgressStep::offer(const Progress& stage) {
  if (current_step != nullptr && current_step->used_ == 0) {
    current_step->used_ = 1;
    current_step->stage_ = &stage;
  }
}

void ProgressStep::follow(const Progress& stage, double done) {
  for (ProgressStep* step = current_step; step != nullptr; step = step->outer_) {
    if (step->stage_ == &stage) {
      step->reach(done);
    }
  }
}

void ProgressStep::reach(double done) {
  const auto ticks = static_cast<std::uint64_t>(kTicks * (begin_ + length_ * std::min(done, 1.0)));
  if (whole_ != nullptr && ticks > whole_->reached) {
    whole_->progress.advance(ticks - std::exchange(whole_->reached, ticks));
  }
}

SteppedProgress::SteppedProgress(std::string stage)
    : whole_{Progress(std::move(stage), kTicks)}, step_(whole_) {}

}  // namespace ashtrace
