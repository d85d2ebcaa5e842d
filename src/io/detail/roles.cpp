#include "ashtrace/io/detail/roles.hpp"

#include <arrow/util/utf8.h>
#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::detail {
namespace {

using Names = std::vector<std::string>;

/// Each of the nouns alone, and with the endings that IDs are given. Beside `stop_id`, `stop` is a
/// name, which several may share.
void add_with_ids(Names& names, std::initializer_list<const char*> nouns) {
  for (const char* noun : nouns) {
    for (const char* ending : {"id", "", "code", "no", "number", "hash", "name"}) {
      names.push_back(std::string(noun) + ending);
    }
  }
}

/// Without what exports put before a trip's every column, as in "tpep_pickup_datetime".
std::string_view without_lead(std::string_view plain) {
  plain.remove_prefix(std::min(plain.find_first_not_of("0123456789"), plain.size()));
  for (const std::string_view lead :
       {"rentaldetailslocal", "rental", "trip", "tpep", "lpep", "ride", "journey"}) {
    if (plain.starts_with(lead)) {
      return plain.substr(lead.size());
    }
  }
  return plain;
}

/// What is left of the name without a qualifier, for each way in which it has one.
Names stems_of(std::string_view plain, const Names& qualifiers) {
  plain = without_lead(plain);
  Names stems;
  for (const std::string& word : qualifiers) {
    if (plain.starts_with(word)) {
      stems.emplace_back(plain.substr(word.size()));
    }
    if (plain.ends_with(word)) {
      stems.emplace_back(plain.substr(0, plain.size() - word.size()));
    }
  }
  return stems;
}

bool name_fits(std::string_view pattern, std::string_view plain) {
  if (!pattern.starts_with('*')) {
    return plain == pattern;
  }
  return plain.ends_with(pattern.substr(1)) && plain.find("birth") == std::string_view::npos;
}

template <typename Fits>
std::vector<std::size_t> columns_where(const Names& names, const Fits& fits) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (fits(names[column])) {
      columns.push_back(column);
    }
  }
  return columns;
}

Names user_names() {
  Names names{"user"};
  add_with_ids(names, {"user"});
  names.emplace_back("uid");
  add_with_ids(names, {"person", "customer", "pseudonym", "subscriber", "individual", "participant",
                       "member", "client", "rider", "caller"});
  // These as often hold a kind of fare or of phone, so they come after every other ID.
  const Names kinds{"subscriber", "member", "client"};
  std::erase_if(names, [&](const auto& name) { return std::ranges::count(kinds, name) > 0; });
  names.insert(
      names.end(),
      {"pseid",      "pid",       "imsi",         "msisdn",    "callingnumber", "phonenumber",
       "maid",       "adid",      "advertiserid", "deviceid",  "cardid",        "cardno",
       "cardnumber", "accountid", "agentid",      "vehicleid", "taxiid",        "driverid",
       "trackid",    "track",     "trajectoryid", "trajid",    "device",        "card"});
  names.insert(names.end(), kinds.begin(), kinds.end());
  names.emplace_back("id");
  return names;
}

Names place_names(bool beside_coordinates) {
  Names names{"place"};
  add_with_ids(names, {"place", "tower", "celltower", "cell", "antenna", "stop", "station", "venue",
                       "poi", "shop", "store", "sensor"});
  names.insert(names.begin() + 3, {"locid", "locationid"});
  if (!beside_coordinates) {
    add_with_ids(names, {"location", "loc", "site", "merchant", "product", "item", "app", "grid",
                         "mesh", "zone", "area", "region", "district"});
    names.insert(names.end(), {"stockcode", "sku", "regid", "h3", "geohash"});
  }
  return names;
}

Role stamp_role() {
  return {"time", {"timestamp", "datetime", "dateandtime", "localtime", "eventtime", "ts"}};
}

Role date_role() { return {"date", {"date", "localdate", "day", "dt", "*date"}}; }

