#include "ashtrace/io/trip_writer.hpp"

#include <algorithm>
#include <limits>

#include "ashtrace/io/detail/row_batches.hpp"
#include "ashtrace/io/table_writer.hpp"

namespace ashtrace {
namespace {

/// The columns of both ends, each with a blank after its last value.
std::vector<Column> trip_columns(Places places, Times times) {
  times.values.push_back(kBlankTime);
  std::vector<Column> of_end{{"time", std::move(times)}};
  if (places.frame == Frame::kNone) {
    places.names.emplace_back();
    of_end.push_back({"place", std::move(places.names)});
  } else {
    places.positions.emplace_back();
    std::ranges::move(coordinate_columns(places), std::back_inserter(of_end));
  }
  std::vector<Column> columns;
  for (const char* end : {"start_", "end_"}) {
    for (const Column& column : of_end) {
      columns.push_back({end + column.name, column.values});
    }
  }
  return columns;
}

void add_places(Picks picks, const Places& places, Batch& batch) {
  std::ranges::replace(picks, kUnseen, static_cast<PlaceId>(places.size()));
  batch.insert(batch.end(), places.frame == Frame::kNone ? 1 : 2, picks);
}

}  // namespace

void write_trips(const std::string& path, const Trips& trips) {
  std::vector<Column> columns = trip_columns(trips.places, {trips.clock, {}});
  if (trips.has_riders) {
    Texts people = trips.people;
    people.emplace_back();
    columns.insert(columns.begin(), {"user", std::move(people)});
  }
  const auto make_batch = [&](std::size_t first, std::size_t last) {
    const std::size_t size = last - first;
    Batch batch;
    if (trips.has_riders) {
      Picks riders(trips.riders.begin() + first, trips.riders.begin() + first + size);
      std::ranges::replace(riders, kNoRider, static_cast<PersonId>(trips.people.size()));
      batch.emplace_back(std::move(riders));
    }
    for (const Record Trip::* end : {&Trip::start, &Trip::end}) {
      Times times{trips.clock, {}};
      Picks places;
      for (const Trip& trip : std::span(trips.rows).subspan(first, size)) {
        const auto [time, place] = trip.*end;
        times.values.push_back(time == kNoTime ? kBlankTime
                                               : Slot{time, trips.clock.period_at(time).offset});
        places.push_back(place);
      }
      batch.emplace_back(Values(std::move(times)));
      add_places(std::move(places), trips.places, batch);
    }
    return batch;
  };
  detail::write_rows(path, columns, Access::kOwnerOnly, trips.rows.size(), make_batch);
}

void write_trips(const std::string& path, const TripRelease& release) {
  std::vector<std::uint64_t> starts{0};
  starts.reserve(release.groups.size() + 1);
  for (const TripGroup& group : release.groups) {
    starts.push_back(starts.back() + group.size);
  }
  const auto make_batch = [&](std::size_t first, std::size_t last) {
    const std::size_t size = last - first;
    const std::size_t first_group = std::ranges::upper_bound(starts, first) - starts.begin() - 1;
    Batch batch;
    for (const Record Trip::* end : {&Trip::start, &Trip::end}) {
      Picks times(size);
      Picks places(size);
      for (std::size_t row = 0, group = first_group; row < size; ++row) {
        const Record& record = release.groups[group].trip.*end;
        times[row] = std::min<std::size_t>(record.time, release.times.size());
        places[row] = record.place;
        group += first + row + 1 == starts[group + 1] ? 1 : 0;
      }
      batch.emplace_back(std::move(times));
      add_places(std::move(places), release.places, batch);
    }
    return batch;
  };
  detail::write_rows(path, trip_columns(release.places, {release.clock, release.times}),
                     Access::kOwnerOnly, starts.back(), make_batch);
}

}  // namespace ashtrace
