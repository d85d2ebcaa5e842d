#include "ashtrace/io/detail/trace_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/io/detail/scanned_rows.hpp"
#include "ashtrace/io/detail/time_reader.hpp"
#include "ashtrace/io/detail/trace_files.hpp"
#include "ashtrace/io/detail/trace_plan.hpp"
#include "ashtrace/io/detail/whole_ids.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace::detail {
namespace {

using Status = Moment::Status;

const char* cause_of(std::uint32_t person, Moment moment, std::uint32_t place) {
  if (person == kNoCode) {
    return "no_person";
  }
  if (!moment.is_usable()) {
    return moment.status == Status::kMissing      ? "no_time"
           : moment.status == Status::kNeverShown ? "nonexistent_time"
                                                  : "time_out_of_range";
  }
  return cause_of_fault(place);
}

/// Of two offsets for one instant the larger is kept, so that the order of rows plays no part.
void note_offset(decltype(TraceRows::times)& offsets, std::uint32_t instant, std::int32_t offset) {
  std::int32_t& kept = offsets.try_emplace(instant, offset).first->second;
  kept = std::max(kept, offset);
}

/// Turns one thread's blocks into rows of codes.
class alignas(64) RowReader {
 public:
  RowReader(const TracePlan& plan, const TimeRules& rules)
      : times(rules),
        places(plan.place),
        plan_(plan),
        rules_(rules),
        known_parts_(plan.known.size()),
        recent_times_(plan.use == RowUse::kTracks ? 16381 : 0) {}

  void read(const RowBlock& block) {
    if (plan_.user) {
      check_ids_are_whole(block, *plan_.user);
      people.encode(block, *plan_.user, person_codes_);
    } else {
      person_codes_.assign(block.rows, kNoCode);
    }
    read_times(block, plan_.time, moments_);
    places.encode(plan_.location_area ? with_areas(block) : block, place_codes_, 0,
                  eras_of(moments_));
    rows_read += block.rows;
    if (plan_.has_trips()) {
      read_end_times(block);
      places.encode(block, end_codes_, plan_.end_shift, eras_of(end_moments_));
      keep_trips(block);
    } else {
      keep_usable(block);
    }
    if (plan_.amount) {
      const LoneMark mark = lone_mark_for(block.header->separator);
      fill(share.amounts, block,
           [&](std::size_t row) { return number_at(block, *plan_.amount, row, mark) + 0.0; });
    }
    if (!plan_.known.empty()) {
      read_known(block);
    }
    if (plan_.use == RowUse::kTracks) {
      read_for_tracks(block);
    }
  }

  RowShare share;
  TextCoder people;
  TimeReader times;
  PlaceCoder places;
  TextCoder known;
  std::vector<std::uint64_t> rows_at;
  boost::unordered_flat_map<std::uint32_t, std::int32_t> offsets;
  boost::unordered_flat_map<const char*, std::uint64_t> left_out;
  std::uint64_t rows_read = 0;
  std::uint64_t shown_twice = 0;
  std::uint64_t swapped = 0;

 private:
  void read_times(const RowBlock& block, std::span<const std::size_t> columns,
                  std::vector<Moment>& moments) {
    if (columns.empty()) {
      moments.assign(block.rows, {.status = Status::kFine});
    } else {
      times.read(block, columns, moments);
    }
  }

  /// The block with each cell named "AREA-CELL".
  const RowBlock& with_areas(const RowBlock& block) {
    check_ids_are_whole(block, *plan_.place.name);
    cell_names_.resize(block.rows);
    std::string scratch;
    for (std::size_t row = 0; row < block.rows; ++row) {
      std::string& name = cell_names_[row];
      name = block.columns[*plan_.place.name].text(row, scratch);
      if (!is_missing(name)) {
        name.insert(0, 1, '-').insert(0, block.columns[*plan_.location_area].text(row, scratch));
      }
    }
    cell_views_.assign(cell_names_.begin(), cell_names_.end());
    renamed_ = block;
    renamed_.columns[*plan_.place.name] = {.texts = cell_views_.data()};
    return renamed_;
  }

