#include "ashtrace/io/trace_reader.hpp"

#include <algorithm>
#include <utility>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/io/detail/scanned_rows.hpp"
#include "ashtrace/io/detail/trip_rows.hpp"

namespace ashtrace {
namespace detail {
namespace {

/// For each of a share's people, the number of their rows, and later where the next one goes.
using Cursors = std::vector<std::size_t>;

Cursors count_by_person(const RowShare& share) {
  Cursors counts(share.person_of.size());
  const bool loses_rows = std::ranges::find(share.place_of, kUnseen) != share.place_of.end();
  for (const std::span<const CodedRow> chunk : share.rows.chunks()) {
    for (const CodedRow& row : chunk) {
      counts[row.person] += !loses_rows || share.place_of[row.place] != kUnseen ? 1 : 0;
    }
  }
  return counts;
}

/// Gives each share its own stretch of each person's rows, and drops people who have none.
void make_room(TraceRows& rows, std::vector<Cursors>& cursors, Records& records) {
  std::vector<std::size_t> next(rows.people.size());
  const auto for_each_count = [&](const auto& visit) {
    for (std::size_t i = 0; i < cursors.size(); ++i) {
      for (std::size_t code = 0; code < cursors[i].size(); ++code) {
        visit(next[rows.shares[i].person_of[code]], cursors[i][code]);
      }
    }
  };
  for_each_count([](std::size_t& total, std::size_t count) { total += count; });
  for (std::size_t person = 0; person < next.size(); ++person) {
    if (const std::size_t count = std::exchange(next[person], records.rows.starts.back());
        count > 0) {
      records.people.push_back(std::move(rows.people[person]));
      records.rows.starts.push_back(next[person] + count);
    }
  }
  for_each_count(
      [](std::size_t& start, std::size_t& count) { start += std::exchange(count, start); });
}

void scatter(const RowShare& share, Cursors& cursors, Records& records) {
  // Rows in order of time go all over memory, so their targets are fetched ahead.
  constexpr std::size_t kAhead = 16;
  Record* const items = records.rows.items.data();
  for (std::size_t chunk = 0; chunk < share.rows.chunks().size(); ++chunk) {
    const std::span<const CodedRow> rows = share.rows.chunks()[chunk];
    const double* amounts =
        records.amounts.empty() ? nullptr : share.amounts.chunks()[chunk].data();
    const std::uint32_t* known =
        records.known.empty() ? nullptr : share.known.chunks()[chunk].data();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + 2 * kAhead < rows.size()) {
        __builtin_prefetch(&cursors[rows[i + 2 * kAhead].person]);
        __builtin_prefetch(items + cursors[rows[i + kAhead].person], 1);
      }
      const PlaceId place = share.place_of[rows[i].place];
      if (place == kUnseen) {
        continue;
      }
      const std::size_t at = cursors[rows[i].person]++;
      items[at] = {rows[i].time, place};
      if (amounts != nullptr) {
        records.amounts[at] = amounts[i];
      }
      if (known != nullptr) {
        records.known[at] = share.known_of[known[i]];
      }
    }
  }
}

}  // namespace

Records to_records(TraceRows& rows) {
  Records records{.places = std::move(rows.places),
                  .clock = rows.clock,
                  .known_values = std::move(rows.known_values)};
  for (std::string& values : records.known_values) {
    values.pop_back();
  }
  std::vector<Cursors> cursors(rows.shares.size());
  const std::optional<TripSummary>& trips = rows.summary.trips;
  const std::size_t count =
      trips ? 2 * rows.summary.rows_used - trips->without_start - trips->without_end
            : rows.summary.rows_used;
  parallel_tasks(cursors.size() + 1, [&](std::size_t i) {
    if (i == 0) {
      assign_large(records.rows.items, count, {});
    } else {
      cursors[i - 1] = count_by_person(rows.shares[i - 1]);
    }
  });
  make_room(rows, cursors, records);
  if (rows.summary.columns.contains("amount")) {
    assign_large(records.amounts, count, {});
  }
  if (rows.summary.columns.contains("known")) {
    assign_large(records.known, count, {});
  }
  parallel_tasks(cursors.size(), [&](std::size_t i) {
    scatter(rows.shares[i], cursors[i], records);
    rows.shares[i] = {};
  });
  sort_rows(records);
  return records;
}

std::size_t count_padded(const std::vector<std::string>& ids) {
  return std::ranges::count_if(ids, [&](const std::string& id) {
    const std::string bare = without_decimals(id);
    return bare.size() < id.size() && std::ranges::binary_search(ids, bare);
  });
}

void add_doubts(std::size_t people, std::size_t padded_people, const Places& places,
                ReadSummary& summary) {
  if (summary.rows_used >= 20 && people == summary.rows_used && !summary.are_people_trips()) {
    summary.notes.push_back(formatted(
        "Every row has another ID in column '{}'; if it only numbers the rows, name the column of "
        "people with --user.",
        summary.columns["user"]));
  }
  if (summary.rows_used >= 20 && places.size() == 1 && summary.grid && !summary.grid->is_exact()) {
    summary.notes.emplace_back("All rows are in one cell; a finer --grid would tell them apart.");
  }
  for (const auto& [padded, word] :
       {std::pair(padded_people, "person"), std::pair(count_padded(places.names), "place")}) {
    if (padded > 0) {
      summary.notes.push_back(formatted(
          "{} from another only by spaces around it or a \".0\", and so counts as another {}.",
          counted(padded, "ID differs", "IDs each differ"), word));
    }
  }
}

}  // namespace detail

std::string describe_cause(const std::string& cause) {
  static const std::map<std::string, std::string> kWords = {
      {"no_person", "with no person"},
      {"no_time", "with no time"},
      {"nonexistent_time", "at a time that the clocks skipped"},
      {"time_out_of_range", "at a time outside 1970 to 2105"},
      {"no_position", "with no position"},
      {"no_fix", "at (0, 0), which means no fix"},
      {"off_globe", "off the globe"},
      {"far_from_places", "over 50 km from any of the places"},
      {"unknown_place", "at a place that isn't listed"},
      {"place_closed", "at a place that wasn't open then"},
      {"outside_zones", "in none of the zones"},
      {"outside_domain", "outside the domain"},
  };
  const auto words = kWords.find(cause);
  return words == kWords.end() ? cause : words->second;
}

TraceReading read_traces(const TraceSource& source) {
  detail::TraceRows rows = detail::read_rows(source, detail::RowUse::kTraces);
  TraceReading reading{
      rows.summary.are_people_trips() ? detail::to_trip_records(rows) : detail::to_records(rows),
      std::move(rows.summary)};
  const Records& records = reading.records;
  detail::add_doubts(records.people.size(), detail::count_padded(records.people), records.places,
                     reading.summary);
  return reading;
}

}  // namespace ashtrace