Role time_of_day_role() {
  return {"time", {"time", "timeofday", "hour", "hourofday", "hr", "*time"}};
}

Role other_time_role() {
  return {"time",
          {"t", "timeid", "timeslot", "slot", "epoch", "utc", "timeutc", "datetimeutc",
           "timestamputc", "timestampms", "timems", "createdat", "recordedat", "trackedat",
           "*timestamp", "period", "month"}};
}

}  // namespace

std::string plain_name(std::string_view name) {
  name = name.substr(0, std::min(name.find_first_of("([", 1), name.size()));
  std::string plain = lower_case(name);
  std::erase_if(plain, [](unsigned char c) {
    return c < 0x80 && (c < 'a' || c > 'z') && (c < '0' || c > '9');
  });
  for (const std::string_view unseen : {"\u00a0", "\ufeff", "\u200b"}) {
    for (auto at = plain.find(unseen); at != std::string::npos; at = plain.find(unseen)) {
      plain.erase(at, unseen.size());
    }
  }
  return plain;
}

bool Role::fits(std::string_view plain) const {
  if (given) {
    return plain == plain_name(*given);
  }
  if (!qualifiers.empty()) {
    const Names stems = stems_of(plain, qualifiers);
    return std::ranges::find_first_of(stems, names) != stems.end();
  }
  return std::ranges::find(names, plain) != names.end();
}

