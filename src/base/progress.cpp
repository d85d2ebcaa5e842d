#include "ashtrace/base/progress.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/steps.hpp"

namespace ashtrace {
namespace {

ProgressListener current_listener;
std::mutex listener_mutex;
std::atomic<bool> stage_is_open = false;

}  // namespace

void set_progress_listener(ProgressListener listener) { current_listener = std::move(listener); }

Progress::Progress(std::string stage, std::uint64_t total)
    : stage_(std::move(stage)),
      total_(std::max<std::uint64_t>(total, 1)),
      reported_(Supervisor::current() == nullptr && current_listener &&
                !stage_is_open.exchange(true)) {
  ProgressStep::offer(*this);
  advance(0);
  if (Supervisor* supervisor = Supervisor::current()) {
    supervisor->open_stage(stage_, done_, total_);
  }
}

Progress::~Progress() {
  if (Supervisor* supervisor = Supervisor::current()) {
    supervisor->close_stage(done_);
  }
  if (reported_) {
    current_listener(stage_, 1);
    stage_is_open = false;
  }
}

void Progress::advance(std::uint64_t amount) {
  check_cancelled();
  ProgressStep::follow(*this, static_cast<double>(done_ += amount) / total_);
  if (!reported_) {
    return;
  }
  if (const std::unique_lock lock(listener_mutex, std::try_to_lock); lock) {
    current_listener(stage_, std::min(0.999, static_cast<double>(done_) / total_));
  }
}

}  // namespace ashtrace
