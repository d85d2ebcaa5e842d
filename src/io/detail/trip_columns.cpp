#include "ashtrace/io/detail/trip_columns.hpp"

#include <algorithm>
#include <array>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/header_signs.hpp"

namespace ashtrace::detail {
namespace {

using Names = std::vector<std::string>;

/// What one end of a trip is called.
struct EndWords {
  std::string word;
  /// They stand before or after the name of a column, as in "pickup_latitude" and "time_out".
  Names qualifiers;
  /// Whole names.
  Names times;
  Names places;
};

/// A rented bike is checked out at the start, and a smart card at the end.
std::array<EndWords, 2> end_words(bool is_rental) {
  std::array<EndWords, 2> words{
      EndWords{"start",
               {"start", "started", "begin", "from", "origin", "orig", "pickup", "pu", "departure",
                "depart", "dep", "boarding", "board", "entry", "tapin", "tapon", "in", "on"},
               {"start", "started", "departure", "tapin", "tapon"},
               {"origin", "from"}},
      EndWords{"end",
               {"end", "ended", "finish", "finished", "to", "destination", "dest", "dropoff", "do",
                "arrival", "arr", "return", "alighting", "alight", "exit", "tapout", "tapoff",
                "out", "off"},
               {"stoptime", "stopdate", "stoppedat", "end", "ended", "return", "arrival", "tapout",
                "tapoff"},
               {"destination", "to"}}};
  words[is_rental ? 1 : 0].qualifiers.emplace_back("checkin");
  words[is_rental ? 0 : 1].qualifiers.emplace_back("checkout");
  return words;
}

struct EndRoles {
  explicit EndRoles(const EndWords& words)
      : stamp(of(words, "time",
                 {"datetime", "timestamp", "at", "datetimelocal", "localtime", "datetimeutc",
                  "timeutc", "ts"})),
        date(of(words, "date", {"date", "datelocal"})),
        time(of(words, "time", {"time", "timelocal", "hour"})),
        bare_time{words.word + "'s time", words.times},
        bare_place{words.word + "'s place", words.places},
        place(of(words, "place", place_role({}, false).names)),
        place_beside_coordinates(of(words, "place", place_role({}, true).names)) {
    for (Role* role : {&place, &place_beside_coordinates}) {
      role->names.insert(role->names.end(),
                         {"kioskid", "kiosk", "kioskname", "dockid", "dock", "terminal"});
    }
    place.names.insert(place.names.end(), {"censustract", "tract", "communityarea",
                                           "communityareanumber", "taz", "id", "code", "name"});
    for (const Role& role : coordinate_roles({}, {})) {
      coordinates.push_back(of(words, role.word, role.names));
      for (const char* noun : {"station", "stop", "location", "point", "centroid"}) {
        for (const std::string& name : role.names) {
          coordinates.back().names.push_back(noun + name);
        }
      }
    }
  }

  static Role of(const EndWords& words, const std::string& word, Names names) {
    std::erase_if(names, [](const std::string& name) { return name.starts_with('*'); });
    return {formatted("{}'s {}", words.word, word), std::move(names), {}, words.qualifiers};
  }

  bool has_time(const Header& header) const {
    return has_column(header, stamp) || has_column(header, date) || has_column(header, time) ||
           has_column(header, bare_time);
  }

  bool has_place(const Header& header) const {
    return has_column(header, place) || has_column(header, bare_place) ||
           has_column(header, coordinates[0]) || has_column(header, coordinates[2]);
  }