std::optional<std::size_t> Role::find(const Header& header) const {
  Names plain;
  std::ranges::transform(header.names, std::back_inserter(plain), plain_name);
  if (!qualifiers.empty()) {
    for (std::string& name : plain) {
      const Names stems = stems_of(name, qualifiers);
      const auto stem = std::ranges::find_first_of(stems, names);
      name = stem == stems.end() ? "" : *stem;
    }
  }
  std::vector<std::size_t> found;
  if (given) {
    found = columns_where(header.names, [&](const auto& name) { return name == *given; });
  }
  for (const std::string& pattern : given ? Names{plain_name(*given)} : names) {
    if (found.empty()) {
      found = columns_where(plain, [&](const auto& name) { return name_fits(pattern, name); });
      if (found.size() > 1 && pattern.starts_with('*')) {
        found.clear();
      }
    }
  }
  if (found.size() > 1) {
    refuse_header(header, formatted("has more than one column that could be the {}", word),
                  "rename all but one");
  }
  if (found.empty() && given) {
    refuse_header(header, formatted("has no column '{}'", *given), "check the name");
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::size_t Role::require(const Header& header, std::string_view remedy) const {
  const auto column = find(header);
  if (!column) {
    refuse_header(header, formatted("has no column for the {}", word), remedy);
  }
  return *column;
}

Role user_role(const std::optional<std::string>& given) {
  static const Names kNames = user_names();
  return {"user", kNames, given};
}

Role place_role(const std::optional<std::string>& given, bool beside_coordinates) {
  static const Names kAlone = place_names(false);
  static const Names kBeside = place_names(true);
  return {"place", beside_coordinates ? kBeside : kAlone, given};
}

Role named_role(std::string word, const Names& names) {
  Role role{std::move(word)};
  std::ranges::transform(names, std::back_inserter(role.names), plain_name);
  return role;
}

std::vector<Role> time_roles(const std::optional<std::string>& given) {
  if (!given) {
    return {stamp_role(), date_role(), time_of_day_role(), other_time_role()};
  }
  if (const auto comma = given->find(','); comma != std::string::npos) {
    return {{"date", {}, given->substr(0, comma)}, {"time", {}, given->substr(comma + 1)}};
  }
  return {{"time", {}, given}};
}

std::vector<std::size_t> find_time(const Header& header, const std::optional<std::string>& given) {
  const std::vector<Role> roles = time_roles(given);
  if (given && roles.size() == 2) {
    return {*roles[0].find(header), *roles[1].find(header)};
  }
  auto whole = roles[0].find(header);
  const auto date = date_role().find(header);
  const auto time = time_of_day_role().find(header);
  const auto is_usual = [&](const Role& role, std::optional<std::size_t> column) {
    return column && role.fits(plain_name(header.names[*column]));
  };
  // A name that only ends in "date" or "time" is paired with one that starts alike, or not at all.
  const auto stem = [&](std::size_t column) {
    const std::string plain = plain_name(header.names[column]);
    return plain.substr(0, plain.size() - std::min<std::size_t>(plain.size(), 4));
  };
  const bool is_time_usual = is_usual(time_of_day_role(), time);
  if (date && time && (!whole || whole == date || whole == time) &&
      (is_time_usual || stem(*date) == stem(*time))) {
    return {*date, *time};
  }
  const auto other = other_time_role().find(header);
  if (!whole && !is_time_usual && is_usual(date_role(), date) && other &&
      plain_name(header.names[*other]) != "month") {
    return {*date, *other};
  }
  // The day and the slot of YJMob100K. Beside `o`, `d` is a destination.
  if (!whole && !date && !time && other && plain_name(header.names[*other]) == "t" &&
      !Role{"origin", {"o"}}.find(header)) {
    if (const auto day = Role{"date", {"d"}}.find(header)) {
      return {*day, *other};
    }
  }
  for (const auto column : {whole, is_time_usual ? time : std::nullopt,
                            is_usual(date_role(), date) ? date : std::nullopt, time, date, other}) {
    if (column) {
      return {*column};
    }
  }
  return {};
}

std::vector<Role> coordinate_roles(const std::optional<std::string>& lat,
                                   const std::optional<std::string>& lon) {
  return {{"latitude", {"lat", "latitude", "latdeg", "locationlat", "stoplat", "*latitude"}, lat},
          {"longitude",
           {"lon", "lng", "long", "longitude", "londeg", "locationlong", "stoplon", "*longitude"},
           lon},
          {"y", {"y", "ym", "northing", "ycoord"}},
          {"x", {"x", "xm", "easting", "xcoord"}}};
}

std::optional<CoordinateColumns> find_coordinates(const Header& header,
                                                  const std::optional<std::string>& lat,
                                                  const std::optional<std::string>& lon) {
  const std::vector<Role> roles = coordinate_roles(lat, lon);
  if (roles[0].find(header) || roles[1].find(header)) {
    return CoordinateColumns{roles[0].require(header, "name it with --lat"),
                             roles[1].require(header, "name it with --lon"), true};
  }
  const auto y = roles[2].find(header);
  const auto x = roles[3].find(header);
  return y && x ? std::optional(CoordinateColumns{*y, *x, false}) : std::nullopt;
}

void refuse_header(const Header& header, std::string_view problem, std::string_view remedy) {
  arrow::util::InitializeUTF8();
  if (!std::ranges::all_of(header.names,
                           [](std::string_view name) { return arrow::util::ValidateUTF8(name); })) {
    throw InputError(formatted(
        "{} {}, and is not UTF-8; name its encoding, as in --encoding windows-1252, or {}",
        header.path, problem, remedy));
  }
  if (!header.can_be_quoted) {
    throw InputError(
        formatted("{} {}; {}. If it has no header, name its columns in order, as in --columns "
                  "user,time,lat,lon",
                  header.path, problem, remedy));
  }
  constexpr std::size_t kMostShown = 20;
  Names names(header.names.begin(),
              header.names.begin() + std::min(header.names.size(), kMostShown));
  if (header.names.size() > kMostShown) {
    names.push_back(formatted("{} more", header.names.size() - kMostShown));
  }
  throw InputError(formatted("{} {}; {}. Its columns are {}", header.path, problem, remedy,
                             join_words(names, "and")));
}

}  // namespace ashtrace::detail
