#include "ashtrace/io/detail/label_columns.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/count_entries.hpp"
#include "ashtrace/io/detail/infer_timeline.hpp"
#include "ashtrace/io/detail/text_codes.hpp"
#include "ashtrace/io/detail/time_reader.hpp"

namespace ashtrace::detail {
namespace {

using Kind = LabelColumn::Kind;
using Span = LabelColumn::Span;

/// A time as a table has it, and what it was read as.
struct TimeLabel {
  std::string_view text;
  std::optional<std::string_view> time_of_day;
  bool is_whole_day = false;
  Slot start;
};

/// Whether a date has no time of day, as "2024-04-01" has not.
bool is_bare_date(std::string_view text) {
  return text.find(':') == std::string_view::npos && text.size() <= 10 &&
         text.find_first_of("-/.") != std::string_view::npos;
}

Clock read_starts(const Table& table, const CountsSource& source, std::vector<TimeLabel>& times) {
  TimeRules rules(table, source.zone, source.time_format);
  rules.default_day = kPlaceholderDay;
  TimeEvidence evidence;
  std::vector<std::string> texts;
  texts.reserve(times.size());
  for (const TimeLabel& time : times) {
    texts.emplace_back(time.text);
  }
  const auto read = [&] {
    TimeReader reader(rules);
    for (TimeLabel& time : times) {
      const auto moment =
          time.time_of_day ? reader.read(time.text, *time.time_of_day) : reader.read(time.text);
      if (!moment || !moment->is_usable()) {
        throw InputError(
            formatted("{}: a time can't be read, and is no word for a total; give its pattern with "
                      "--time-format",
                      table.name()));
      }
      time.start = {moment->instant,
                    rules.zone ? rules.zone->period_at(moment->instant).offset : moment->offset()};
    }
    evidence = reader.evidence();
  };
  with_date_order(
      table, [](const Header&) { return std::vector<std::size_t>(); }, rules, read, texts);
  return evidence.settle(table, rules, true);
}

/// `starts` are in order. Where offsets vary and no zone is known, the next slot's start tells a
/// day of 23 or 25 hours.
Slot end_of(const Slot& start, SlotLength length, const Clock& clock,
            const std::vector<Slot>& starts) {
  if (clock.period_at(start.start).offset == start.offset) {
    const Slot end = length.slot_after(start, clock);
    const auto next = std::ranges::upper_bound(starts, start);
    return next != starts.end() && length.seconds() >= kDay &&
                   next->local_start() == end.local_start()
               ? *next
               : end;
  }
  return end_of(start, length, Clock::of_offset(start.offset), starts);
}

}  // namespace

void relabel(LabelColumn& column, const std::vector<std::optional<std::string>>& renamed) {
  column.labels.clear();
  for (const auto& label : renamed) {
    if (label) {
      column.labels.push_back(*label);
    }
  }
  std::ranges::sort(column.labels);
  column.labels.erase(std::ranges::unique(column.labels).begin(), column.labels.end());
  Codes code_of;
  code_of.reserve(renamed.size());
  for (const auto& label : renamed) {
    code_of.push_back(label
                          ? std::ranges::lower_bound(column.labels, *label) - column.labels.begin()
                          : kEveryLabel);
  }
  for (std::uint32_t& code : column.codes) {
    code = code == kEveryLabel ? code : code_of[code];
  }
}

std::vector<LabelColumn> read_text_columns(const Table& table) {
  const std::vector<std::string>& names = table.header().names;
  std::vector<std::size_t> all(names.size());
  std::iota(all.begin(), all.end(), 0);
  struct Share {
    TextCoder coder;
    Codes codes;
  };
  std::vector<std::vector<Share>> shares(thread_count(), std::vector<Share>(names.size()));
  struct Stretch {
    std::uint64_t order;
    std::size_t worker;
    std::size_t first;
    std::size_t rows;
  };
  std::vector<std::vector<Stretch>> blocks(thread_count());
  const auto choose = [&](const Header& header) {
    if (header.names != names) {
      refuse_header(header, "has other columns than the first file",
                    "give them all the same header");
    }
    return all;
  };
  table.scan(choose, [&](std::size_t worker, const RowBlock& block) {
    blocks[worker].push_back({block.order, worker, shares[worker][0].codes.size(), block.rows});
    Codes codes;
    for (const std::size_t column : all) {
      Share& share = shares[worker][column];
      share.coder.encode(block, column, codes);
      share.codes.insert(share.codes.end(), codes.begin(), codes.end());
    }
    return true;
  });

  std::vector<Stretch> stretches;
  for (const std::vector<Stretch>& own : blocks) {
    stretches.insert(stretches.end(), own.begin(), own.end());
  }
  std::ranges::stable_sort(stretches, {}, &Stretch::order);

  std::vector<LabelColumn> columns(names.size());
  parallel_tasks(names.size(), [&](std::size_t i) {
    std::vector<const TextCoder*> coders;
    coders.reserve(shares.size());
    for (const auto& own : shares) {
      coders.push_back(&own[i].coder);
    }
    const MergedTexts merged = merge_texts(coders, table.is_csv());
    LabelColumn& column = columns[i];
    column = {.name = names[i], .key = plain_name(names[i])};
    for (const auto& [order, worker, first, rows] : stretches) {
      for (const std::uint32_t code : std::span(shares[worker][i].codes).subspan(first, rows)) {
        column.codes.push_back(code == kNoCode ? merged.texts.size()
                                               : merged.index_of[worker][code]);
      }
    }
    std::vector<std::optional<std::string>> trimmed;
    trimmed.reserve(merged.texts.size() + 1);
    for (const std::string& text : merged.texts) {
      trimmed.emplace_back(trim(text));
    }
    if (std::ranges::count(column.codes, merged.texts.size()) > 0) {
      trimmed.emplace_back("");
    }
    relabel(column, trimmed);
  });
  return columns;
}

std::vector<std::string> read_distinct_texts(const Table& table, std::size_t column) {
  std::vector<TextCoder> coders(thread_count());
  table.scan([&](const Header&) { return std::vector{column}; },
             [&](std::size_t worker, const RowBlock& block) {
               Codes codes;
               coders[worker].encode(block, 0, codes);
               return true;
             });
  std::vector<const TextCoder*> all;
  all.reserve(coders.size());
  for (const TextCoder& coder : coders) {
    all.push_back(&coder);
  }
  return merge_texts(all, table.is_csv()).texts;
}

LabelColumn to_time_column(const Table& table, const CountsSource& source, const LabelColumn& first,
                           const LabelColumn* second, std::vector<std::string>& notes) {
  LabelColumn column{.kind = Kind::kTime, .name = "time", .key = "time"};
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> index_of;
  std::vector<TimeLabel> times;
  for (std::size_t row = 0; row < first.codes.size(); ++row) {
    const std::uint32_t date = first.codes[row];
    const std::uint32_t hour = second != nullptr ? second->codes[row] : kEveryLabel;
    if (date == kEveryLabel) {
      if (hour != kEveryLabel) {
        throw InputError(formatted(
            "{} adds up a time of day over all its dates, which can't be used; leave those out",
            table.name()));
      }
      column.codes.push_back(kEveryLabel);
      continue;
    }
    const auto [known, is_new] = index_of.try_emplace({date, hour}, times.size());
    if (is_new) {
      times.push_back({first.labels[date]});
      if (hour != kEveryLabel) {
        times.back().time_of_day = second->labels[hour];
      }
    }
    column.codes.push_back(known->second);
  }
  if (times.empty()) {
    return column;
  }
  const Clock clock = read_starts(table, source, times);
  const bool are_all_dates = std::ranges::all_of(
      times, [](const TimeLabel& time) { return !time.time_of_day && is_bare_date(time.text); });
  std::vector<Slot> starts;
  for (TimeLabel& time : times) {
    time.is_whole_day = second != nullptr && !time.time_of_day && !are_all_dates;
    if (!time.is_whole_day) {
      starts.push_back(time.start);
    }
  }
  std::ranges::sort(starts);
  starts.erase(std::ranges::unique(starts).begin(), starts.end());
  const SlotLength day = SlotLength::of_seconds(kDay);
  SlotLength length = day;
  if (source.slot) {
    length = SlotLength::parse(*source.slot);
  } else if (starts.size() > 1 || (starts.size() == 1 && starts[0].time_of_day() != 0)) {
    length = infer_timeline(starts, clock, {}, table.name()).timeline.length;
  }
  notes.push_back(formatted("{} has slots of {}{}.", table.name(), length.name(),
                            source.slot || starts.size() > 2 ? "" : ", by a guess; see --slots"));

  std::vector<std::optional<std::string>> names;
  std::map<std::string, Span> span_of;
  for (const TimeLabel& time : times) {
    const std::string name = Timeline{clock, length, {time.start}}.label(0);
    names.emplace_back(time.is_whole_day ? name.substr(0, 10) : name);
    span_of[*names.back()] = {time.start,
                              end_of(time.start, time.is_whole_day ? day : length, clock, starts)};
  }
  relabel(column, names);
  for (const std::string& label : column.labels) {
    column.spans.push_back(span_of[label]);
  }
  column.has_offsets = clock.has_offsets();
  return column;
}

}  // namespace ashtrace::detail