  Role stamp, date, time, bare_time, bare_place, place, place_beside_coordinates;
  /// As coordinate_roles.
  std::vector<Role> coordinates;
};

/// Those of the start and of the end. Their hundreds of names are made once.
const std::array<EndRoles, 2>& roles_of_ends(bool is_rental) {
  const auto make = [](const std::array<EndWords, 2>& words) {
    return std::array{EndRoles(words[0]), EndRoles(words[1])};
  };
  static const std::array kRoles{make(end_words(false)), make(end_words(true))};
  return kRoles[is_rental ? 1 : 0];
}

std::vector<std::size_t> find_end_time(const Header& header, const EndRoles& roles,
                                       std::optional<std::size_t> shared_date) {
  if (const auto stamp = roles.stamp.find(header)) {
    return {*stamp};
  }
  const auto own_date = roles.date.find(header);
  auto time = roles.time.find(header);
  time = time ? time : roles.bare_time.find(header);
  if (time && (own_date || shared_date)) {
    return {own_date ? *own_date : *shared_date, *time};
  }
  if (time || own_date) {
    return {time ? *time : *own_date};
  }
  return {};
}

EndColumns find_end(const Header& header, const EndRoles& roles,
                    std::optional<std::size_t> shared_date) {
  EndColumns end{find_end_time(header, roles, shared_date)};
  for (const std::size_t north : {0, 2}) {
    const Role& y = roles.coordinates[north];
    const Role& x = roles.coordinates[north + 1];
    if (!end.coordinates && (has_column(header, y) || has_column(header, x))) {
      constexpr std::string_view kRemedy = "name the columns with --trip-start and --trip-end";
      end.coordinates = {y.require(header, kRemedy), x.require(header, kRemedy), north == 0};
    }
  }
  end.name = (end.coordinates ? roles.place_beside_coordinates : roles.place).find(header);
  if (!end.name && !end.coordinates) {
    end.name = roles.bare_place.find(header);
  }
  return end;
}

EndColumns find_named_end(const Header& header, const Names& names, std::string_view option) {
  if (names.size() != 2 && names.size() != 3) {
    throw UsageError(formatted(
        "{} must be TIME,PLACE or TIME,LAT,LON, and goes with its fellow for the other end",
        option));
  }
  const auto column = [&](std::size_t i) { return *Role{"trip", {}, names[i]}.find(header); };
  if (names.size() == 2) {
    return {{column(0)}, column(1)};
  }
  return {{column(0)}, {}, CoordinateColumns{column(1), column(2), true}};
}

/// Beside trips, `id`, `device_id` and the like are those of the trip or the vehicle, and `member`
/// is a kind of fare. Taking one for the rider would promise what the data can't keep.
Role rider_role(const std::optional<std::string>& given) {
  Role role = user_role(given);
  const Names others{"id",     "pid",      "device",    "deviceid", "vehicleid",
                     "taxiid", "driverid", "track",     "trackid",  "trajectoryid",
                     "trajid", "member",   "subscriber"};
  std::erase_if(role.names,
                [&](const std::string& name) { return std::ranges::count(others, name) > 0; });
  role.names.insert(role.names.end(), {"passengerid", "travellerid", "travelerid", "smartcardid",
                                       "cardhash", "cardserial", "cardserialnumber"});
  return role;
}

/// Fixes along a trip often carry its start and end as well.
bool has_own_point(const Header& header) {
  const auto has_any = [&](const std::vector<Role>& roles) {
    return std::ranges::any_of(roles, [&](const Role& role) { return has_column(header, role); });
  };
  const std::vector<Role> times = time_roles({});
  return has_any({times[0], times[2]}) && has_any(coordinate_roles({}, {}));
}

std::optional<TripColumns> find_usual_ends(const Header& header) {
  const auto& [start, end] =
      roles_of_ends(std::ranges::any_of(header.names, [](const std::string& name) {
        return plain_name(name).starts_with("return");
      }));

  if (!start.has_time(header) || !start.has_place(header) || !end.has_place(header)) {
    return std::nullopt;
  }
  auto date = start.date.find(header);
  if (!date) {
    date =
        Role{"date", {"date", "tripdate", "traveldate", "journeydate", "servicedate"}}.find(header);
  }
  return TripColumns{{}, find_end(header, start, date), find_end(header, end, date)};
}

}  // namespace

std::optional<std::string> user_column(const TraceSource& source) {
  return source.user_from ? "name of the " + *source.user_from : source.user;
}

std::vector<Role> trip_roles(const TraceSource& source) {
  std::vector<Role> all;
  for (const EndRoles& roles : roles_of_ends(false)) {
    all.insert(all.end(), {roles.stamp, roles.date, roles.time, roles.bare_time, roles.place,
                           roles.coordinates[0], roles.coordinates[1]});
  }
  for (const Names* names : {&source.trip_start, &source.trip_end}) {
    for (const std::string& name : *names) {
      all.push_back({"trip", {}, name});
    }
  }
  return all;
}

std::optional<TripColumns> find_trip_columns(const Header& header, const TraceSource& source) {
  std::optional<TripColumns> trip;
  if (!source.trip_start.empty() || !source.trip_end.empty()) {
    trip = {{},
            find_named_end(header, source.trip_start, "--trip-start"),
            find_named_end(header, source.trip_end, "--trip-end")};
  } else if (!source.time && !source.lat && !source.lon && !source.place &&
             !has_own_point(header)) {
    trip = find_usual_ends(header);
  }
  if (!trip) {
    return trip;
  }
  auto& [rider, start, end] = *trip;
  rider = rider_role(user_column(source)).find(header);
  if (end.time.empty()) {
    end.time = start.time;
  }
  if (!start.name || !end.name) {
    start.name = end.name = std::nullopt;
  }
  if (!start.coordinates || !end.coordinates ||
      start.coordinates->are_degrees != end.coordinates->are_degrees) {
    start.coordinates = end.coordinates = std::nullopt;
  }
  if (!start.name && !start.coordinates) {
    refuse_header(header, "gives the start and the end of a trip in different ways",
                  "name like columns with --trip-start and --trip-end");
  }
  return trip;
}

}  // namespace ashtrace::detail
