#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/io/detail/place_coder.hpp"
#include "ashtrace/io/detail/table.hpp"
#include "ashtrace/io/detail/trace_rows.hpp"
#include "ashtrace/io/detail/trip_columns.hpp"

namespace ashtrace::detail {

/// Opens the source's files, knowing their headers by the names of traces' columns.
Table open_traces(const TraceSource& source);

/// What the coordinates under this header are in.
Frame frame_in(const Header& header, const TraceSource& source);

/// The files that the options name, read already: for a machine that doesn't have them.
struct ReadFiles {
  std::optional<Grid> grid;
  std::optional<Places> places;
};

/// What is read from which column, as the options and the first header decide.
class TracePlan {
 public:
  TracePlan(const TraceSource& source, RowUse use, const Header& first,
            const ReadFiles& files = {});

  /// The columns of any of the files, in the order of the indices below.
  std::vector<std::size_t> choose(const Header& header) const;

  /// The columns of its time alone.
  std::vector<std::size_t> choose_times(const Header& header) const;

  void describe_columns(const Header& first, ReadSummary& summary) const;

  bool has_trips() const { return end_shift > 0; }

  const TraceSource& source;
  const RowUse use;

  // Indices into a block's columns.
  std::optional<std::size_t> user;
  std::vector<std::size_t> time;
  std::vector<std::size_t> end_time;
  /// How far the place of a trip's end lies after that of its start.
  std::size_t end_shift = 0;
  std::optional<std::size_t> amount;
  std::optional<std::size_t> confidence;
  std::vector<std::size_t> known;
  PlaceRules place;
  /// The location area, within which alone the cell that names the place has a number of its own.
  std::optional<std::size_t> location_area;
  /// That of the options, or else of the first file.
  std::optional<std::string> zone;
  /// The grid that the places end up on, if any.
  std::optional<Grid> grid;
  /// The places that coordinates are snapped to, if they are.
  std::optional<Places> snapped_to;

 private:
  void plan_trace(const Header& first);
  void plan_trip(const TripColumns& trip);
  void add_time(const std::string& end, const std::vector<std::size_t>& columns,
                std::vector<std::size_t>& indices);
  PlaceRules add_place(const std::string& end, const EndColumns& columns);
  void plan_places(const Header& first, const ReadFiles& files);
  Places listed_places(const ReadFiles& files) const;
  void plan_unnamed(const ReadFiles& files);
  std::vector<std::size_t> choose_for_trips(const Header& header) const;
  std::size_t add(const std::string& word, std::size_t column);

  struct Source {
    std::string word;
    std::size_t column;
  };

  /// Whether trips are told apart as finely as their table does, whatever the options say.
  bool is_finest() const { return use == RowUse::kTrips && source.at_own_resolution; }

  std::vector<std::string> first_names_;
  std::vector<Source> sources_;
  /// The places that trips' ends with no name are snapped to.
  Places listed_;
  std::optional<PlaceHistory> history_;
  std::unique_ptr<Snapper> snapper_;
};

}  // namespace ashtrace::detail
