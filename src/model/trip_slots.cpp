#include "ashtrace/model/trip_slots.hpp"

#include <atomic>
#include <bit>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace {

SlotIndex index_slots(const Trips& trips, SlotLength length) {
  // A bit for each minute, as slots begin on whole minutes.
  std::vector<std::uint64_t> used(kNoTime / 60 / 64 + 1);
  parallel_ranges(trips.rows.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (const std::uint32_t time : {trips.rows[i].start.time, trips.rows[i].end.time}) {
        const std::atomic_ref word(used[time / 60 / 64]);
        const std::uint64_t bit = std::uint64_t{1} << (time / 60 % 64);
        if ((word.load(std::memory_order_relaxed) & bit) == 0 && time != kNoTime) {
          word.fetch_or(bit, std::memory_order_relaxed);
        }
      }
    }
  });
  Records minutes{.clock = trips.clock};
  for (std::uint32_t word = 0; word < used.size(); ++word) {
    for (std::uint64_t bits = used[word]; bits != 0; bits &= bits - 1) {
      minutes.rows.items.push_back({(word * 64 + std::countr_zero(bits)) * 60, 0});
    }
  }
  return {minutes, length};
}

}  // namespace ashtrace
