#include "ashtrace/commands/score.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/tracks_reader.hpp"
#include "ashtrace/model/track_counts.hpp"
#include "ashtrace/recovery/score.hpp"
#include "ashtrace/recovery/truth_fit.hpp"
#include "ashtrace/report/input_json.hpp"
#include "ashtrace/report/score_json.hpp"
#include "ashtrace/report/score_text.hpp"

namespace ashtrace {
namespace {

/// The control is a recovery of its own, so past this many points it is run only on request.
constexpr std::size_t kMostPointsForControl = 1'000'000;

using ControlMethod = std::optional<RecoveryMethod>;

ControlMethod parse_control(std::string_view text) {
  return parse_choice<ControlMethod>(
      "--control", text,
      {{"best", RecoveryMethod::kBest}, {"paper", RecoveryMethod::kPaper}, {"none", std::nullopt}});
}

ControlMethod default_control(const Tracks& tracks, const Traces& truth) {
  if (truth.people.size() < 2 || truth.timeline.length.seconds() >= kDay ||
      !truth.places.are_all_located() ||
      truth.people.size() * truth.timeline.size() > kMostPointsForControl) {
    return std::nullopt;
  }
  return tracks.confidence.empty() ? RecoveryMethod::kPaper : RecoveryMethod::kBest;
}

/// The tracks and the truth, at one resolution.
struct Sides {
  Tracks tracks;
  TraceReading truth;
};

void regrid(Tracks& tracks, const Grid& grid) {
  grid.check_fits(tracks.places.frame);
  PlaceMap map = lay_grid(grid, tracks.places);
  tracks.places = std::move(map.places);
  for (PlaceId& place : tracks.path) {
    place = place == kUnseen ? kUnseen : map.place_of[place];
  }
}

Sides read_sides(const ScoreCommandOptions& options) {
  TraceSource source = options.truth;
  const auto length = options.slot ? std::optional(SlotLength::parse(*options.slot)) : std::nullopt;
  ReadSummary of_tracks;
  const auto read = [&](const std::optional<std::string>& grid) {
    TracksReading reading =
        read_tracks({.paths = {options.recovered}, .grid = grid, .zone = source.zone}, length);
    of_tracks = std::move(reading.summary);
    return std::move(reading.tracks);
  };
  Tracks tracks = read({});

  // Tracks name their zones, whose centres may lie outside them.
  std::optional<Grid> grid;
  if (source.grid && geojson_path(*source.grid).empty()) {
    grid = Grid::parse(*source.grid);
  }
  // Cells of two grids don't nest, so the truth goes by way of the tracks' cells, as they do.
  const std::optional<Grid> own = Grid::behind(tracks.places);
  const bool goes_by_own = grid && own && !own->is_exact() && own != grid;
  if (goes_by_own) {
    source.grid.reset();
  } else if (grid && !own && (!tracks.places.are_all_located() || !of_tracks.notes.empty())) {
    // The reading has merged rows, or lost them, that the grid may tell apart.
    tracks = read(source.grid);
  } else if (grid && own != grid) {
    regrid(tracks, *grid);
  }
  source.onto = tracks.places;
  TraceReading truth = read_traces(source);
  if (goes_by_own) {
    regrid(tracks, *grid);
    truth.records = regrid(std::move(truth.records), *grid);
    truth.summary.grid = grid;
    truth.summary.notes.push_back(formatted(
        "The tracks are in cells of {}, so the rows were put in those first.", own->name()));
  }
  for (const auto& [cause, rows] : of_tracks.left_out) {
    truth.summary.notes.push_back(formatted("Left out of the tracks: {} {}.",
                                            counted(rows, "row", "rows"), describe_cause(cause)));
  }
  // The truth's slots must start from the same midnight, whatever offset it was written with.
  const Clock& clock = tracks.timeline.clock;
  if (clock.has_offsets() && truth.records.clock.has_offsets() &&
      std::ranges::all_of(tracks.timeline.slots, [&](const Slot& slot) {
        return clock.period_at(slot.start).offset == slot.offset;
      })) {
    truth.records.clock = clock;
  }
  return {std::move(tracks), std::move(truth)};
}

}  // namespace

Outcome run_score(const ScoreCommandOptions& options) {
  const Pairing pairing = parse_pairing(options.pairing);
  const Gaps gaps = parse_gaps(options.gaps);
  ControlMethod method = parse_control(options.control.value_or("none"));

  auto [tracks, reading] = read_sides(options);
  auto& [records, summary] = reading;
  const Traces truth = to_traces(std::exchange(records, {}), tracks.timeline.length);
  const Counts counts = count_tracks(tracks);
  std::ranges::move(check_truth_fits(counts, truth), std::back_inserter(summary.notes));

  const Score result = score(tracks, truth, {.pairing = pairing, .counts = &counts});
  method = options.control ? method : default_control(tracks, truth);
  std::optional<Control> control;
  if (method) {
    control = run_control(truth, gaps, *method, pairing, options.seed);
  }
  Json json = score_json(result, control);
  json["input"] = input_json(summary, truth);
  return {input_text(summary, truth) + score_text(result, control), to_text(json)};
}

}  // namespace ashtrace
