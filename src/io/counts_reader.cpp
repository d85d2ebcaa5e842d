#include "ashtrace/io/counts_reader.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <set>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/count_entries.hpp"
#include "ashtrace/io/detail/csv_layout.hpp"
#include "ashtrace/io/detail/data_files.hpp"
#include "ashtrace/io/detail/infer_timeline.hpp"
#include "ashtrace/io/detail/place_history.hpp"
#include "ashtrace/io/detail/place_list.hpp"

namespace ashtrace {
namespace {

using detail::CountEntries;
using detail::CountEntry;
using Kind = PublishedCell::Kind;

/// Drops the rows of totals, and the places that no cell is at.
void drop_totals(CountEntries& table) {
  Places& places = table.places;
  std::vector<PlaceId> place_of(places.size(), kUnseen);
  for (const CountEntry& entry : table.entries) {
    place_of[entry.cell.place] = 0;
  }
  Places kept{places.frame};
  for (PlaceId place = 0; place < place_of.size(); ++place) {
    const bool is_located = places.frame != Frame::kNone && places.positions[place].is_located();
    if (place_of[place] == kUnseen || (!is_located && detail::is_total_word(places.name(place)))) {
      place_of[place] = kUnseen;
      continue;
    }
    place_of[place] = kept.size();
    if (!places.names.empty()) {
      kept.names.push_back(std::move(places.names[place]));
    }
    if (places.frame != Frame::kNone) {
      kept.positions.push_back(places.positions[place]);
    }
  }
  places = std::move(kept);
  for (CountEntry& entry : table.entries) {
    entry.cell.place = place_of[entry.cell.place];
  }
  if (std::erase_if(table.entries, [](const CountEntry& e) { return e.cell.place == kUnseen; }) >
      0) {
    table.notes.emplace_back("The rows of totals are not read.");
  }
}

/// Spaces around a name make another place only where the table counts both at one time.
void join_padded_names(CountEntries& table) {
  if (std::ranges::all_of(table.places.names,
                          [](const auto& name) { return trim(name) == name; })) {
    return;
  }
  PlaceMap trimmed = detail::trim_names(table.places);
  boost::unordered_flat_map<std::pair<std::uint32_t, PlaceId>, PlaceId> spelling;
  for (const auto& [time, cell] : table.entries) {
    if (spelling.try_emplace({time.instant, trimmed.place_of[cell.place]}, cell.place)
            .first->second != cell.place) {
      table.notes.emplace_back(
          "Some names differ only by spaces around them, but are counted apart in one slot, so "
          "they are kept as different places.");
      return;
    }
  }
  for (CountEntry& entry : table.entries) {
    entry.cell.place = trimmed.place_of[entry.cell.place];
  }
  table.places = std::move(trimmed.places);
}

/// Puts the counts of a tower that has moved at the place where it then stood.
void follow_moves(CountEntries& table, const detail::PlaceHistory& history) {
  std::vector<std::optional<std::uint32_t>> towers;
  towers.reserve(table.places.names.size());
  for (const std::string& name : table.places.names) {
    towers.push_back(history.find_tower(name));
  }
  Places all = table.places;
  std::map<PlaceId, PlaceId> added;
  for (CountEntry& entry : table.entries) {
    const std::optional<std::uint32_t> tower = towers[entry.cell.place];
    if (!tower) {
      continue;
    }
    const PlaceId then =
        history.place_of(*tower, history.era_of(entry.time.instant, entry.time.offset()));
    if (then != kUnseen && then != history.place_of(*tower, detail::kAnyEra)) {
      const auto [found, is_new] = added.try_emplace(then, all.size());
      if (is_new) {
        all.names.push_back(history.places().names[then]);
      }
      entry.cell.place = found->second;
    }
  }
  all.positions.resize(all.positions.empty() ? 0 : all.size());
  PlaceMap sorted = detail::trim_names(all);
  for (CountEntry& entry : table.entries) {
    entry.cell.place = sorted.place_of[entry.cell.place];
  }
  table.places = std::move(sorted.places);
}

void locate(CountEntries& table, const CountsSource& source) {
  Places& places = table.places;
  if (source.places && !places.names.empty()) {
    const auto history = detail::PlaceHistory::read(*source.places, source.encoding, source.zone,
                                                    source.time_format);
    if (history) {
      follow_moves(table, *history);
    }
    const Places list =
        history ? history->places()
                : detail::read_place_list(*source.places, source.encoding, places.names);
    const std::vector<PlaceId> matches = detail::match_places(places, list);
    std::string note = detail::describe_unmatched(places, matches, list, *source.places);
    if (std::ranges::count(matches, kUnseen) == std::ssize(matches)) {
      throw InputError(formatted("{} has none of the listed places. {}", source.path, note));
    }
    if (!note.empty()) {
      table.notes.push_back(std::move(note));
    }
    if (list.frame != Frame::kNone) {
      places.frame = list.frame;
      places.positions.clear();
      for (const PlaceId match : matches) {
        places.positions.push_back(match == kUnseen ? Position() : list.positions[match]);
      }
    }
  }
  if (std::ranges::none_of(places.positions, &Position::is_located)) {
    places.frame = Frame::kNone;
    places.positions.clear();
  }
}

/// In autumn the clocks show an hour twice, and a table in local time lists it twice. With a zone,
/// the second listing moves to its own instant; with none, it is dropped.
void part_repeated_hours(CountEntries& table) {
  const auto may_repeat = [&](const CountEntry& entry) {
    return table.has_zone
               ? entry.time.status == detail::Moment::Status::kShownTwice
               : !table.clock.has_offsets() && (entry.time.instant + kHour) % kDay < 5 * kHour;
  };
  std::vector<std::tuple<std::uint32_t, PlaceId, std::size_t>> listings;
  for (std::size_t i = 0; i < table.entries.size(); ++i) {
    if (const CountEntry& entry = table.entries[i]; may_repeat(entry)) {
      listings.emplace_back(entry.time.instant, entry.cell.place, i);
    }
  }
  std::ranges::sort(listings);
  std::set<std::size_t> seconds;
  std::set<Seconds> hours;
  for (std::size_t i = 1; i < listings.size(); ++i) {
    const auto [instant, place, index] = listings[i];
    if (instant == std::get<0>(listings[i - 1]) && place == std::get<1>(listings[i - 1])) {
      seconds.insert(index);
      hours.insert(floor_to(instant, kHour));
    }
  }
  const auto are_close = [](Seconds a, Seconds b) { return b - a < 300 * kDay; };
  if (seconds.empty() ||
      (!table.has_zone && std::ranges::adjacent_find(hours, are_close) != hours.end())) {
    return;
  }
  // Where rows run in order of time, what follows a second listing is of the second hour too.
  const bool is_by_time = *seconds.rbegin() - *seconds.begin() < 2 * seconds.size();
  bool is_second = false;
  for (std::size_t i = *seconds.begin(); i < table.entries.size(); ++i) {
    detail::Moment& time = table.entries[i].time;
    is_second = seconds.contains(i) ||
                (is_second && is_by_time && hours.contains(floor_to(time.instant, kHour)));
    if (is_second && table.has_zone) {
      const Clock::Period first = table.clock.period_at(time.instant);
      time.instant += first.offset - table.clock.period_at(first.end).offset;
    } else if (is_second) {
      time.status = detail::Moment::Status::kMissing;
    }
  }
  if (std::erase_if(table.entries, [](const CountEntry& e) { return !e.time.is_usable(); }) > 0) {
    table.notes.emplace_back(
        "An hour of the night is listed twice, as when the clocks go back, and the first listing "
        "is used; give --zone to use both.");
  }
}

void arrange(CountEntries& table, std::optional<SlotLength> length, const std::string& path,
             PublishedCounts& counts) {
  boost::unordered_flat_map<std::uint32_t, std::size_t> slot_at;
  std::vector<Slot> times;
  for (const CountEntry& entry : table.entries) {
    if (slot_at.emplace(entry.time.instant, 0).second) {
      times.push_back({entry.time.instant, table.has_zone
                                               ? table.clock.period_at(entry.time.instant).offset
                                               : entry.time.offset()});
    }
  }
  std::ranges::sort(times);
  auto [timeline, slot_of] = detail::infer_timeline(times, table.clock, length, path);
  for (std::size_t i = 0; i < times.size(); ++i) {
    slot_at[times[i].start] = slot_of[i];
  }
  if (const Seconds late = times[0].start - timeline.slots[0].start; late > 0) {
    if (!length && !table.clock.knows_local_time()) {
      throw InputError(formatted(
          "{}: the times are in UTC, and its slots of {} don't start from midnight there; name the "
          "local time zone with --zone",
          path, timeline.length.name()));
    }
    table.notes.push_back(formatted(
        "Slots count from midnight, so the first time is moved {} minutes back to the start of its "
        "slot, and the others likewise.",
        late / kMinute));
  }
  counts.timeline = std::move(timeline);
  auto listed = gather_groups<PublishedCell>(counts.timeline.size(), [&](const auto& add) {
    for (const CountEntry& entry : table.entries) {
      add(slot_at[entry.time.instant], entry.cell);
    }
  });
  table.entries = std::vector<CountEntry>();
  parallel_ranges(listed.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      if (!std::ranges::is_sorted(listed[slot], {}, &PublishedCell::place)) {
        std::ranges::sort(listed[slot], {}, &PublishedCell::place);
      }
    }
  });
  counts.cells.items.reserve(listed.items.size());
  for (SlotId slot = 0; slot < listed.size(); ++slot) {
    const PublishedCell* last = nullptr;
    for (const PublishedCell& cell : listed[slot]) {
      if (last == nullptr || last->place != cell.place) {
        counts.cells.items.push_back(cell);
      } else if (last->kind != cell.kind || last->value != cell.value) {
        throw InputError(formatted(
            "{} gives one place different counts in the slot at {}; keep one row for each place "
            "and slot by adding up any subgroups, or check --slot, --place and --count",
            path, counts.timeline.label(slot)));
      }
      last = &cell;
    }
    counts.cells.close_group();
  }
  if (const std::size_t repeats = listed.items.size() - counts.cells.items.size(); repeats > 0) {
    table.notes.push_back(formatted("{} listed again with the same count, and used once.",
                                    counted(repeats, "cell is", "cells are")));
  }
}

}  // namespace

