#include "ashtrace/io/writers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/row_batches.hpp"

namespace ashtrace {
namespace {

/// The items of one batch, and the group of each.
template <typename T>
std::pair<std::span<const T>, Picks> batch_of(const Groups<T>& groups, std::size_t first,
                                              std::size_t last) {
  Picks group_of;
  group_of.reserve(last - first);
  for (std::size_t group =
           std::ranges::upper_bound(groups.starts, first) - groups.starts.begin() - 1;
       first + group_of.size() < last; ++group) {
    group_of.resize(std::min(groups.starts[group + 1], last) - first, group);
  }
  return {std::span(groups.items).subspan(first, last - first), std::move(group_of)};
}

template <typename Result, typename Range, typename Project>
Result collect(const Range& range, const Project& project) {
  Result result(range.size());
  std::ranges::transform(range, result.begin(), project);
  return result;
}

void append(std::vector<Column>& columns, std::vector<Column> more) {
  std::ranges::move(more, std::back_inserter(columns));
}

/// `counts_of(cells)` gives the values of the last column.
template <typename Table, typename CountsOf>
void write_cells(const std::string& path, const Table& table, const CountsOf& counts_of) {
  std::vector<Column> columns{time_column(table.timeline)};
  append(columns, place_columns(table.places));
  columns.push_back({"count", counts_of(std::span(table.cells.items).first(0))});
  detail::write_rows(path, columns, Access::kUsual, table.cells.items.size(),
                     [&](std::size_t first, std::size_t end) {
                       auto [cells, slots] = batch_of(table.cells, first, end);
                       Batch batch(columns.size() - 1, collect<Picks>(cells, [](const auto& cell) {
                                     return cell.place;
                                   }));
                       batch[0] = std::move(slots);
                       batch.emplace_back(Values(counts_of(cells)));
                       return batch;
                     });
}

template <typename Table, typename CountsOf>
void write_pairs(const std::string& path, const Table& table, const CountsOf& counts_of) {
  std::vector<Column> columns{time_column(table.timeline)};
  append(columns, pair_columns(table.places));
  columns.push_back({"count", counts_of(std::span(table.cells.items).first(0))});
  detail::write_rows(path, columns, Access::kUsual, table.cells.items.size(),
                     [&](std::size_t first, std::size_t end) {
                       auto [cells, slots] = batch_of(table.cells, first, end);
                       return Batch{
                           std::move(slots),
                           collect<Picks>(cells, [](const auto& cell) { return cell.origin; }),
                           collect<Picks>(cells, [](const auto& cell) { return cell.destination; }),
                           Values(counts_of(cells))};
                     });
}

template <typename Cell>
std::string spell(const Cell& cell) {
  std::string text = cell.kind == PublishedCell::Kind::kHidden ? "<" : "";
  if (cell.kind != PublishedCell::Kind::kUnknown) {
    detail::append_number(cell.value, text);
  }
  return text;
}

/// A `counts_of` for published cells: numbers if all are shown, else text.
template <typename Cell>
auto published_values(const Groups<Cell>& all) {
  const bool is_numeric = std::ranges::all_of(
      all.items, [](const Cell& cell) { return cell.kind == PublishedCell::Kind::kShown; });
  return [is_numeric](std::span<const Cell> cells) -> Values {
    if (is_numeric) {
      return collect<Numbers>(cells, &Cell::value);
    }
    return collect<Texts>(cells, spell<Cell>);
  };
}

}  // namespace

void write_counts(const std::string& path, const Counts& counts) {
  write_cells(path, counts, [](std::span<const PlaceCount> cells) {
    return collect<Integers>(cells, &PlaceCount::count);
  });
}

void write_counts(const std::string& path, const PublishedCounts& counts) {
  write_cells(path, counts, published_values(counts.cells));
}

std::vector<Column> pair_columns(const Places& places) {
  const Values names = place_columns(places)[0].values;
  return {{"origin", names}, {"destination", names}};
}

void write_flows(const std::string& path, const Flows& flows) {
  write_pairs(path, flows,
              [](std::span<const Flow> cells) { return collect<Integers>(cells, &Flow::count); });
}

void write_flows(const std::string& path, const PublishedFlows& flows) {
  write_pairs(path, flows, published_values(flows.cells));
}

void write_tracks(const std::string& path, const Tracks& tracks) {
  Integers numbers(tracks.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::vector<Column> columns{{"user", std::move(numbers)}, time_column(tracks.timeline)};
  append(columns, place_columns(tracks.places));
  const std::size_t up_to_places = columns.size();
  const bool has_confidence = !tracks.confidence.empty();
  if (has_confidence) {
    Numbers shares;
    for (int percent = 0; percent <= 100; ++percent) {
      shares.push_back(percent / 100.0);
    }
    columns.push_back({"confidence", std::move(shares)});
  }
  const auto make_batch = [&](std::size_t first, std::size_t end) {
    const std::size_t size = end - first;
    const std::size_t slots = tracks.timeline.size();
    std::array<Picks, 4> picks{Picks(size), Picks(size), Picks(size), Picks(size)};
    auto& [users, times, places, percents] = picks;
    std::size_t rows = 0;
    for (std::size_t at = first, track = at / slots, slot = at % slots; at < first + size; ++at) {
      users[rows] = track;
      times[rows] = slot;
      places[rows] = tracks.path[at];
      percents[rows] = has_confidence ? tracks.confidence[at] : 0;
      rows += tracks.path[at] != kUnseen ? 1 : 0;
      if (++slot == slots) {
        slot = 0;
        ++track;
      }
    }
    std::ranges::for_each(picks, [&](Picks& column) { column.resize(rows); });
    Batch batch;
    batch.emplace_back(std::move(users));
    batch.emplace_back(std::move(times));
    batch.resize(up_to_places, places);
    if (has_confidence) {
      batch.emplace_back(std::move(percents));
    }
    return batch;
  };
  detail::write_rows(path, columns, Access::kOwnerOnly, tracks.path.size(), make_batch);
}

void write_records(const std::string& path, const Records& records) {
  std::vector<Column> columns{{"user", records.people}, {"time", Times{records.clock, {}}}};
  append(columns, records.places.names.empty() ? coordinate_columns(records.places)
                                               : place_columns(records.places));
  const std::size_t up_to_places = columns.size();
  if (!records.amounts.empty()) {
    columns.push_back({"amount", Numbers()});
  }
  const auto make_batch = [&](std::size_t first, std::size_t end) {
    auto [rows, people] = batch_of(records.rows, first, end);
    std::vector<Clock::Period> periods;
    const auto with_offset = [&](const Record& row) {
      const auto period = std::ranges::find_if(periods, [&](const Clock::Period& known) {
        return row.time >= known.begin && row.time < known.end;
      });
      return Slot{row.time, period != periods.end()
                                ? period->offset
                                : periods.emplace_back(records.clock.period_at(row.time)).offset};
    };
    Batch batch;
    batch.emplace_back(std::move(people));
    batch.emplace_back(Values(Times{records.clock, collect<std::vector<Slot>>(rows, with_offset)}));
    batch.resize(up_to_places, collect<Picks>(rows, &Record::place));
    if (!records.amounts.empty()) {
      batch.emplace_back(
          Values(Numbers(records.amounts.begin() + first, records.amounts.begin() + end)));
    }
    return batch;
  };
  detail::write_rows(path, columns, Access::kOwnerOnly, records.rows.items.size(), make_batch);
}

}  // namespace ashtrace
