#include "ashtrace/base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <memory>
#include <utility>
#include <vector>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/parallel_order.hpp"

#ifdef ASHTRACE_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace ashtrace {
namespace {

/// ThreadSanitizer can't see inside TBB, so this file is not instrumented, and tells it instead
/// what comes before what.
class Handover {
 public:
#ifdef ASHTRACE_THREAD_SANITIZER
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

/// The tasks of one call, which may run on any thread as a part of this thread's run.
class Tasks {
 public:
  Tasks() { started_.give(); }
  ~Tasks() { ended_.take(); }
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;

  template <typename Work, typename... Arguments>
  auto run(const Work& work, Arguments... arguments) {
    started_.take();
    const auto give = [](Handover* handover) { handover->give(); };
    const std::unique_ptr<Handover, decltype(give)> at_end(&ended_);
    const Supervisor::Scope scope(supervisor_);
    check_cancelled();
    return work(arguments...);
  }

  /// For a task that TBB starts only after some of the others have ended.
  void follow_others() { ended_.take(); }

 private:
  Supervisor* supervisor_ = Supervisor::current();
  Handover started_;
  Handover ended_;
};

}  // namespace

// Both loops are isolated, so that a thread that waits inside one long job doesn't start another.

void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  Tasks tasks;
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count),
                      [&](const auto& range) { tasks.run(work, range.begin(), range.end()); });
  });
}

void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& work) {
  Tasks tasks;
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        std::size_t{0}, count, [&](std::size_t index) { tasks.run(work, index); },
        tbb::simple_partitioner());
  });
}

void parallel_in_order(std::size_t count,
                       const std::function<std::function<void()>(std::size_t)>& make) {
  // Kept here, as TBB never frees what is waiting in a pipeline that an exception ends.
  std::vector<std::function<void()>> steps(count);
  Tasks tasks;
  std::size_t next = 0;
  const auto number = [&](tbb::flow_control& control) {
    if (next == count) {
      control.stop();
    }
    return next < count ? next++ : next;
  };
  const auto prepare = [&](std::size_t index) {
    tasks.run([&] { steps[index] = make(index); });
    return index;
  };
  const auto finish = [&](std::size_t index) {
    tasks.follow_others();
    tasks.run([&] { std::exchange(steps[index], {})(); });
  };
  tbb::parallel_pipeline(
      thread_count() + 1,
      tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, number) &
          tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, prepare) &
          tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, finish));
}

void with_threads(std::size_t threads, const std::function<void()>& work) {
  if (threads == 0) {
    work();
    return;
  }
  Tasks tasks;
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute([&] { tasks.run(work); });
}

std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace ashtrace
