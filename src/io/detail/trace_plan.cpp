#include "ashtrace/io/detail/trace_plan.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/trace_files.hpp"
#include "ashtrace/io/geojson.hpp"
#include "ashtrace/io/places_reader.hpp"

namespace ashtrace::detail {
namespace {

const char* frame_name(Frame frame) {
  return frame == Frame::kNone ? "no coordinates" : frame == Frame::kDegrees ? "degrees" : "metres";
}

std::optional<Grid> grid_for(const TraceSource& source) {
  if (source.at_own_resolution) {
    return std::nullopt;
  }
  if (source.grid) {
    return read_grid(*source.grid);
  }
  return source.onto ? Grid::behind(*source.onto) : std::nullopt;
}

/// The columns that were found for the time and, where it is spread over more, its other parts.
std::vector<std::size_t> with_other_parts(const Header& header, std::vector<std::size_t> columns) {
  if (columns.empty()) {
    return columns;
  }
  const auto find = [&](const char* part) { return Role{part, {part}}.find(header); };
  if (columns.front() == find("day") && find("month")) {
    columns.insert(columns.begin(), *find("month"));
    if (const auto year = find("year")) {
      columns.insert(columns.begin(), *year);
    }
  }
  if (columns.size() > 1 && columns.back() == find("hour") && find("minute")) {
    columns.push_back(*find("minute"));
    if (const auto second = find("second")) {
      columns.push_back(*second);
    }
  }
  return columns;
}

/// As --time year,month,day,clock names them.
std::vector<std::size_t> find_given_parts(const Header& header, const std::string& given) {
  std::vector<std::size_t> columns;
  std::string plain;
  for (const auto part : std::views::split(given, ',')) {
    const std::string name(part.begin(), part.end());
    columns.push_back(*Role{"time", {}, name}.find(header));
    plain += plain_name(name) + ',';
  }
  if (!plain.starts_with("year,month,day,") && !plain.starts_with("month,day,")) {
    throw UsageError(formatted(
        "--time must name one column, or DATE,TIME, or start with year,month,day; not '{}'",
        given));
  }
  return columns;
}

std::vector<std::size_t> find_all_of_time(const Header& header,
                                          const std::optional<std::string>& given) {
  if (!given) {
    return with_other_parts(header, find_time(header, {}));
  }
  return std::ranges::count(*given, ',') > 1 ? find_given_parts(header, *given)
                                             : find_time(header, given);
}

/// A network uses a cell's number again in each location area. Places from a list have the names
/// that it gives them.
std::optional<std::size_t> find_location_area(const Header& header, std::size_t name,
                                              const TraceSource& source) {
  const Role cell{"cell", {"cell", "cellid", "ci", "cid"}};
  const auto has_area = [](const std::string& place) {
    return place.find('-') != std::string::npos;
  };
  const bool is_listed =
      source.places || (source.onto && std::ranges::none_of(source.onto->names, has_area));
  return is_listed || !cell.fits(plain_name(header.names[name]))
             ? std::nullopt
             : Role{"location area", {"lac", "lacid"}}.find(header);
}

/// Other commands notice when every row has another ID. A private release may not look, and would
/// protect one row or one trip in the name of a person.
void check_is_person(const Header& header, const ReadSummary& columns, bool are_trips) {
  constexpr std::array<std::string_view, 5> kDoubtful{"id", "track", "trackid", "trajid",
                                                      "trajectoryid"};
  const std::string& name = columns.columns.at("user");
  const std::string plain = plain_name(name);
  if (are_trips
          ? plain == "uid"
          : std::ranges::count(kDoubtful, plain) > 0 && !columns.columns_not_assessed.empty()) {
    throw InputError(formatted(
        "{}: the column '{}' may number rows or trips, and a private release must know "
        "whose each row is; name the column of people with --user, even if it is that one",
        header.path, name));
  }
}

}  // namespace

Frame frame_in(const Header& header, const TraceSource& source) {
  const auto trip = find_trip_columns(header, source);
  const auto columns =
      trip ? trip->start.coordinates : find_coordinates(header, source.lat, source.lon);
  return !columns ? Frame::kNone : columns->are_degrees ? Frame::kDegrees : Frame::kMetres;
}

TracePlan::TracePlan(const TraceSource& trace_source, RowUse row_use, const Header& first,
                     const ReadFiles& files)
    : source(trace_source),
      use(row_use),
      grid(files.grid ? files.grid : grid_for(source)),
      first_names_(first.names) {
  if (const auto trip = use == RowUse::kTracks ? std::nullopt : find_trip_columns(first, source)) {
    plan_trip(*trip);
  } else if (use == RowUse::kTrips) {
    refuse_header(first, "has no columns for the start and the end of a trip",
                  "name them with --trip-start and --trip-end");
  } else {
    plan_trace(first);
  }
  plan_places(first, files);
  if (source.amount) {
    amount = add("amount", *Role{"amount", {}, source.amount}.find(first));
  }
  for (const std::string& name : source.known) {
    known.push_back(add("known", *Role{"known value", {}, name}.find(first)));
  }
  if (const auto column = Role{"confidence", {"confidence"}}.find(first);
      column && use == RowUse::kTracks) {
    confidence = add("confidence", *column);
  }
  if (source.is_domain_declared && !user_column(source) && user) {
    ReadSummary columns;
    describe_columns(first, columns);
    check_is_person(first, columns, has_trips());
  }
}

std::size_t TracePlan::add(const std::string& word, std::size_t column) {
  sources_.push_back({word, column});
  return sources_.size() - 1;
}

void TracePlan::add_time(const std::string& end, const std::vector<std::size_t>& columns,
                         std::vector<std::size_t>& indices) {
  for (const std::size_t column : columns) {
    indices.push_back(add(end + (column == columns.back() ? "time" : "date"), column));
  }
}

PlaceRules TracePlan::add_place(const std::string& end, const EndColumns& columns) {
  const auto& coordinates = columns.coordinates;
  // Naming the coordinates and not the place says which of them is meant.
  const bool wants_coordinates = (source.lat || source.lon) && !source.place;
  const bool goes_by_coordinates = coordinates && (wants_coordinates || (grid && !source.places));
  PlaceRules rules;
  if (columns.name && !goes_by_coordinates) {
    rules.name = add(end + "place", *columns.name);
  }
  if (coordinates) {
    rules.frame = coordinates->are_degrees ? Frame::kDegrees : Frame::kMetres;
    rules.coordinates = {add(end + (coordinates->are_degrees ? "lat" : "y"), coordinates->north),
                         add(end + (coordinates->are_degrees ? "lon" : "x"), coordinates->east)};
  }
  return rules;
}

void TracePlan::plan_trace(const Header& first) {
  const auto people = user_role(user_column(source)).find(first);
  if (!people) {
    refuse_without_people(first, source);
  }
  user = add("user", *people);
  if (source.needs_times) {
    add_time("", find_all_of_time(first, source.time), time);
    if (time.empty()) {
      refuse_header(first, "has no column for the time", "name it with --time");
    }
  }
  const auto coordinates = find_coordinates(first, source.lat, source.lon);
  const auto name = place_role(source.place, coordinates.has_value()).find(first);
  if (!name && !coordinates) {
    refuse_header(first, "has no column for the position",
                  "name it with --lat and --lon, or with --place");
  }
  place = add_place("", {{}, name, coordinates});
  if (const auto area = place.name ? find_location_area(first, *name, source) : std::nullopt) {
    location_area = add("place", *area);
  }
}

void TracePlan::plan_trip(const TripColumns& trip) {
  if (trip.rider) {
    user = add("user", *trip.rider);
  }
  if (source.needs_times) {
    add_time("start_", trip.start.time, time);
    if (trip.end.time == trip.start.time) {
      end_time = time;
    } else {
      add_time("end_", trip.end.time, end_time);
    }
  }
  const std::size_t first = sources_.size();
  place = add_place("start_", trip.start);
  end_shift = sources_.size() - first;
  add_place("end_", trip.end);
}

Places TracePlan::listed_places(const ReadFiles& files) const {
  return files.places ? *files.places : history_ ? history_->places() : read_places(source);
}

void TracePlan::plan_unnamed(const ReadFiles& files) {
  place.keeps_pairs = is_finest();
  place.names_the_rest = !is_finest();
  place.grid = source.at_own_resolution ? Grid() : Grid::default_for(place.frame);
  if (source.places && !is_finest()) {
    listed_ = listed_places(files);
    if (listed_.frame == place.frame &&
        std::ranges::any_of(listed_.positions, &Position::is_located)) {
      snapper_ = std::make_unique<Snapper>(listed_, place.history);
      place.snapper = snapper_.get();
    }
  }
}

void TracePlan::plan_places(const Header& first, const ReadFiles& files) {
  zone = source.zone || first.zone.empty() ? source.zone : first.zone;
  if (source.places && !files.places && (!is_finest() || place.coordinates.empty())) {
    history_ = PlaceHistory::read(*source.places, source.encoding, zone, source.time_format);
    place.history = history_ ? &*history_ : nullptr;
  }
  if (place.name) {
    if (has_trips() && !place.coordinates.empty()) {
      plan_unnamed(files);
    }
    return;
  }
  if (source.places && !is_finest()) {
    snapped_to = listed_places(files);
  } else if (source.onto && !grid && !source.at_own_resolution) {
    snapped_to = source.onto;
  }
  if (snapped_to) {
    if (snapped_to->frame != place.frame ||
        std::ranges::none_of(snapped_to->positions, &Position::is_located)) {
      throw InputError(formatted(
          "{} has {}, but the places that its rows are to be put at have {}", first.path,
          frame_name(place.frame),
          frame_name(snapped_to->frame == place.frame ? Frame::kNone : snapped_to->frame)));
    }
    if (source.places || source.is_domain_declared) {
      snapper_ = std::make_unique<Snapper>(*snapped_to, place.history);
      place.snapper = snapper_.get();
      return;
    }
    // Whether the rows are at those places shows only once they are read.
    snapped_to.reset();
    grid = Grid();
  }
  if (!grid) {
    const bool is_exact = source.at_own_resolution || use == RowUse::kTracks;
    grid = is_exact ? Grid() : Grid::default_for(place.frame);
  }
  grid->check_fits(place.frame);
  place.grid = *grid;
}

std::vector<std::size_t> TracePlan::choose_for_trips(const Header& header) const {
  TraceSource unlisted = source;
  // Only the columns are wanted, so the file of places need not be read again.
  unlisted.at_own_resolution = true;
  const TracePlan other(unlisted, RowUse::kTrips, header, {grid, Places()});
  if (!std::ranges::equal(sources_, other.sources_, {}, &Source::word, &Source::word)) {
    refuse_header(header, "doesn't give its trips as the first file does",
                  "files that are read together need the same kinds of column");
  }
  std::vector<std::size_t> columns(sources_.size());
  std::ranges::transform(other.sources_, columns.begin(), &Source::column);
  return columns;
}

std::vector<std::size_t> TracePlan::choose(const Header& header) const {
  if (has_trips()) {
    return choose_for_trips(header);
  }
  std::vector<Role> usual = coordinate_roles({}, {});
  usual.insert(usual.end(), {user_role({}), place_role({}, false), {}});
  for (const Role& role : time_roles({})) {
    usual.back().names.insert(usual.back().names.end(), role.names.begin(), role.names.end());
  }
  std::vector<std::size_t> columns;
  for (const auto& [word, column] : sources_) {
    const std::string plain = plain_name(first_names_[column]);
    const auto is_same = [&](const std::string& name) { return plain_name(name) == plain; };
    const auto role = std::ranges::find_if(usual, [&](const Role& r) { return r.fits(plain); });
    if (header.names == first_names_) {
      columns.push_back(column);
    } else if (std::ranges::any_of(header.names, is_same) || role == usual.end() ||
               time.size() > 1) {
      columns.push_back(*Role{word, {}, first_names_[column]}.find(header));
    } else {
      columns.push_back(Role{word, role->names}.require(
          header, "files that are read together need the same kinds of column"));
    }
  }
  return columns;
}

std::vector<std::size_t> TracePlan::choose_times(const Header& header) const {
  const std::vector<std::size_t> all = choose(header);
  return {all.begin() + time.front(), all.begin() + (has_trips() ? end_time : time).back() + 1};
}

void TracePlan::describe_columns(const Header& first, ReadSummary& summary) const {
  for (const auto& [word, column] : sources_) {
    std::string& names = summary.columns[word];
    names += (names.empty() ? "" : ", ") + first.names[column];
  }
  for (std::size_t column = 0; column < first.names.size(); ++column) {
    if (std::ranges::find(sources_, column, &Source::column) == sources_.end() &&
        !first.names[column].empty()) {
      summary.columns_not_assessed.push_back(first.names[column]);
    }
  }
}

}  // namespace ashtrace::detail
