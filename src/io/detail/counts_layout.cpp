#include "ashtrace/io/detail/counts_layout.hpp"

#include <algorithm>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/csv_layout.hpp"
#include "ashtrace/io/detail/data_files.hpp"
#include "ashtrace/io/detail/header_signs.hpp"
#include "ashtrace/io/detail/time_text.hpp"

namespace ashtrace::detail {
namespace {

using Columns = std::vector<std::size_t>;

/// Each of the words alone and with the nouns for a place.
Role end_role(std::string word, std::initializer_list<std::string> words,
              std::initializer_list<std::string> only_with_nouns, const std::string& census) {
  Role role{std::move(word), words};
  for (const auto& stems : {words, only_with_nouns}) {
    for (const std::string& stem : stems) {
      for (const char* noun :
           {"", "place", "zone", "station", "stop", "area", "cell", "location", "region"}) {
        for (const char* ending : {"", "id", "code", "name"}) {
          if (*noun != '\0' || *ending != '\0') {
            role.names.push_back(stem + noun + ending);
          }
        }
      }
    }
  }
  role.names.push_back(census);
  return role;
}

template <typename IsWanted>
Columns filter(Columns columns, const IsWanted& is_wanted) {
  std::erase_if(columns, [&](std::size_t column) { return !is_wanted(column); });
  return columns;
}

Columns all_but(const Header& header, const Columns& taken) {
  Columns rest;
  for (std::size_t column = 0; column < header.names.size(); ++column) {
    if (std::ranges::find(taken, column) == taken.end()) {
      rest.push_back(column);
    }
  }
  return rest;
}

/// People's numbers could pass for counts.
void refuse_traces(const Header& header) {
  if (sure_user_role({}).find(header)) {
    refuse_header(header, "has a column of people and none for the count",
                  "if it holds traces, count them first with ashtrace aggregate, and if not, name "
                  "the column with --count");
  }
}

}  // namespace

Role count_role(const std::optional<std::string>& given) {
  return {
      "count",
      {"count", "counts", "people", "persons", "population", "users", "visitors", "devices", "n",
       "value", "*count", "*counts", "estimate", "share", "percent", "percentage", "weight"},
      given};
}

Role origin_role() {
  return end_role("origin", {"origin", "orig", "from", "o"}, {"start", "source", "pu"}, "hgeocode");
}

Role destination_role() {
  return end_role("destination", {"destination", "dest", "to", "d"}, {"end", "target", "do"},
                  "wgeocode");
}

Role moves_role(const std::optional<std::string>& given) {
  Role role = count_role(given);
  // Under the word "count", a first row with no digit, such as "A,B,*", would pass for one of
  // units.
  role.word = "counts";
  role.names.insert(role.names.begin() + 2, {"flow", "flows", "trips", "moves", "journeys",
                                             "ntrips", "numtrips", "volume"});
  return role;
}

bool names_a_time(const std::string& name) {
  const bool is_epoch =
      name.size() >= 9 && name.find_first_not_of("0123456789") == std::string::npos;
  return is_epoch || parse_written_time(name, DateOrder::kDayFirst) ||
         parse_written_time(name, DateOrder::kMonthFirst);
}

bool names_no_place(const std::string& name) {
  static const Role kOthers{
      "", {"",        "unnamed0", "indexlevel0", "index",   "year",     "month", "week",
           "day",     "weekday",  "dayofweek",   "date",    "time",     "hour",  "remark",
           "remarks", "note",     "notes",       "comment", "comments", "unit",  "units"}};
  return is_total_word(name) || kOthers.fits(plain_name(name));
}

Table open_counts(const CountsSource& source) {
  std::vector<Role> roles = coordinate_roles({}, {});
  std::ranges::copy(time_roles(source.time), std::back_inserter(roles));
  roles.push_back(place_role(source.place, false));
  roles.push_back(count_role(source.count));
  return {list_data_files(source).data, {roles, {}, source.encoding}};
}

CountsLayout::CountsLayout(const CountsSource& source, const Header& header) {
  const auto add = [&](std::size_t column) {
    columns.push_back(column);
    return columns.size() - 1;
  };
  std::ranges::transform(find_time(header, source.time), std::back_inserter(time), add);
  if (const auto coordinates = find_coordinates(header, {}, {})) {
    place.coordinates = {add(coordinates->north), add(coordinates->east)};
    place.frame = coordinates->are_degrees ? Frame::kDegrees : Frame::kMetres;
  }
  Role role = place_role(source.place, place.frame != Frame::kNone);
  if (std::ranges::count_if(header.names, names_a_time) > 1) {
    // Beside H2 and H4, it is an hour and not a grid's index.
    std::erase(role.names, "h3");
  }
  auto name = role.find(header);
  const auto count = count_role(source.count).find(header);
  if (!count && !time.empty() && (name || place.frame != Frame::kNone)) {
    refuse_traces(header);
  }
  const Columns rest = filter(all_but(header, columns), [&](std::size_t column) {
    return column != name && !names_no_place(header.names[column]);
  });
  const Columns timed =
      filter(rest, [&](std::size_t column) { return names_a_time(header.names[column]); });
  const Columns others = filter(rest, [&](std::size_t column) {
    return column != count && !std::ranges::binary_search(timed, column);
  });
  const bool has_place = name || place.frame != Frame::kNone;
  const auto total = std::ranges::find_if(header.names, is_total_word);

  Columns value_columns;
  // Places may be numbered 1, 2, 3 too, but then no column is left to name the place of a row.
  if (!source.count && timed.size() > 1 && time.size() < 2 &&
      (has_place || time.empty() || (others.size() == 1 && others[0] < timed[0]))) {
    shape = Shape::kColumnPerTime;
    value_columns = timed;
    name = has_place || timed[0] == 0 ? name : others.empty() ? 0 : others[0];
  } else if (time.empty()) {
    refuse_header(header, "has no column for the time", "name it with --time");
  } else if (count && (has_place || others.size() == 1 || source.count)) {
    value_columns = {*count};
    name = has_place || others.size() != 1 ? name : others[0];
  } else if (has_place && (rest.size() == 1 || (rest.empty() && total != header.names.end()))) {
    value_columns = {rest.empty() ? static_cast<std::size_t>(total - header.names.begin())
                                  : rest[0]};
  } else if (place.frame != Frame::kNone || source.place || count ||
             (name && (rest.empty() || plain_name(header.names[*name]) == "place"))) {
    refuse_header(header, count ? "has no column for the place" : "has no column for the count",
                  count ? "name it with --place" : "name it with --count");
  } else {
    shape = Shape::kColumnPerPlace;
    name.reset();
    value_columns = filter(all_but(header, columns), [&](std::size_t column) {
      return !names_no_place(header.names[column]);
    });
  }
  if (value_columns.empty() || (shape != Shape::kColumnPerPlace && !name && !has_place)) {
    refuse_header(header, "has no column for the place", "name it with --place");
  }
  if (name) {
    place.name = add(*name);
  }
  for (const std::size_t column : all_but(header, columns)) {
    if (std::ranges::binary_search(value_columns, column)) {
      values.push_back(add(column));
      value_names.push_back(header.names[column]);
    } else if (!header.names[column].empty()) {
      names_not_read.push_back(header.names[column]);
    }
  }
}

}  // namespace ashtrace::detail
