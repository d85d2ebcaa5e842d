#include "ashtrace/base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "ashtrace/base/cancel.hpp"

namespace ashtrace {
namespace {

/// `work`, to be called on any thread as a part of this thread's run.
template <typename Work>
auto supervised(const Work& work) {
  return [&work, supervisor = Supervisor::current()](auto... arguments) {
    const Supervisor::Scope scope(supervisor);
    check_cancelled();
    work(arguments...);
  };
}

}  // namespace

// Both loops are isolated, so that a thread that waits inside one long job doesn't start another.

void parallel_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const auto task = supervised(work);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count),
                      [&](const auto& range) { task(range.begin(), range.end()); });
  });
}

void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::size_t{0}, count, supervised(work), tbb::simple_partitioner());
  });
}

void with_threads(std::size_t threads, const std::function<void()>& work) {
  if (threads == 0) {
    work();
    return;
  }
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(static_cast<int>(threads)).execute(supervised(work));
}

std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace ashtrace