  std::span<const Era> eras_of(const std::vector<Moment>& moments) {
    eras_.clear();
    if (const PlaceHistory* history = plan_.place.history) {
      for (const Moment moment : moments) {
        const bool is_timed = moment.is_usable() && !plan_.time.empty();
        eras_.push_back(is_timed ? history->era_of(moment.instant, moment.offset()) : kAnyEra);
      }
    }
    return eras_;
  }

  void read_end_times(const RowBlock& block) {
    read_times(block, plan_.end_time, end_moments_);
    if (plan_.end_time.size() < 2 ||
        block.sources[plan_.end_time[0]] != block.sources[plan_.time[0]]) {
      return;
    }
    // The ends share a date, so one that comes before its start is past midnight.
    const auto offset_at = [&](Seconds instant) {
      return rules_.zone ? rules_.zone->period_at(instant).offset : 0;
    };
    for (std::size_t row = 0; row < block.rows; ++row) {
      Moment& end = end_moments_[row];
      if (end.is_usable() && moments_[row].is_usable() && end.instant < moments_[row].instant) {
        end.instant += kDay + offset_at(end.instant) - offset_at(end.instant + kDay);
      }
    }
  }

  /// `shift` leads from the columns of the start to those of this end.
  bool hides_a_value(const RowBlock& block, std::size_t row, Moment moment, std::uint32_t place,
                     std::size_t shift) const {
    const auto is_given = [&](std::size_t column) {
      return !std::isnan(number_at(block, column + shift, row, LoneMark::kDecimal));
    };
    return (!moment.is_usable() && moment.status != Status::kMissing) || place == kSwapped ||
           place == kOffTheGlobe ||
           (place == kNoCode && std::ranges::any_of(plan_.place.coordinates, is_given));
  }

  void keep_trips(const RowBlock& block) {
    rows_at.resize(places.size());
    kept_.clear();
    CodedRow* const rows = share.rows.room(2 * block.rows);
    const bool needs_rider = plan_.user && plan_.use == RowUse::kTraces;
    const auto is_point = [](Moment moment, std::uint32_t place) {
      return moment.is_usable() && place < kFarFromPlaces;
    };
    const auto add = [&](std::uint32_t row, Moment moment, std::uint32_t place) {
      rows[kept_.size()] = {person_codes_[row], moment.is_usable() ? moment.instant : kNoTime,
                            place};
      kept_.push_back(row);
      if (place < kFarFromPlaces && (moment.is_usable() || plan_.use == RowUse::kTrips)) {
        ++rows_at[place];
      }
    };
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::uint32_t person = needs_rider ? person_codes_[row] : 0;
      const Moment start = moments_[row];
      const Moment end = end_moments_[row];
      if (person != kNoCode &&
          (is_point(start, place_codes_[row]) || is_point(end, end_codes_[row]))) [[likely]] {
        add(row, start, place_codes_[row]);
        add(row, end, end_codes_[row]);
        if (hides_a_value(block, row, start, place_codes_[row], 0) ||
            hides_a_value(block, row, end, end_codes_[row], plan_.end_shift)) [[unlikely]] {
          ++share.trips_partly_read;
        }
        shown_twice +=
            start.status == Status::kShownTwice || end.status == Status::kShownTwice ? 1 : 0;
      } else {
        ++left_out[cause_of(person, start, place_codes_[row])];
        swapped += place_codes_[row] == kSwapped ? 1 : 0;
      }
    }
    share.rows.keep(kept_.size());
    share.blocks.emplace_back(block.order, std::span(rows, kept_.size()));
  }

  void keep_usable(const RowBlock& block) {
    rows_at.resize(places.size());
    kept_.resize(block.rows);
    CodedRow* const rows = share.rows.room(block.rows);
    std::size_t count = 0;
    std::uint64_t twice = 0;
    for (std::size_t row = 0; row < kept_.size(); ++row) {
      const std::uint32_t person = person_codes_[row];
      const Moment moment = moments_[row];
      const std::uint32_t place = place_codes_[row];
      if (person != kNoCode && moment.is_usable() && place < kFarFromPlaces) [[likely]] {
        kept_[count] = row;
        rows[count++] = {person, moment.instant, place};
        ++rows_at[place];
        twice += moment.status == Status::kShownTwice ? 1 : 0;
      } else {
        ++left_out[cause_of(person, moment, place)];
        swapped += place == kSwapped ? 1 : 0;
      }
    }
    shown_twice += twice;
    kept_.resize(count);
    share.rows.keep(count);
    share.blocks.emplace_back(block.order, std::span(rows, count));
  }

