#include "ashtrace/io/detail/count_entries.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/count_cells.hpp"
#include "ashtrace/io/detail/counts_layout.hpp"
#include "ashtrace/io/detail/csv_layout.hpp"

namespace ashtrace::detail {
namespace {

using Shape = CountsLayout::Shape;

/// The code of an empty cell; kNoCode is that of a word such as NA.
constexpr std::uint32_t kBlank = kNoCode - 1;

struct CodedEntry {
  Moment time;
  std::uint32_t place;
  std::uint32_t value;
};

struct CodedBlock {
  std::uint64_t order;
  std::size_t reader;
  std::vector<CodedEntry> entries;
};

class EntryReader {
 public:
  EntryReader(const CountsLayout& layout, const TimeRules& rules)
      : times(rules), places(layout.place), layout_(layout) {}

  void read(const RowBlock& block, std::size_t worker) {
    const std::size_t width = layout_.values.size();
    std::vector<CodedEntry> entries(block.rows * width);
    if (layout_.origin) {
      encode_pairs(block);
    } else {
      places.encode(block, place_codes_);
    }
    if (layout_.origin && layout_.time.empty()) {
      moments_.assign(block.rows, {.status = Moment::Status::kFine});
    } else if (layout_.shape != Shape::kColumnPerTime) {
      times.read(block, layout_.time, moments_);
    }
    std::string scratch;
    for (std::size_t i = 0; i < width; ++i) {
      values.encode(block, layout_.values[i], codes_);
      for (std::size_t row = 0; row < block.rows; ++row) {
        const bool is_blank = codes_[row] == kNoCode &&
                              trim(block.columns[layout_.values[i]].text(row, scratch)).empty();
        entries[row * width + i] = {
            layout_.shape == Shape::kColumnPerTime ? column_times(block, row)[i] : moments_[row],
            layout_.shape == Shape::kColumnPerPlace ? places.names.code_of(layout_.value_names[i])
                                                    : place_codes_[row],
            is_blank ? kBlank : codes_[row]};
      }
    }
    blocks.push_back({block.order, worker, std::move(entries)});
  }

  TimeReader times;
  PlaceCoder places;
  TextCoder values;
  std::vector<CodedBlock> blocks;

 private:
  void encode_pairs(const RowBlock& block) {
    ends_.encode(block, *layout_.origin, codes_);
    ends_.encode(block, *layout_.place.name, place_codes_);
    std::string pair;
    for (std::size_t row = 0; row < block.rows; ++row) {
      if (codes_[row] == kNoCode || place_codes_[row] == kNoCode) {
        place_codes_[row] = kNoCode;
      } else {
        pair.assign(trim(ends_[codes_[row]])).append(1, kPairMark);
        place_codes_[row] = places.names.code_of(pair.append(trim(ends_[place_codes_[row]])));
      }
    }
  }

  const std::vector<Moment>& column_times(const RowBlock& block, std::size_t row) {
    std::string scratch;
    const std::string_view date =
        layout_.time.empty() ? "" : block.columns[layout_.time[0]].text(row, scratch);
    if (const auto known = times_by_date_.find(date); known != times_by_date_.end()) {
      return known->second;
    }
    std::vector<Moment> moments;
    for (std::size_t i = 0; i < layout_.values.size(); ++i) {
      const std::string& name = layout_.value_names[i];
      const auto moment = layout_.time.empty() ? times.read(name) : times.read(date, name);
      if (!moment) {
        block.refuse(row, layout_.time.empty() ? layout_.values[i] : layout_.time[0],
                     "this can't be read as a time; give its pattern with --time-format");
      }
      moments.push_back(*moment);
    }
    return times_by_date_[std::string(date)] = std::move(moments);
  }

  const CountsLayout& layout_;
  TextCoder ends_;
  Codes place_codes_;
  Codes codes_;
  std::vector<Moment> moments_;
  std::map<std::string, std::vector<Moment>, std::less<>> times_by_date_;
};

std::deque<EntryReader> scan(const Table& table, const CountsLayout& layout, TimeRules& rules) {
  const auto choose = [&](const Header& header, bool only_times) {
    if (header.names != table.header().names) {
      refuse_header(header, "has other columns than the first file",
                    "give them all the same header");
    }
    return std::vector(layout.columns.begin(), only_times
                                                   ? layout.columns.begin() + layout.time.size()
                                                   : layout.columns.end());
  };
  std::deque<EntryReader> readers;
  const auto read = [&] {
    readers.clear();
    while (readers.size() < thread_count()) {
      readers.emplace_back(layout, rules);
    }
    table.scan([&](const Header& header) { return choose(header, false); },
               [&](std::size_t worker, const RowBlock& block) {
                 readers[worker].read(block, worker);
                 return true;
               });
  };
  const std::span<const std::string> names = layout.value_names;
  with_date_order(
      table, [&](const Header& header) { return choose(header, true); }, rules, read,
      layout.shape == Shape::kColumnPerTime ? names : names.first(0));
  return readers;
}

void describe(const CountsLayout& layout, const TimeEvidence& evidence,
              std::vector<std::string>& notes) {
  if (layout.shape != Shape::kLong) {
    notes.push_back(formatted("The table has a column for each of {} {}.",
                              with_commas(layout.values.size()),
                              layout.shape == Shape::kColumnPerPlace ? "places" : "times"));
  }
  if (evidence.has_undated) {
    notes.emplace_back("The times have no date, so they are put on Monday 2000-01-03.");
  }
  if (!layout.names_not_read.empty()) {
    notes.push_back(formatted("Columns not read: {}.", join_words(layout.names_not_read, "and")));
  }
}

/// In a wide table, a row or column with words and never a count holds units or remarks.
class RemarkFinder {
 public:
  explicit RemarkFinder(const Places& places)
      : places_(places), has_word_(places.size()), has_count_(places.size()) {}

