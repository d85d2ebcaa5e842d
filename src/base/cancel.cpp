#include "ashtrace/base/cancel.hpp"

#include <algorithm>
#include <utility>

namespace ashtrace {
namespace {

thread_local Supervisor* current_supervisor = nullptr;

}  // namespace

Supervisor::Scope::Scope(Supervisor* supervisor)
    : outer_(std::exchange(current_supervisor, supervisor)) {}

Supervisor::Scope::~Scope() { current_supervisor = outer_; }

Supervisor* Supervisor::current() { return current_supervisor; }

Supervisor::Stage Supervisor::stage() const {
  const std::scoped_lock lock(mutex_);
  if (done_ == nullptr) {
    return {};
  }
  return {stage_, std::min(1.0, static_cast<double>(*done_) / total_)};
}

void Supervisor::open_stage(const std::string& name, const std::atomic<std::uint64_t>& done,
                            std::uint64_t total) {
  const std::scoped_lock lock(mutex_);
  if (done_ == nullptr) {
    stage_ = name;
    done_ = &done;
    total_ = total;
  }
}

void Supervisor::close_stage(const std::atomic<std::uint64_t>& done) {
  const std::scoped_lock lock(mutex_);
  if (done_ == &done) {
    done_ = nullptr;
  }
}

void check_cancelled() {
  if (current_supervisor != nullptr && current_supervisor->is_cancelled()) {
    throw Cancelled();
  }
}

}  // namespace ashtrace
