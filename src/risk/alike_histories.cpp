#include "ashtrace/risk/alike_histories.hpp"

#include <algorithm>

#include "ashtrace/base/random.hpp"

namespace ashtrace {
namespace {

std::uint64_t hash_of(Record row) { return mix(row.time, row.place); }

/// Each is the sum of a person's rows' hashes, and 0 for one who has none.
std::uint64_t fewest_equal(std::vector<std::uint64_t> histories) {
  std::erase(histories, 0);
  std::ranges::sort(histories);
  std::uint64_t fewest = std::numeric_limits<std::uint64_t>::max();
  for (auto first = histories.begin(); first != histories.end();) {
    const auto last = std::find_if(first, histories.end(), [&](auto one) { return one != *first; });
    fewest = std::min<std::uint64_t>(fewest, last - first);
    first = last;
  }
  return fewest;
}

}  // namespace

std::uint64_t fewest_alike(const Records& records) {
  std::vector<std::uint64_t> histories(records.people.size());
  for (std::size_t person = 0; person < histories.size(); ++person) {
    for (const Record row : records.rows[person]) {
      histories[person] += hash_of(row);
    }
  }
  return fewest_equal(std::move(histories));
}

std::uint64_t fewest_alike(const Trips& trips) {
  std::vector<std::uint64_t> histories(trips.people.size());
  for (std::size_t row = 0; row < trips.riders.size(); ++row) {
    if (const PersonId rider = trips.riders[row]; rider != kNoRider) {
      histories[rider] += mix(hash_of(trips.rows[row].start), hash_of(trips.rows[row].end));
    }
  }
  return fewest_equal(std::move(histories));
}

}  // namespace ashtrace
