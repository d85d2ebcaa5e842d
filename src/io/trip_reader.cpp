#include "ashtrace/io/trip_reader.hpp"

#include <algorithm>
#include <filesystem>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/trace_plan.hpp"

namespace ashtrace {
namespace {

struct Piece {
  const detail::RowShare* share;
  std::span<const detail::CodedRow> rows;
  std::size_t first_trip;
};

void copy_piece(const Piece& piece, Trips& trips) {
  const detail::RowShare& share = *piece.share;
  for (std::size_t i = 0, at = piece.first_trip; i < piece.rows.size(); i += 2, ++at) {
    const detail::CodedRow& start = piece.rows[i];
    const detail::CodedRow& end = piece.rows[i + 1];
    trips.rows[at] = {{start.time, share.place_of[start.place]},
                      {end.time, share.place_of[end.place]}};
    if (trips.has_riders && start.person != detail::kNoCode) {
      trips.riders[at] = share.person_of[start.person];
    }
  }
}

void drop_pointless(Trips& trips) {
  const auto is_pointless = [](const Trip& trip) {
    return !is_point(trip.start) && !is_point(trip.end);
  };
  std::erase_if(trips.riders, [&](const PersonId& rider) {
    return is_pointless(trips.rows[&rider - trips.riders.data()]);
  });
  std::erase_if(trips.rows, is_pointless);
}

TripReading to_trips(detail::TraceRows rows) {
  Trips trips{.places = std::move(rows.places),
              .clock = rows.clock,
              .has_riders = !rows.summary.are_people_trips(),
              .people = std::move(rows.people)};
  std::vector<Piece> pieces;
  std::size_t count = 0;
  std::uint64_t partly_read = 0;
  for (const detail::RowShare& share : rows.shares) {
    partly_read += share.trips_partly_read;
    for (const std::span<const detail::CodedRow> chunk : share.rows.chunks()) {
      pieces.push_back({&share, chunk, count});
      count += chunk.size() / 2;
    }
  }
  assign_large(trips.rows, count, {});
  assign_large(trips.riders, trips.has_riders ? count : 0, kNoRider);
  parallel_tasks(pieces.size(), [&](std::size_t piece) { copy_piece(pieces[piece], trips); });
  if (count > rows.summary.rows_used) {
    drop_pointless(trips);
  }
  return {std::move(trips), std::move(rows.summary), partly_read};
}

}  // namespace

bool holds_trips(const TraceSource& source) {
  for (const std::string& path : source.paths) {
    if (std::error_code ignored; std::filesystem::is_fifo(path, ignored)) {
      throw UsageError(
          formatted("{} is a pipe, and this command reads it twice; save it as a file", path));
    }
  }
  return detail::find_trip_columns(detail::open_traces(source).header(), source).has_value();
}

TripReading read_trips(const TraceSource& source) {
  return to_trips(detail::read_rows(source, detail::RowUse::kTrips));
}

TripReading read_trip_positions(TraceSource source) {
  source.at_own_resolution = true;
  return to_trips(detail::read_rows(source, detail::RowUse::kTrips, false));
}

}  // namespace ashtrace
