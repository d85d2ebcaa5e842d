#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace {

/// Calls `make(index)` for each index in [0, count) on all threads, and then each function that it
/// returns, one at a time and in order. Only a few wait at once.
void parallel_in_order(std::size_t count,
                       const std::function<std::function<void()>(std::size_t index)>& make);

/// Not stable: where equal items end up depends on the number of threads.
template <typename Item, typename Less = std::less<>>
void parallel_sort(std::span<Item> items, const Less& less = {},
                   std::size_t threads = thread_count()) {
  constexpr std::size_t kFewestToSplit = 1 << 13;
  if (threads == 1 || items.size() < kFewestToSplit) {
    std::sort(items.begin(), items.end(), less);
    return;
  }
  const std::size_t first = items.size() / threads * (threads / 2);
  std::nth_element(items.begin(), items.begin() + first, items.end(), less);
  parallel_tasks(2, [&](std::size_t part) {
    parallel_sort(part == 0 ? items.first(first) : items.subspan(first), less,
                  (threads + part) / 2);
  });
}

}  // namespace ashtrace
