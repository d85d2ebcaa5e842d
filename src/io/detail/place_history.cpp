#include "ashtrace/io/detail/place_history.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <map>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/column_reader.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/place_coder.hpp"
#include "ashtrace/io/detail/place_list.hpp"

namespace ashtrace::detail {
namespace {

constexpr Seconds kAlways = ReadColumn::kNoTime;
constexpr Seconds kForEver = std::numeric_limits<Seconds>::max();

struct Listing {
  Seconds from;
  Seconds to;
  Position position;
};

struct Listings {
  Frame frame = Frame::kNone;
  Clock clock;
  std::map<std::string, std::vector<Listing>> of_tower;
};

Role from_role() { return {"from", {"from", "validfrom", "fromdate", "datefrom"}}; }
Role to_role() { return {"to", {"to", "validto", "validuntil", "until", "todate", "dateto"}}; }

Listings read_listings(const Header& header, TableSource source) {
  using Type = WantedColumn::Type;
  const auto coordinates = find_coordinates(header, {}, {});
  const auto name = listed_name_role().find(header);
  if (!name && !coordinates) {
    listed_name_role().require(header, "a file of places has the columns place,lat,lon,from,to");
  }
  std::vector<WantedColumn> wanted{{Type::kTime, from_role().names, false},
                                   {Type::kTime, to_role().names, false}};
  if (coordinates) {
    // As text, since a comma in degrees is always a decimal one.
    wanted.push_back({Type::kText, {header.names[coordinates->north]}});
    wanted.push_back({Type::kText, {header.names[coordinates->east]}});
  }
  if (name) {
    wanted.push_back({Type::kText, {header.names[*name]}});
  }
  // Any other format is of the traces' own times.
  if (!lower_case(source.time_format.value_or("")).ends_with("-first")) {
    source.time_format.reset();
  }
  const ReadTable table = read_columns(source, wanted);
  Listings listings{!coordinates               ? Frame::kNone
                    : coordinates->are_degrees ? Frame::kDegrees
                                               : Frame::kMetres,
                    table.clock};
  const LoneMark mark =
      listings.frame == Frame::kDegrees ? LoneMark::kDecimal : lone_mark_for(header.separator);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const auto time = [&](const ReadColumn& column, Seconds blank) {
      return column.times.empty() || column.times[row] == kAlways ? blank : column.times[row];
    };
    const auto text = [&](const ReadColumn& column) {
      return column.codes[row] == ReadColumn::kNoText ? "" : column.texts[column.codes[row]];
    };
    const auto number = [&](const ReadColumn& column) {
      const std::optional<double> value = parse_number(text(column), mark);
      if (!value && !text(column).empty()) {
        throw InputError(formatted("{}: a value in the column '{}' is not a number; correct it",
                                   header.path, column.name));
      }
      return value.value_or(Position().north) + 0.0;
    };
    Position position;
    if (coordinates) {
      position = {number(table.columns[2]), number(table.columns[3])};
      if (fault_of(position, listings.frame) == kSwapped) {
        throw InputError(
            formatted("{}: a latitude is past 90, so latitude and longitude seem to be swapped",
                      header.path));
      }
      position = fault_of(position, listings.frame) == 0 ? position : Position();
    }
    const std::string tower = name ? std::string(trim(text(table.columns.back())))
                              : position.is_located()
                                  ? Places{listings.frame, {}, {position}}.name(0)
                                  : "";
    if (!tower.empty()) {
      listings.of_tower[tower].push_back(
          {time(table.columns[0], kAlways), time(table.columns[1], kForEver), position});
    }
  }
  if (listings.of_tower.empty()) {
    throw InputError(formatted("{} lists no place", header.path));
  }
  return listings;
}

bool are_same(Position one, Position other) {
  return one == other || (!one.is_located() && !other.is_located());
}

/// Puts a tower's rows in order, and refuses those that contradict each other.
void settle_listings(const std::string& path, const std::string& tower,
                     std::vector<Listing>& listings) {
  std::ranges::sort(listings, {}, [](const Listing& one) { return std::pair(one.from, one.to); });
  Seconds open_until = kAlways;
  for (std::size_t i = 0; i < listings.size(); ++i) {
    Listing& listing = listings[i];
    if (listing.to < listing.from) {
      throw InputError(formatted("{}: '{}' has a `to` before its `from`", path, tower));
    }
    if (i > 0 && !are_same(listing.position, listings[i - 1].position) &&
        (listing.from < open_until || listing.from == listings[i - 1].from)) {
      throw InputError(formatted(
          "{} lists '{}' at two positions at one time; end the first with `to` where the second "
          "has its `from`",
          path, tower));
    }
    if (i + 1 < listings.size()) {
      const Seconds next = listings[i + 1].from;
      // A move with no `to` before it, or with the last day there in place of the first day after.
      const bool is_replaced = listing.to == kForEver && next > listing.from;
      if (is_replaced || (next != kAlways && listing.to == next - kDay)) {
        listing.to = next;
      }
    }
    open_until = std::max(open_until, listing.to);
  }
}

std::string name_after_move(const std::string& tower, Seconds instant, const Clock& clock) {
  const Seconds local = instant + clock.period_at(instant).offset;
  return tower + '@' + format_local_time(local).substr(0, local % kDay == 0 ? 10 : 19);
}

}  // namespace

