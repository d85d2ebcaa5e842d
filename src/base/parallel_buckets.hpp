#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "ashtrace/base/large_memory.hpp"
#include "ashtrace/base/parallel.hpp"

namespace ashtrace {

/// Many items dealt into a few thousand lists, on all threads.
template <typename T>
class Buckets {
 public:
  /// Item i of `count` is `item_of(i)`, and goes to `bucket_of(i)`, which is asked twice.
  template <typename BucketOf, typename ItemOf>
  Buckets(std::size_t count, std::size_t buckets, const BucketOf& bucket_of, const ItemOf& item_of)
      : memory_(map_memory((count + 1) * sizeof(T))), starts_(buckets + 1) {
    const std::size_t parts = std::min(thread_count(), count / 4096 + 1);
    std::vector<std::vector<std::size_t>> next(parts, std::vector<std::size_t>(buckets));
    const auto for_each_item = [&](const auto& visit) {
      parallel_tasks(parts, [&](std::size_t part) {
        std::size_t* const cursors = next[part].data();
        for (std::size_t i = count * part / parts, end = count * (part + 1) / parts; i < end; ++i) {
          visit(i, cursors[bucket_of(i)]);
        }
      });
    };
    for_each_item([](std::size_t, std::size_t& size) { ++size; });
    for (std::size_t bucket = 0, total = 0; bucket < buckets; ++bucket) {
      for (std::vector<std::size_t>& cursors : next) {
        total += std::exchange(cursors[bucket], total);
      }
      starts_[bucket + 1] = total;
    }
    T* const items = static_cast<T*>(memory_.get());
    for_each_item([&](std::size_t i, std::size_t& cursor) { items[cursor++] = item_of(i); });
  }

  std::size_t size() const { return starts_.size() - 1; }

  /// In the order of their indices.
  std::span<T> operator[](std::size_t bucket) const {
    T* const items = static_cast<T*>(memory_.get());
    return {items + starts_[bucket], items + starts_[bucket + 1]};
  }

 private:
  std::shared_ptr<void> memory_;
  std::vector<std::size_t> starts_;
};

}  // namespace ashtrace