PublishedCounts detail::settle_entries(CountEntries& table, const CountsSource& source) {
  const auto length = source.slot ? std::optional(SlotLength::parse(*source.slot)) : std::nullopt;
  if (std::ranges::all_of(table.entries,
                          [](const CountEntry& e) { return e.cell.kind == Kind::kUnknown; })) {
    throw InputError(formatted("{} holds no count with a time and a place", source.path));
  }
  locate(table, source);
  if (!length || !length->is_none()) {
    part_repeated_hours(table);
  }
  PublishedCounts counts{.places = std::move(table.places), .absent_below = source.hidden_below};
  arrange(table, length, source.path, counts);
  if (table.are_percentages) {
    for (PublishedCell& cell : counts.cells.items) {
      cell.value /= 100;
    }
    if (counts.absent_below) {
      *counts.absent_below /= 100;
    }
  }
  return counts;
}

CountsReading read_counts(const CountsSource& source) {
  CountEntries table = detail::read_count_entries(source);
  drop_totals(table);
  join_padded_names(table);
  CountsSource located = source;
  if (auto found = detail::list_data_files(source).pick_places(
          !source.places && table.places.frame == Frame::kNone, table.notes)) {
    located.places = std::move(found);
  }
  PublishedCounts counts = detail::settle_entries(table, located);
  return {std::move(counts), std::move(table.notes)};
}

}  // namespace ashtrace