std::optional<PlaceHistory> PlaceHistory::read(const std::string& path,
                                               const std::optional<std::string>& encoding,
                                               const std::optional<std::string>& zone,
                                               const std::optional<std::string>& time_format) {
  // A pipe can be read only once, which read_place_list does.
  if (std::error_code ignored; std::filesystem::is_fifo(path, ignored)) {
    return std::nullopt;
  }
  const Header header = open_place_list(path, encoding).header();
  if (!is_dated(header)) {
    return std::nullopt;
  }
  Listings listings = read_listings(header, {{path}, {}, zone, time_format, encoding});
  PlaceHistory history;
  history.are_changes_local_ = !listings.clock.has_offsets();
  std::vector<Seconds>& changes = history.changes_;
  for (auto& [tower, own] : listings.of_tower) {
    settle_listings(path, tower, own);
    for (const Listing& listing : own) {
      changes.insert(changes.end(), {listing.from, listing.to});
    }
  }
  std::ranges::sort(changes);
  changes.erase(std::ranges::unique(changes).begin(), changes.end());

  struct Site {
    std::uint32_t tower;
    Position position;
    std::vector<Listing> listings;
  };
  std::map<std::string, Site> sites;
  for (const auto& [tower, own] : listings.of_tower) {
    const auto number = static_cast<std::uint32_t>(history.terms_.size());
    history.terms_.emplace_back();
    history.tower_of_name_[tower] = number;
    for (const Listing& listing : own) {
      const auto first = std::ranges::find_if(
          own, [&](const Listing& one) { return are_same(one.position, listing.position); });
      const std::string name =
          first == own.begin() ? tower : name_after_move(tower, first->from, listings.clock);
      sites.try_emplace(name, number, listing.position).first->second.listings.push_back(listing);
    }
  }
  for (const auto& [tower, own] : listings.of_tower) {
    history.tower_of_name_.try_emplace(without_decimals(tower), history.tower_of_name_.at(tower));
  }
  history.places_.frame = listings.frame;
  for (const auto& [name, site] : sites) {
    const auto era = [&](Seconds time) {
      return static_cast<Era>(std::ranges::upper_bound(changes, time) - changes.begin());
    };
    for (const Listing& listing : site.listings) {
      history.terms_[site.tower].push_back(
          {era(listing.from), era(listing.to), static_cast<PlaceId>(history.places_.size())});
    }
    history.tower_at_.push_back(site.tower);
    history.places_.names.push_back(name);
    if (listings.frame != Frame::kNone) {
      history.places_.positions.push_back(site.position);
    }
  }
  return history;
}

bool is_dated(const Header& header) { return from_role().find(header) || to_role().find(header); }

Era PlaceHistory::era_of(Seconds instant, Seconds offset) const {
  return std::ranges::upper_bound(changes_, instant + (are_changes_local_ ? offset : 0)) -
         changes_.begin();
}

bool PlaceHistory::is_open(PlaceId place, Era era) const {
  return era == kAnyEra || place_of(tower_at_[place], era) == place;
}

std::optional<std::uint32_t> PlaceHistory::find_tower(std::string_view name) const {
  for (const std::string& form : {std::string(name), without_decimals(name)}) {
    if (const auto found = tower_of_name_.find(form); found != tower_of_name_.end()) {
      return found->second;
    }
  }
  return std::nullopt;
}

PlaceId PlaceHistory::place_of(std::uint32_t tower, Era era) const {
  for (const Term& term : terms_[tower]) {
    if (era == kAnyEra || (term.first <= era && era < term.end)) {
      return term.place;
    }
  }
  return kUnseen;
}

}  // namespace ashtrace::detail
