#pragma once

#include <cstdint>
#include <string>

#include "ashtrace/base/progress.hpp"

namespace ashtrace {

/// A part of a SteppedProgress. Steps nest on the thread that began it, and the first Progress
/// begun in a step moves the whole through that step. With no whole, a step does nothing.
class ProgressStep {
 public:
  /// `share` is of the step or the whole around it, from 0 to 1.
  explicit ProgressStep(double share);
  ~ProgressStep();
  ProgressStep(const ProgressStep&) = delete;
  ProgressStep& operator=(const ProgressStep&) = delete;

 private:
  friend class Progress;
  friend class SteppedProgress;

  struct Whole {
    Progress progress;
    std::uint64_t reached = 0;
  };

  explicit ProgressStep(Whole& whole);

  /// Gives this thread's step to the stage, unless another or a smaller step has had it.
  static void offer(const Progress& stage);
  /// Moves the step that the stage was given, if that is one of this thread's.
  static void follow(const Progress& stage, double done);
  void reach(double done);

  ProgressStep* outer_;
  Whole* whole_ = nullptr;
  const Progress* stage_ = nullptr;
  double begin_ = 0;
  double length_ = 1;
  double used_ = 0;
};

/// Many stages shown as one, so that the time left is that of the whole job.
class SteppedProgress {
 public:
  explicit SteppedProgress(std::string stage);

 private:
  ProgressStep::Whole whole_;
  ProgressStep step_;
};

template <typename Work>
auto as_step(double share, const Work& work) {
  const ProgressStep step(share);
  return work();
}

}  // namespace ashtrace
