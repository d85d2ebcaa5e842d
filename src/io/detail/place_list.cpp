#include "ashtrace/io/detail/place_list.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/place_coder.hpp"
#include "ashtrace/io/detail/place_history.hpp"
#include "ashtrace/io/places_reader.hpp"

namespace ashtrace::detail {
namespace {

std::string loose_name(std::string_view name) {
  std::string loose = lower_case(without_decimals(name));
  std::erase_if(loose, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; });
  return loose.erase(0, std::min(loose.find_first_not_of('0'), loose.size()));
}

/// In one case, and with no-break spaces as plain ones.
std::string as_spoken(std::string_view name) {
  constexpr std::string_view kNoBreak = "\u00a0";
  std::string plain = lower_case(name);
  for (auto at = plain.find(kNoBreak); at != std::string::npos; at = plain.find(kNoBreak, at)) {
    plain.replace(at, kNoBreak.size(), " ");
  }
  return without_decimals(plain);
}

/// Finds names by a simpler form, unless two share it.
class NameIndex {
 public:
  NameIndex(const std::vector<std::string>& names, std::string (*simplify)(std::string_view))
      : simplify_(simplify) {
    for (PlaceId place = 0; place < names.size(); ++place) {
      if (const auto [entry, is_new] = places_.emplace(simplify(names[place]), place); !is_new) {
        entry->second = kUnseen;
      }
    }
  }

  PlaceId find(std::string_view name) const {
    const auto entry = places_.find(simplify_(name));
    return entry == places_.end() ? kUnseen : entry->second;
  }

 private:
  std::string (*simplify_)(std::string_view);
  boost::unordered_flat_map<std::string, PlaceId> places_;
};

struct ListedPlaces {
  MergedPlaces merged;
  std::uint64_t usable = 0;
  std::uint64_t swapped = 0;
};

ListedPlaces read_by(const Table& table, std::optional<std::size_t> name,
                     const std::optional<CoordinateColumns>& coordinates) {
  PlaceRules rules;
  std::vector<std::size_t> columns;
  if (coordinates) {
    columns = {coordinates->north, coordinates->east};
    rules.coordinates = {0, 1};
    rules.frame = coordinates->are_degrees ? Frame::kDegrees : Frame::kMetres;
  }
  if (name) {
    rules.name = columns.size();
    columns.push_back(*name);
  }
  std::vector<PlaceCoder> coders;
  while (coders.size() < thread_count()) {
    coders.emplace_back(rules);
  }
  table.scan([&](const Header&) { return columns; },
             [&](std::size_t worker, const RowBlock& block) {
               Codes codes;
               coders[worker].encode(block, codes);
               return true;
             });
  ListedPlaces listed;
  std::vector<const PlaceCoder*> all;
  for (const PlaceCoder& coder : coders) {
    all.push_back(&coder);
    listed.usable += coder.usable;
    listed.swapped += coder.swapped;
  }
  listed.merged = merge_places(all, rules, nullptr, table.is_csv());
  if (name) {
    PlaceMap trimmed = trim_names(listed.merged.places);
    const std::vector<Position>& positions = listed.merged.places.positions;
    for (PlaceId place = 0; place < positions.size(); ++place) {
      const Position joined = trimmed.places.positions[trimmed.place_of[place]];
      listed.merged.moving += positions[place].is_located() && positions[place] != joined ? 1 : 0;
    }
    listed.merged.places = std::move(trimmed.places);
  }
  return listed;
}

/// The columns that may hold the names, best first.
std::vector<std::size_t> name_columns(const Header& header, const Role& role,
                                      const std::optional<CoordinateColumns>& coordinates) {
  std::vector<std::size_t> columns;
  if (const auto usual = role.find(header)) {
    columns.push_back(*usual);
  }
  for (std::size_t column = 0; column < header.names.size(); ++column) {
    if (!coordinates || (column != coordinates->north && column != coordinates->east)) {
      columns.push_back(column);
    }
  }
  return columns;
}

std::size_t count_found(const std::vector<std::string>& wanted, const Places& list) {
  const NameIndex index(list.names, loose_name);
  return std::ranges::count_if(wanted, [&](const std::string& name) {
    return std::ranges::binary_search(list.names, name) || index.find(name) != kUnseen;
  });
}

}  // namespace

std::string without_decimals(std::string_view name) {
  name = trim(name);
  const auto mark = name.find_first_not_of("0123456789", name.starts_with('-') ? 1 : 0);
  const bool is_whole = mark != std::string_view::npos && mark > 0 &&
                        (name[mark] == '.' || name[mark] == ',') &&
                        name.find_first_not_of('0', mark + 1) == std::string_view::npos;
  return std::string(is_whole ? name.substr(0, mark) : name);
}

Role listed_name_role() {
  Role role = place_role({}, false);
  role.names.insert(role.names.end(), {"id", "code", "name"});
  return role;
}

Table open_place_list(const std::string& path, const std::optional<std::string>& encoding) {
  std::vector<Role> roles = coordinate_roles({}, {});
  roles.push_back(listed_name_role());
  return {list_files({path}), {roles, {}, encoding}};
}