  void see(const PublishedCell& cell, std::string_view text) {
    if (cell.kind != PublishedCell::Kind::kUnknown) {
      has_count_[cell.place] = true;
    } else if (is_remark(text)) {
      has_word_[cell.place] = true;
    }
  }

  void drop(CountEntries& table) const {
    const std::size_t cells = std::erase_if(table.entries, [&](const CountEntry& entry) {
      const PlaceId place = entry.cell.place;
      return has_word_[place] && !has_count_[place] &&
             (places_.positions.empty() || !places_.positions[place].is_located());
    });
    if (cells > 0) {
      table.notes.emplace_back("Rows or columns with words and no count are not read.");
    }
  }

 private:
  const Places& places_;
  std::vector<bool> has_word_;
  std::vector<bool> has_count_;
};

void decode(std::deque<EntryReader>& readers, const Table& table, const CountsLayout& layout,
            const CountsSource& source, CountEntries& result) {
  std::vector<const PlaceCoder*> place_coders;
  std::vector<const TextCoder*> value_coders;
  std::vector<CodedBlock> blocks;
  std::int64_t swapped = 0;
  for (EntryReader& reader : readers) {
    place_coders.push_back(&reader.places);
    value_coders.push_back(&reader.values);
    swapped += static_cast<std::int64_t>(reader.places.swapped - reader.places.usable);
    std::ranges::move(reader.blocks, std::back_inserter(blocks));
  }
  if (swapped > 0) {
    throw InputError(formatted(
        "{}: the latitudes are past 90, so latitude and longitude seem to be swapped; swap their "
        "names in the header",
        table.name()));
  }
  PlaceRules rules = layout.place;
  if (layout.shape == Shape::kColumnPerPlace) {
    rules.name = 0;
  }
  MergedPlaces places =
      merge_places(place_coders, rules, nullptr, table.is_csv() && !layout.origin);
  const MergedTexts values = merge_texts(value_coders, false);
  const std::vector<PublishedCell> meanings =
      interpret_cells(values.texts, table.header().separator, source.hidden_below, result.notes);
  std::ranges::stable_sort(blocks, {}, &CodedBlock::order);
  std::uint64_t left_out = 0;
  RemarkFinder remarks(places.places);
  for (CodedBlock& block : blocks) {
    for (const auto& [time, place, value] : std::exchange(block.entries, {})) {
      if (!time.is_usable() || place >= kFarFromPlaces) {
        ++left_out;
        continue;
      }
      PublishedCell cell = value == kNoCode  ? blank_cell({})
                           : value == kBlank ? blank_cell(source.hidden_below)
                                             : meanings[values.index_of[block.reader][value]];
      cell.place = places.place_of[block.reader][place];
      result.entries.push_back({time, cell});
      if (layout.shape != Shape::kLong && value < kBlank) {
        remarks.see(cell, values.texts[values.index_of[block.reader][value]]);
      }
    }
  }
  remarks.drop(result);
  for (std::size_t i = 0; i < meanings.size(); ++i) {
    if (meanings[i].kind == PublishedCell::Kind::kShown && trim(values.texts[i]).ends_with('%')) {
      result.are_percentages = true;
    }
  }
  if (left_out > 0) {
    result.notes.push_back(formatted("{} left out for want of a usable time or place.",
                                     counted(left_out, "cell is", "cells are")));
  }
  if (places.moving > 0) {
    result.notes.push_back(formatted("{} more than one position, so the mean is used.",
                                     counted(places.moving, "place has", "places have")));
  }
  result.places = std::move(places.places);
}

}  // namespace

CountEntries read_count_entries(const CountsSource& source) {
  const Table table = open_counts(source);
  return read_count_entries(source, table, CountsLayout(source, table.header()));
}

CountEntries read_count_entries(const CountsSource& source, const Table& table,
                                const CountsLayout& layout) {
  if (source.hidden_below) {
    check_range("--hidden-below", *source.hidden_below, 1e-9, 1e9);
  }
  TimeRules rules(table, source.zone, source.time_format);
  rules.default_day = kPlaceholderDay;
  std::deque<EntryReader> readers = scan(table, layout, rules);

  TimeEvidence evidence;
  for (const EntryReader& reader : readers) {
    evidence.add(reader.times.evidence());
  }
  if (evidence.has_undated && (evidence.has_dates || evidence.has_small_numbers)) {
    throw InputError(formatted(
        "{}: only some of the times are hours of a day; if they are numbered slots, give their "
        "length, as in --time-format 30min",
        table.name()));
  }
  CountEntries result{.clock = evidence.settle(table, rules, true),
                      .has_zone = rules.zone.has_value()};
  describe(layout, evidence, result.notes);
  decode(readers, table, layout, source, result);
  return result;
}

}  // namespace ashtrace::detail
