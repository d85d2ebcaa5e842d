#include "ashtrace/io/trip_reader.hpp"

#include <algorithm>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/io/detail/scanned_rows.hpp"
#include "ashtrace/io/detail/trace_files.hpp"
#include "ashtrace/io/detail/trip_columns.hpp"

namespace ashtrace {
namespace {

struct Piece {
  std::uint64_t order;
  const detail::RowShare* share;
  std::span<const detail::CodedRow> rows;
  std::size_t first_trip = 0;
};

/// A trip takes `width` of the rows.
void copy_piece(const Piece& piece, std::size_t width, Trips& trips) {
  const detail::RowShare& share = *piece.share;
  const auto record_at = [&](std::size_t i) {
    return Record{piece.rows[i].time, share.place_of[piece.rows[i].place]};
  };
  for (std::size_t i = 0, at = piece.first_trip; i < piece.rows.size(); i += width, ++at) {
    trips.rows[at] = {record_at(i), width == 2 ? record_at(i + 1) : Record{kNoTime, kUnseen}};
    if (trips.has_riders && piece.rows[i].person != detail::kNoCode) {
      trips.riders[at] = share.person_of[piece.rows[i].person];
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
    for (const auto& [order, block] : share.blocks) {
      pieces.push_back({order, &share, block});
    }
  }
  std::ranges::stable_sort(pieces, {}, &Piece::order);
  const std::size_t width = rows.summary.trips ? 2 : 1;
  for (Piece& piece : pieces) {
    piece.first_trip = count;
    count += piece.rows.size() / width;
  }
  assign_large(trips.rows, count, {});
  assign_large(trips.riders, trips.has_riders ? count : 0, kNoRider);
  parallel_ranges(pieces.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t piece = begin; piece < end; ++piece) {
      copy_piece(pieces[piece], width, trips);
    }
  });
  if (count > rows.summary.rows_used) {
    drop_pointless(trips);
  }
  return {std::move(trips), std::move(rows.summary), partly_read};
}

}  // namespace

bool holds_trips(const TraceSource& source) {
  return detail::find_trip_columns(detail::peek_header(source), source).has_value();
}

TripReading read_trips(const TraceSource& source) {
  return to_trips(detail::read_rows(source, detail::RowUse::kTrips));
}

TripReading read_traces_in_order(const TraceSource& source) {
  TripReading reading = to_trips(detail::read_rows(source, detail::RowUse::kTraces));
  const Trips& rows = reading.trips;
  detail::add_doubts(rows.people.size(), detail::count_padded(rows.people), rows.places,
                     reading.summary);
  return reading;
}

TripReading read_trip_positions(TraceSource source) {
  source.at_own_resolution = true;
  return to_trips(detail::read_rows(source, detail::RowUse::kTrips, false));
}

}  // namespace ashtrace