  template <typename T, typename ValueAt>
  void fill(Pile<T>& pile, const RowBlock& block, const ValueAt& value_at) {
    std::ranges::transform(kept_, pile.room(block.rows * (plan_.has_trips() ? 2 : 1)), value_at);
    pile.keep(kept_.size());
  }

  void read_known(const RowBlock& block) {
    std::vector<Codes> codes(known_parts_.size());
    for (std::size_t i = 0; i < codes.size(); ++i) {
      known_parts_[i].encode(block, plan_.known[i], codes[i]);
    }
    std::string joined;
    fill(share.known, block, [&](std::size_t row) {
      // Each value is followed by a unit separator, so the whole is never taken for a missing one.
      joined.clear();
      for (std::size_t i = 0; i < codes.size(); ++i) {
        joined += codes[i][row] == kNoCode ? "" : known_parts_[i][codes[i][row]];
        joined += '\x1f';
      }
      return known.code_of(joined);
    });
  }

  void read_for_tracks(const RowBlock& block) {
    for (const std::uint32_t row : kept_) {
      const Moment moment = moments_[row];
      Moment& recent = recent_times_[moment.instant / 60 % recent_times_.size()];
      if (recent != moment) {
        recent = moment;
        note_offset(offsets, moment.instant, static_cast<std::int32_t>(moment.offset()));
      }
    }
    if (!plan_.confidence) {
      return;
    }
    fingerprint_rows(block, {&*plan_.confidence, 1}, fingerprints_);
    fill(share.confidences, block, [&](std::size_t row) {
      return percents_.get(fingerprints_[row], [&] {
        const double value = number_at(block, *plan_.confidence, row, LoneMark::kDecimal);
        if (value < 0 || value > 1) {
          block.refuse(row, *plan_.confidence, "a confidence must be from 0 to 1");
        }
        // Rounding down keeps a point under any threshold that it was under.
        return static_cast<std::uint8_t>(std::isnan(value) ? 0 : value * 100 + 1e-4);
      });
    });
  }

  const TracePlan& plan_;
  const TimeRules& rules_;
  Codes person_codes_;
  std::vector<Moment> moments_;
  Codes place_codes_;
  std::vector<Moment> end_moments_;
  Codes end_codes_;
  std::vector<Era> eras_;
  std::vector<std::string> cell_names_;
  std::vector<std::string_view> cell_views_;
  RowBlock renamed_;
  std::vector<std::uint32_t> kept_;
  std::vector<TextCoder> known_parts_;
  std::vector<std::uint64_t> fingerprints_;
  Memo<std::uint8_t> percents_;
  std::vector<Moment> recent_times_;
};

using Readers = std::deque<RowReader>;

template <typename Part>
std::vector<const Part*> parts_of(const Readers& readers, Part RowReader::* part) {
  std::vector<const Part*> parts;
  parts.reserve(readers.size());
  for (const RowReader& reader : readers) {
    parts.push_back(&(reader.*part));
  }
  return parts;
}

RowEvidence evidence_of(const RowReader& reader) {
  RowEvidence evidence{.rows_read = reader.rows_read,
                       .shown_twice = reader.shown_twice,
                       .swapped = reader.swapped,
                       .has_swapped = reader.places.swapped > 0,
                       .has_usable = reader.places.usable > 0,
                       .fit_degrees = reader.places.fit_degrees,
                       .have_fractions = reader.places.have_fractions,
                       .times = reader.times.evidence()};
  for (const auto& [cause, rows] : reader.left_out) {
    evidence.left_out[cause] += rows;
  }
  return evidence;
}

void merge_offsets(const TimeRules& rules, const Readers& readers, TraceRows& rows) {
  for (const RowReader& reader : readers) {
    for (const auto& [instant, offset] : reader.offsets) {
      note_offset(rows.times, instant, offset);
    }
  }
  if (rules.zone) {
    for (auto& [instant, offset] : rows.times) {
      offset = static_cast<std::int32_t>(rules.zone->period_at(instant).offset);
    }
  }
}

