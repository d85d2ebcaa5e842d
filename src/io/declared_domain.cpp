#include "ashtrace/io/declared_domain.hpp"

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/geo/area.hpp"
#include "ashtrace/io/detail/header_signs.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/io/detail/time_rules.hpp"
#include "ashtrace/io/detail/trace_files.hpp"
#include "ashtrace/io/detail/trace_plan.hpp"
#include "ashtrace/io/geojson.hpp"
#include "ashtrace/io/places_reader.hpp"
#include "ashtrace/model/keep_rows.hpp"

namespace ashtrace {
namespace {

detail::WrittenTime parse_limit(std::string_view option, const std::string& text) {
  const auto time = detail::parse_written_time(text, detail::DateOrder::kUnknown);
  if (!time || !time->has_date || time->depends_on_order || time->local < 0 ||
      time->local > detail::kEndOfTime) {
    throw UsageError(formatted(
        "{} must be a time from 1970 to 2105 such as 2024-04-01 or 2024-04-01T06:00, not '{}'",
        option, text));
  }
  return *time;
}

Seconds instant_of(const detail::WrittenTime& time, const Clock& clock) {
  return time.offset ? time.local - *time.offset : clock.first_instant_from(time.local);
}

Clock declared_clock(const std::optional<std::string>& zone, const detail::WrittenTime& from,
                     const detail::WrittenTime& to) {
  if (zone) {
    return Clock::of_zone(*zone);
  }
  if (from.offset != to.offset) {
    throw UsageError(
        "--from and --to have different offsets from UTC; name the local time zone, as in --zone "
        "Europe/Berlin");
  }
  return from.offset ? Clock::of_offset(*from.offset) : Clock();
}

std::vector<Polygon> read_area(const std::string& argument, Frame frame) {
  if (!is_geojson(argument)) {
    return {parse_box(argument, frame)};
  }
  Shapes shapes = read_geojson(argument);
  if (shapes.frame != frame) {
    throw UsageError("--area and the positions must both be in degrees, or both in metres");
  }
  std::vector<Polygon> area;
  area.reserve(shapes.polygons.size());
  for (NamedPolygon& each : shapes.polygons) {
    area.push_back(std::move(each.polygon));
  }
  return area;
}

void declare_area(const TraceSource& source, const std::string& area, Domain& domain) {
  if (domain.grid ? domain.grid->is_exact() || domain.grid->zones() != nullptr
                  : source.places.has_value()) {
    throw UsageError(
        "--area needs a --grid such as h3:8 or 500m; listed places and zones need no --area");
  }
  const Frame frame =
      source.places ? domain.places.frame : detail::frame_in(detail::peek_header(source), source);
  domain.grid = domain.grid.value_or(Grid::default_for(frame));
  domain.grid->check_fits(frame);
  domain.places = cells_covering(*domain.grid, frame, read_area(area, frame));
}

/// Every listed place is published with no noise, so rows of traces must not pass for the list.
bool holds_traces(const detail::Header& list, const detail::Header& traces) {
  const auto has = [&](const detail::Role& role) { return has_column(list, role); };
  return list.names == traces.names || detail::find_trip_columns(list, {}) ||
         (has(detail::sure_user_role({})) && std::ranges::any_of(detail::time_roles({}), has));
}

/// Other commands take the column of the list that fits the rows.
void check_names_agree(const detail::Header& list, const std::string& name) {
  const auto taken = detail::listed_name_role().find(list);
  const detail::Role same{"place", {detail::plain_name(name)}};
  if (taken && has_column(list, same) && !same.fits(detail::plain_name(list.names[*taken]))) {
    throw InputError(
        formatted("{} has both '{}' and '{}', and a private release can't let the rows decide "
                  "which names the places; keep only the one that the traces use",
                  list.path, list.names[*taken], name));
  }
}

Places read_public_places(const TraceSource& source) {
  const detail::Header traces = detail::peek_header(source);
  const detail::Header list =
      detail::peek_header({.paths = {*source.places}, .encoding = source.encoding});
  if (holds_traces(list, traces)) {
    throw UsageError(
        formatted("--places {} has the columns of traces, so the release would show where people "
                  "were, with no noise; list the places from public facts, or give --area",
                  *source.places));
  }
  Places listed = read_places(source);
  // Else every row would be dropped, and the budget spent on noise.
  const detail::TracePlan plan(source, detail::RowUse::kTraces, traces);
  if (plan.place.name && listed.names.empty()) {
    throw InputError(formatted(
        "{} has no column of names; call the one that the traces use 'place'", *source.places));
  }
  if (plan.place.name && !plan.has_trips()) {
    check_names_agree(list, traces.names[plan.choose(traces)[*plan.place.name]]);
  }
  return listed;
}

void declare_places(const TraceSource& source, const std::optional<std::string>& area,
                    Domain& domain) {
  if (source.grid) {
    domain.grid = read_grid(*source.grid);
  }
  if (source.places) {
    domain.places = read_public_places(source);
  }
  if (area) {
    declare_area(source, *area, domain);
  } else if (domain.grid && domain.grid->zones() != nullptr) {
    domain.places = domain.grid->zones()->places();
  } else if (domain.grid && source.places) {
    domain.places = lay_grid(*domain.grid, domain.places).places;
  }
  if (domain.places.size() == 0) {
    throw UsageError(
        "a private release can't take its places from the data, as one visitor would show; give "
        "--places FILE, --grid ZONES.geojson, or --area WEST,SOUTH,EAST,NORTH with a --grid");
  }
}

/// With no zone declared, the release is in wall time, which times in UTC can stand for. An offset
/// found in the rows would make the slots depend on who is in the data.
void check_is_wall_time(const Clock& clock, const Period& period) {
  if (const Clock::Period even = clock.period_at(period.from);
      even.offset != 0 || even.end < period.to) {
    throw InputError(
        "the times have an offset from UTC, and a private release can't take its time zone from "
        "the data; name it, as in --zone Europe/Berlin or --zone +09:00");
  }
}

/// For Clock::of_zone. Wall time is read as UTC is.
std::string clock_zone(const Clock& clock) {
  const std::string name = clock.name();
  return !clock.has_offsets() || name.starts_with("UTC") ? format_offset(clock.period_at(0).offset)
                                                         : name;
}

}  // namespace

Charge Domain::charge(const Budget& budget, PrivacyUnit unit) const {
  const Clock& clock = timeline.clock;
  const Seconds start = period.from + clock.period_at(period.from).offset;
  Charge charge{budget, start, start, unit, clock_zone(clock), period.from, period.to - 1};
  charge.cover(clock);
  return charge;
}

Domain declare_domain(const TraceSource& source, const DomainOptions& options) {
  const SlotLength length = SlotLength::parse(options.slot);
  const detail::WrittenTime from = parse_limit("--from", options.from);
  const detail::WrittenTime to = parse_limit("--to", options.to);
  const Clock clock = declared_clock(source.zone, from, to);
  Domain domain{.period = {instant_of(from, clock), instant_of(to, clock)}};
  declare_places(source, options.area, domain);
  domain.timeline = slots_of(domain.period, clock, length, domain.places.size());
  return domain;
}

TraceSource Domain::confine(TraceSource source) const {
  source.is_domain_declared = true;
  if (grid) {
    source.grid = grid->name();
    source.onto = places;
  }
  if (!source.zone && timeline.clock.has_offsets()) {
    source.zone = format_offset(timeline.clock.period_at(0).offset);
  }
  return source;
}

void Domain::adopt(Places& read_places, Clock& read_clock) const {
  if (read_places.names != places.names || read_places.size() != places.size()) {
    throw std::logic_error("the rows were not put at the declared places");
  }
  if (!timeline.clock.has_offsets()) {
    check_is_wall_time(read_clock, period);
  }
  read_places = places;
  read_clock = timeline.clock;
}

RowsWithin read_within(const TraceSource& source, const Domain& domain) {
  auto [records, summary] = read_traces(domain.confine(source));
  if (summary.are_people_trips()) {
    throw InputError(
        "these trips have no ID, so nothing bounds what one person adds to the counts; name the "
        "column of riders with --user, or use protect flows, which can protect each trip");
  }
  domain.adopt(records.places, records.clock);
  keep_rows(records, [&](const Record& row) {
    return row.time >= domain.period.from && row.time < domain.period.to;
  });
  return {std::move(records), summary.columns.at("user")};
}

}  // namespace ashtrace
