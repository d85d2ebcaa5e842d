#include "ashtrace/io/detail/label_names.hpp"

#include <algorithm>
#include <cctype>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/counts_layout.hpp"
#include "ashtrace/io/detail/csv_layout.hpp"

namespace ashtrace::detail {
namespace {

using Kind = LabelColumn::Kind;

// Each is a list for is_listed.
constexpr std::string_view kEndWords = "origin orig destination dest from to start end home work";
constexpr std::string_view kPlaceWords =
    "place location site zone area region district ward borough county city town state country "
    "municipality province prefecture neighborhood neighbourhood community census tract block "
    "postcode postal zip zipcode zcta fips geoid geocode taz puma cbg oa lsoa msoa lad nuts mesh "
    "grid hex geohash quadkey station stop cell tower sensor counter gate platform";
constexpr std::string_view kSubgroupWords =
    "age sex gender year quarter month week weekday weekend day of hour period route line "
    "direction mode purpose type class category group band decile quintile";
constexpr std::string_view kCodeWords = "id code cd no nr num number name nm";
constexpr std::string_view kCoordinateWords = "lat lon lng long latitude longitude x y";
constexpr std::string_view kCountedWords =
    "count n number num total people person persons population pop user users visitor visitors "
    "visit visits device devices passenger passengers pax rider riders resident residents commuter "
    "commuters pedestrian pedestrians ped cyclist cyclists bike bicycle vehicle vehicles traffic "
    "customer customers subscriber subscribers head trip trips ride rides journey journeys move "
    "moves flow flows entry entries exit exits boarding boardings alighting alightings tap taps "
    "unique distinct hourly daily";

/// Whether the text is some of the lists' words, run together.
bool is_made_of(std::string_view plain, std::initializer_list<std::string_view> lists) {
  constexpr std::size_t kLongestWord = 13;
  std::vector<bool> ends_a_word(plain.size() + 1);
  ends_a_word[0] = true;
  for (std::size_t begin = 0; begin < plain.size(); ++begin) {
    const std::size_t last = ends_a_word[begin] ? std::min(plain.size(), begin + kLongestWord) : 0;
    for (std::size_t end = begin + 1; end <= last; ++end) {
      const auto has_it = [&](auto list) {
        return is_listed(plain.substr(begin, end - begin), list);
      };
      ends_a_word[end] = ends_a_word[end] || std::ranges::any_of(lists, has_it);
    }
  }
  return !plain.empty() && ends_a_word.back();
}

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view one) { return text.starts_with(one); });
}

/// kSubgroup if it is no usual name of a place, an origin or a destination.
Kind kind_by_role(std::string_view plain) {
  static const Role kPlace = place_role({}, false);
  static const Role kOrigin = origin_role();
  static const Role kDestination = destination_role();
  return kOrigin.fits(plain)        ? Kind::kOrigin
         : kDestination.fits(plain) ? Kind::kDestination
         : kPlace.fits(plain)       ? Kind::kPlace
                                    : Kind::kSubgroup;
}

}  // namespace

bool is_listed(std::string_view word, std::string_view list) {
  for (std::size_t begin = 0, end = 0; begin < list.size(); begin = end + 1) {
    end = std::min(list.find(' ', begin), list.size());
    if (list.substr(begin, end - begin) == word) {
      return true;
    }
  }
  return false;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  unsigned char last = ' ';
  const auto is_letter = [](unsigned char c) { return c >= 0x80 || std::isalpha(c) != 0; };
  for (const unsigned char c : name) {
    if (is_letter(c) || std::isdigit(c) != 0) {
      const bool goes_on =
          is_letter(c) ? is_letter(last) && (std::isupper(c) == 0 || std::islower(last) == 0)
                       : std::isdigit(last) != 0;
      (goes_on ? words.back() : words.emplace_back()) += static_cast<char>(std::tolower(c));
    }
    last = c;
  }
  return words;
}

bool names_everybody(std::string_view label) {
  const std::string plain = plain_name(label);
  // "All Saints" is a place.
  const bool is_all_of_a_kind =
      plain.starts_with("all") &&
      is_listed(plain.substr(3),
                "places zones areas stations stops regions districts wards boroughs counties "
                "cities tracts sites locations towers cells routes lines modes origins "
                "destinations day days dates hours times ages agegroups sexes genders persons "
                "people users riders passengers trips types groups categories");
  return is_total_word(label) || is_all_of_a_kind || lower_case(label) == "_t" ||
         is_listed(plain,
                   "all overall both bothsexes everybody everyone citywide countywide statewide "
                   "nationwide systemwide gesamt insgesamt summe zusammen ensemble totaal totale "
                   "totalt Σ 計 合計 総計 総数 合计 总计");
}

Kind kind_of_column(std::string_view plain) {
  const auto is_place = [](std::string_view name) {
    return kind_by_role(name) == Kind::kPlace ||
           starts_with_any(name, {"county", "city", "borough", "tract", "ward", "municipality",
                                  "province", "prefecture", "neighbo", "postcode", "zip"});
  };
  const auto is_place_after = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return plain.starts_with(word) &&
             (is_place(plain.substr(word.size())) || names_a_coordinate(plain));
    });
  };
  if (const Kind kind = kind_by_role(plain); kind != Kind::kSubgroup) {
    return kind;
  }
  if (plain.starts_with("origin") || is_place_after({"from", "start"})) {
    return Kind::kOrigin;
  }
  if (plain.starts_with("dest") || is_place_after({"to", "end"})) {
    return Kind::kDestination;
  }
  return is_place(plain) ? Kind::kPlace : Kind::kSubgroup;
}

bool names_labels(std::string_view name) {
  const std::string plain = plain_name(name);
  if (kind_by_role(plain) != Kind::kSubgroup || names_a_coordinate(plain)) {
    return true;
  }
  const std::vector<std::string> words = words_of(name);
  // As in MSOA11CD; but age_65 may count the people of that age.
  const bool is_code = !words.empty() && is_listed(words.back(), "id code cd");
  return (is_code && words.size() > 1) ||
         (is_made_of(plain, {kEndWords, kPlaceWords, kSubgroupWords, kCodeWords}) &&
          !is_made_of(plain, {kCodeWords, "of home work"}) &&
          !starts_with_any(plain, {"num", "noof", "nrof"}));
}

bool names_a_coordinate(std::string_view plain) {
  for (std::size_t cut = 1; cut < plain.size(); ++cut) {
    if (is_listed(plain.substr(cut), kCoordinateWords) &&
        is_made_of(plain.substr(0, cut), {kEndWords, kPlaceWords, "centroid"})) {
      return true;
    }
  }
  return false;
}

bool names_people(std::string_view name) {
  constexpr std::string_view kPeople =
      "name surname firstname lastname first last full user person customer subscriber member "
      "rider driver employee staff patient student pupil household account card token device "
      "vehicle bike taxi plate email phone mobile";
  const std::string plain = plain_name(name);
  return is_made_of(plain, {kPeople, kCodeWords, "hash"}) &&
         !is_made_of(plain, {"id code cd no nr num number"});
}

bool names_a_count(std::string_view name) {
  return is_made_of(plain_name(name), {kCountedWords, "counts of"});
}

bool names_a_unit(std::string_view text) {
  std::string plain;
  for (const std::string& word : words_of(text)) {
    plain += word;
  }
  return plain.size() > 1 && is_made_of(plain, {kCountedWords, "counts of per hour day integer"});
}

}  // namespace ashtrace::detail