/// A stray space, or the ".0" of a data frame, must not give one person two people's share of a
/// private release, or of a group of trips.
void join_padded(MergedTexts& people) {
  const auto is_padded = [](const std::string& id) { return without_decimals(id) != id; };
  if (std::ranges::none_of(people.texts, is_padded)) {
    return;
  }
  TextCoder bare;
  Codes code_of;
  for (const std::string& id : people.texts) {
    code_of.push_back(bare.code_of(without_decimals(id)));
  }
  MergedTexts joined = merge_texts(std::array<const TextCoder*, 1>{&bare}, false);
  people.texts = std::move(joined.texts);
  for (Codes& indices : people.index_of) {
    for (std::uint32_t& index : indices) {
      index = joined.index_of[0][code_of[index]];
    }
  }
}

void merge_codes(const Table& table, const TracePlan& plan, Readers& readers,
                 ScannedRows& scanned) {
  const bool may_unguard = table.is_csv() && !plan.source.is_domain_declared;
  scanned.places = merge_places(parts_of(readers, &RowReader::places), plan.place,
                                plan.snapped_to ? &*plan.snapped_to : nullptr, may_unguard);
  scanned.rows_at.resize(scanned.places.places.size());
  for (std::size_t i = 0; i < readers.size(); ++i) {
    for (std::size_t code = 0; code < readers[i].rows_at.size(); ++code) {
      scanned.rows_at[scanned.places.place_of[i][code]] += readers[i].rows_at[code];
    }
  }
  MergedTexts people = merge_texts(parts_of(readers, &RowReader::people), may_unguard);
  if (plan.source.is_domain_declared || plan.use == RowUse::kTrips) {
    join_padded(people);
  }
  MergedTexts known = merge_texts(parts_of(readers, &RowReader::known), false);
  for (std::size_t i = 0; i < readers.size(); ++i) {
    RowShare& share = scanned.rows.shares.emplace_back(std::move(readers[i].share));
    share.person_of = std::move(people.index_of[i]);
    share.known_of = std::move(known.index_of[i]);
  }
  scanned.rows.people = std::move(people.texts);
  scanned.rows.known_values = std::move(known.texts);
}

}  // namespace

TraceRows ScannedRows::at_places() && {
  for (std::size_t i = 0; i < rows.shares.size(); ++i) {
    rows.shares[i].place_of = std::move(places.place_of[i]);
  }
  rows.places = std::move(places.places);
  return std::move(rows);
}

ScannedRows scan_rows(const Table& table, const TracePlan& plan, const TimeRules& rules) {
  Readers readers;
  while (readers.size() < thread_count()) {
    readers.emplace_back(plan, rules);
  }
  table.scan([&](const Header& header) { return plan.choose(header); },
             [&](std::size_t worker, const RowBlock& block) {
               readers[worker].read(block);
               return true;
             });
  ScannedRows scanned;
  for (const RowReader& reader : readers) {
    scanned.evidence.add(evidence_of(reader));
  }
  merge_offsets(rules, readers, scanned.rows);
  merge_codes(table, plan, readers, scanned);
  return scanned;
}

TraceRows read_rows(const TraceSource& given, RowUse use, bool merges_positions) {
  TraceFiles files = open_trace_files(given);
  const Table& table = files.table;
  const TraceSource& source = files.source;
  TimeRules rules(table, source.zone, source.time_format);
  rules.may_infer_order = !source.is_domain_declared;
  TracePlan plan(source, use, table.header());
  plan.place.merges_positions = merges_positions;
  ScannedRows scanned;
  with_date_order(
      table, [&](const Header& header) { return plan.choose_times(header); }, rules,
      [&] { scanned = scan_rows(table, plan, rules); });
  scanned.rows.summary.notes = std::move(files.notes);
  settle_rows(table, plan, rules, scanned);
  if (source.places != given.places) {
    scanned.rows.summary.files.push_back(*source.places);
  }
  return std::move(scanned).at_places();
}

}  // namespace ashtrace::detail