Places read_place_list(const std::string& path, const std::optional<std::string>& encoding,
                       const std::vector<std::string>& wanted,
                       const std::optional<std::string>& zone,
                       const std::optional<std::string>& time_format) {
  const Role role = listed_name_role();
  const std::vector<Role> roles = coordinate_roles({}, {});
  const Table table = open_place_list(path, encoding);
  if (is_dated(table.header())) {
    const auto history = PlaceHistory::read(path, encoding, zone, time_format);
    if (!history) {
      throw UsageError(
          formatted("--places {} has dates, so it can't be a pipe; save it as a file", path));
    }
    return history->places();
  }
  const auto coordinates = find_coordinates(table.header(), {}, {});
  if (!coordinates) {
    if (roles[2].find(table.header()) || roles[3].find(table.header())) {
      refuse_header(table.header(), "has only one of x and y", "add the other");
    }
    role.require(table.header(), "a file of places has the columns place,lat,lon or place,x,y");
  }
  const std::vector<std::size_t> columns = name_columns(table.header(), role, coordinates);
  const bool has_names = !columns.empty() && (role.find(table.header()) || !wanted.empty());
  ListedPlaces best =
      read_by(table, has_names ? std::optional(columns[0]) : std::nullopt, coordinates);
  std::size_t most = count_found(wanted, best.merged.places);
  for (std::size_t i = 1; i < columns.size() && 2 * most < wanted.size(); ++i) {
    ListedPlaces other = read_by(table, columns[i], coordinates);
    if (const std::size_t found = count_found(wanted, other.merged.places);
        found > most && 2 * found >= wanted.size() && other.merged.moving == 0) {
      best = std::move(other);
      most = found;
    }
  }
  if (best.swapped > best.usable) {
    throw InputError(formatted(
        "{}: the latitudes are past 90, so latitude and longitude seem to be swapped; swap their "
        "names in the header",
        path));
  }
  if (best.merged.moving > 0) {
    throw InputError(
        formatted("{} lists {} at more than one position; keep one row for each, or say when each "
                  "held with the columns from and to",
                  path, counted(best.merged.moving, "place", "places")));
  }
  if (best.merged.places.size() == 0 || (coordinates && best.usable == 0)) {
    throw InputError(formatted("{} lists no place{}", path, coordinates ? " with a position" : ""));
  }
  return std::move(best.merged.places);
}

PlaceMap trim_names(const Places& places) {
  PlaceMap map{{places.frame}, {}};
  std::vector<std::string>& names = map.places.names;
  for (const std::string& name : places.names) {
    names.emplace_back(trim(name));
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  map.places.positions.resize(places.positions.empty() ? 0 : names.size());
  for (PlaceId place = 0; place < places.names.size(); ++place) {
    const PlaceId joined =
        std::lower_bound(names.begin(), names.end(), trim(places.names[place])) - names.begin();
    map.place_of.push_back(joined);
    if (!places.positions.empty() && !map.places.positions[joined].is_located()) {
      map.places.positions[joined] = places.positions[place];
    }
  }
  return map;
}

std::vector<PlaceId> match_places(const Places& places, const Places& list) {
  std::vector<PlaceId> matches(places.size(), kUnseen);
  const auto match = [&](const auto& keys, const auto& listed) {
    using Key = std::decay_t<decltype(keys[0])>;
    std::vector<PlaceId> order;
    for (PlaceId place = 0; place < listed.size(); ++place) {
      // NOLINTNEXTLINE(misc-redundant-expression): false for a place that has no position
      if (listed[place] == listed[place]) {
        order.push_back(place);
      }
    }
    const auto key_of = [&](PlaceId place) -> const Key& { return listed[place]; };
    std::ranges::stable_sort(order, std::less(), key_of);
    for (PlaceId place = 0; place < keys.size(); ++place) {
      const auto found = std::ranges::lower_bound(order, keys[place], std::less(), key_of);
      matches[place] = found != order.end() && listed[*found] == keys[place] ? *found : kUnseen;
    }
  };
  if (places.names.empty() || list.names.empty()) {
    match(places.positions, list.positions);
    return matches;
  }
  match(places.names, list.names);
  if (std::ranges::find(matches, kUnseen) != matches.end()) {
    const NameIndex index(list.names, without_decimals);
    const NameIndex spoken(list.names, as_spoken);
    for (PlaceId place = 0; place < places.size(); ++place) {
      const std::string_view name = places.names[place];
      matches[place] = matches[place] == kUnseen ? index.find(name) : matches[place];
      matches[place] = matches[place] == kUnseen ? spoken.find(name) : matches[place];
      // The guard of a name that a spreadsheet would run, where it was left on.
      if (matches[place] == kUnseen && name.starts_with('\'')) {
        matches[place] = index.find(name.substr(1));
      }
    }
  }
  return matches;
}

std::string describe_unmatched(const Places& places, const std::vector<PlaceId>& matches,
                               const Places& list, const std::string& list_path) {
  constexpr std::size_t kMostHints = 3;
  const std::size_t unmatched = std::ranges::count(matches, kUnseen);
  if (unmatched == 0) {
    return "";
  }
  // Only names that are all but listed are quoted: any other could be someone's address.
  const NameIndex index(list.names, loose_name);
  std::vector<std::string> hints;
  for (PlaceId place = 0; place < places.names.size() && hints.size() < kMostHints; ++place) {
    if (const PlaceId like = matches[place] == kUnseen ? index.find(places.names[place]) : kUnseen;
        like != kUnseen) {
      hints.push_back(formatted("'{}' may be its '{}'", places.names[place], list.names[like]));
    }
  }
  return formatted("{} among the places of {}{}.",
                   counted(unmatched, "place isn't", "places aren't"), list_path,
                   hints.empty() ? ""
                                 : ": " + join_words(hints, "and") +
                                       "; names must agree in leading zeros and in punctuation");
}

}  // namespace ashtrace::detail

namespace ashtrace {

Places read_places(const std::string& path, const std::optional<std::string>& encoding) {
  return detail::read_place_list(path, encoding, {});
}

Places read_places(const TraceSource& source) {
  return detail::read_place_list(*source.places, source.encoding, {}, source.zone,
                                 source.time_format);
}

}  // namespace ashtrace
