#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>
#include <utility>

#include "ashtrace/base/large_memory.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/cluster/detail/requests.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/model/keep_rows.hpp"

namespace ashtrace::detail {
namespace {

/// Gives a piece the known values that its rows use, out of those of the whole part.
void take_known_values(const std::vector<std::string>& values, Records& piece) {
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> numbers;
  for (std::uint32_t& value : piece.known) {
    const auto [entry, is_new] = numbers.try_emplace(value, numbers.size());
    if (is_new) {
      piece.known_values.push_back(values[value]);
    }
    value = entry->second;
  }
}

MergedTexts merge_lists(const std::vector<Records>& pieces,
                        std::vector<std::string> Records::* list) {
  boost::unordered_flat_map<std::string_view, std::uint32_t> numbers;
  for (const Records& piece : pieces) {
    for (const std::string& text : piece.*list) {
      numbers.try_emplace(text);
    }
  }
  MergedTexts merged;
  for (const auto& entry : numbers) {
    merged.texts.emplace_back(entry.first);
  }
  std::ranges::sort(merged.texts);
  for (std::uint32_t number = 0; number < merged.texts.size(); ++number) {
    numbers.at(merged.texts[number]) = number;
  }
  for (const Records& piece : pieces) {
    std::ranges::transform(piece.*list, std::back_inserter(merged.index_of.emplace_back()),
                           [&](std::string_view text) { return numbers.at(text); });
  }
  return merged;
}

}  // namespace

std::vector<Records> DealRequest::split(Records part) const {
  std::vector<PlaceId> targets = match_places(std::exchange(part.places, {}), read_places);
  for (PlaceId& place : targets) {
    if (place == kUnseen) {
      throw std::runtime_error(kRowsChanged);
    }
    place = place_of[place];
  }
  for (Record& row : part.rows.items) {
    row.place = targets[row.place];
  }
  keep_rows(part, [&](const Record& row) {
    return row.place != kUnseen && (!period || (row.time >= period->from && row.time < period->to));
  });

  // IDs that differ only by spaces meet in one shard, where they are noticed.
  const auto people = gather_groups<PersonId>(shards, [&](const auto& add) {
    for (PersonId person = 0; person < part.people.size(); ++person) {
      add(hash_text(trim(part.people[person])) % shards, person);
    }
  });
  const std::vector<std::string> known_values = std::exchange(part.known_values, {});
  std::vector<Records> pieces;
  pieces.reserve(shards);
  for (std::size_t shard = 0; shard < shards; ++shard) {
    take_known_values(known_values, pieces.emplace_back(select_people(part, people[shard])));
  }
  return pieces;
}

Records DealRequest::join(const std::vector<Records>& pieces) const {
  MergedTexts people = merge_lists(pieces, &Records::people);
  Records shard{.people = std::move(people.texts), .places = places, .clock = clock};
  MergedTexts known = merge_lists(pieces, &Records::known_values);
  shard.known_values = std::move(known.texts);

  const auto for_each_stretch = [&](const auto& visit) {
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      const std::vector<std::size_t>& starts = pieces[i].rows.starts;
      for (PersonId own = 0; own < pieces[i].people.size(); ++own) {
        visit(i, people.index_of[i][own], starts[own], starts[own + 1] - starts[own]);
      }
    }
  };
  std::vector<std::size_t>& starts = shard.rows.starts;
  starts.resize(shard.people.size() + 1);
  for_each_stretch([&](auto, PersonId person, auto, auto rows) { starts[person + 1] += rows; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  assign_large(shard.rows.items, starts.back(), {});
  shard.amounts.resize(pieces.at(0).amounts.empty() ? 0 : starts.back());
  shard.known.resize(pieces.at(0).known.empty() ? 0 : starts.back());

  std::vector<std::size_t> next = starts;
  for_each_stretch([&](std::size_t i, PersonId person, std::size_t first, std::size_t rows) {
    const std::size_t to = std::exchange(next[person], next[person] + rows);
    std::copy_n(&pieces[i].rows.items[first], rows, &shard.rows.items[to]);
    if (!shard.amounts.empty()) {
      std::copy_n(&pieces[i].amounts[first], rows, &shard.amounts[to]);
    }
    for (std::size_t row = 0; row < rows && !shard.known.empty(); ++row) {
      shard.known[to + row] = known.index_of[i][pieces[i].known[first + row]];
    }
  });
  sort_rows(shard);
  return shard;
}

DealRequest::Answer DealRequest::answer(const Records& shard) const {
  return {shard.people.size(), shard.rows.items.size(), count_padded(shard.people)};
}

void DealRequest::merge(Answer& total, const Answer& other) const {
  total.people += other.people;
  total.rows += other.rows;
  total.padded += other.padded;
}

}  // namespace ashtrace::detail
