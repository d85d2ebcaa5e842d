#include "ashtrace/io/detail/time_reader.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/place_list.hpp"

namespace ashtrace::detail {
namespace {

using Status = Moment::Status;

/// 1973. A column of smaller numbers counts something other than seconds since 1970.
constexpr Seconds kFirstLikelyTime = 100'000'000;

constexpr std::int32_t kNoOffset = PlainTimes::kNoOffset;

/// Seconds or milliseconds since 1970 from 1979 to 2032, which can't be taken for anything else.
/// Zero for any other number.
Seconds plain_epoch(std::int64_t number) {
  const Seconds seconds = number >= 10'000'000'000 ? number / 1000 : number;
  return seconds >= 300'000'000 && seconds < 1'970'000'000 ? seconds : 0;
}

Moment checked(Seconds instant, Seconds offset, Status status) {
  if (instant < 0 || instant >= kEndOfTime) {
    return {.status = Status::kOutOfRange};
  }
  return {static_cast<std::uint32_t>(instant), static_cast<std::int16_t>(offset / kMinute), status};
}

bool is_no_time(std::string_view text) {
  return is_missing(text) || is_missing(lower_case(text)) || text.starts_with("0000-00-00");
}

/// The only order in which the text is a date.
DateOrder order_shown_by(std::string_view text) {
  const bool by_day = parse_written_time(text, DateOrder::kDayFirst).has_value();
  if (by_day == parse_written_time(text, DateOrder::kMonthFirst).has_value()) {
    return DateOrder::kUnknown;
  }
  return by_day ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

/// With a fraction, a column `d` is rather a distance.
bool is_day_number(double number) {
  return number >= 0 && number < 10'000 && number == std::floor(number);
}

struct DateAndTime {
  std::string date;
  std::string time;
};

/// Of columns named year, month and day, or hour, minute and second, beside one for the rest.
DateAndTime join_parts(const RowBlock& block, std::span<const std::size_t> columns,
                       std::size_t row) {
  DateAndTime joined;
  std::string year = "2000";
  std::string month;
  for (const std::size_t column : columns) {
    std::string scratch;
    const std::string_view text = trim(block.columns[column].text(row, scratch));
    const std::string part = plain_name(block.header->names[block.sources[column]]);
    const std::string number = without_decimals(text);
    if (is_no_time(text)) {
      // The last column may still hold a whole time.
      const std::string_view last = block.columns[columns.back()].text(row, scratch);
      return {"", last.size() > 4 ? std::string(last) : ""};
    }
    if (part == "year") {
      year = number.size() != 2 ? number : (number < "70" ? "20" : "19") + number;
    } else if (part == "month") {
      month = number;
    } else if (joined.date.empty()) {
      // A day that is a whole date needs no other part.
      joined.date = month.empty() || number.size() > 2 ? std::string(text)
                                                       : formatted("{}-{}-{}", year, month, number);
    } else if (joined.time.empty()) {
      joined.time = column == columns.back() ? text : number;
    } else {
      joined.time += ':' + number;
    }
  }
  joined.time = joined.time.empty() ? "0:00" : joined.time;
  return joined;
}

}  // namespace

Moment TimeReader::place_in_zone(Seconds local) {
  const auto rule_at = [&](Seconds time) {
    const auto instant = rules_->zone->instant_of(time);
    if (!instant) {
      return HourRule{0, Status::kNeverShown};
    }
    return HourRule{time - instant->time,
                    instant->is_ambiguous ? Status::kShownTwice : Status::kFine};
  };
  if (local < -kDay || local > kEndOfTime + kDay) {
    return {.status = Status::kOutOfRange};
  }
  const Seconds hour = floor_to(local, kHour);
  HourRule rule = hours_.get(mix(hour), [&] {
    const HourRule first = rule_at(hour);
    const HourRule last = rule_at(hour + kHour - 1);
    return HourRule{first.offset, first.status,
                    first.offset == last.offset && first.status == last.status};
  });
  if (!rule.is_even) {
    rule = rule_at(local);
  }
  return checked(local - rule.offset, 0, rule.status);
}

inline Moment TimeReader::place(Seconds local, std::int32_t offset) {
  if (offset == kNoOffset && rules_->zone) {
    return place_in_zone(local);
  }
  const Seconds shift = offset == kNoOffset ? 0 : offset;
  const Moment moment = checked(local - shift, shift, Status::kFine);
  if (offset != last_offset_ && moment.is_usable()) [[unlikely]] {
    last_offset_ = offset;
    if (offset == kNoOffset) {
      evidence_.has_local = true;
    } else {
      evidence_.offsets.insert(offset);
    }
  }
  return moment;
}

Moment TimeReader::from_written(const WrittenTime& time) {
  (time.has_date ? evidence_.has_dates : evidence_.has_undated) = true;
  return place(time.local + (time.has_date ? 0 : *rules_->default_day),
               static_cast<std::int32_t>(time.offset.value_or(kNoOffset)));
}

Moment TimeReader::from_number(std::int64_t whole, double fraction) {
  if (const Seconds step = rules_->step; step != 0) {
    const std::int64_t steps = std::clamp(whole / rules_->ticks, -kEndOfTime, kEndOfTime);
    // A fraction of a day is rarely exact, so it is rounded to the second.
    return place(rules_->origin + steps * step + (step == 1 ? 0 : std::llround(fraction * step)),
                 rules_->are_numbers_utc ? 0 : kNoOffset);
  }
  if (rules_->default_day && whole >= 0 && whole <= 24) {
    return from_written({whole * kHour + std::llround(fraction * kHour), std::nullopt, false});
  }
  const auto compact = parse_compact_time(whole);
  if (compact && (whole < 1'000'000'000 || whole >= 10'000'000'000)) {
    return from_written({*compact});
  }
  Seconds instant = whole;
  for (int unit = 0; unit < 3 && instant >= kFirstLikelyTime * 1000; ++unit) {
    instant /= 1000;
  }
  (compact                      ? evidence_.has_doubtful_numbers
   : instant < kFirstLikelyTime ? evidence_.has_small_numbers
                                : evidence_.has_dates) = true;
  return place(instant, 0);
}

std::optional<Moment> TimeReader::from_real(double number) {
  if (std::isnan(number)) {
    return Moment();
  }
  if (std::abs(number) > 9e18) {
    return Moment{.status = Status::kOutOfRange};
  }
  return from_number(static_cast<std::int64_t>(std::floor(number)), number - std::floor(number));
}

std::optional<WrittenTime> TimeReader::parse(std::string_view text) const {
  const auto time = parse_written_time(text, rules_->order);
  if (rules_->order == DateOrder::kUnknown &&
      (time ? time->depends_on_order : order_shown_by(text) != DateOrder::kUnknown)) {
    throw OrderNeeded();
  }
  return time;
}

std::optional<Moment> TimeReader::read(std::string_view text) {
  if (!rules_->pattern.empty()) {
    if (const auto time = parse_patterned_time(text, rules_->pattern)) {
      return from_written(*time);
    }
  } else {
    std::int64_t whole = 0;
    if (const auto [rest, error] = std::from_chars(text.begin(), text.end(), whole);
        error == std::errc() && rest == text.end()) {
      return from_number(whole, 0);
    }
    // Marks of thousands are left out, as 13.05.2024 is not a number.
    if (std::ranges::count_if(text, [](char c) { return c == '.' || c == ',' || c == ':'; }) <= 1) {
      if (const auto number = parse_number(text, LoneMark::kDecimal)) {
        return from_real(*number);
      }
    }
    if (const auto time = parse(text); time && (time->has_date || rules_->default_day)) {
      return from_written(*time);
    }
  }
  return is_no_time(text) ? std::optional(Moment()) : std::nullopt;
}

std::optional<Moment> TimeReader::read(std::string_view date, std::string_view time) {
  if (!rules_->pattern.empty()) {
    if (const auto both = parse_patterned_time(formatted("{} {}", date, time), rules_->pattern)) {
      return from_written(*both);
    }
  }
  auto clock = parse_time_of_day(time);
  const auto figure = clock ? std::nullopt : parse_number(time, LoneMark::kDecimal);
  if (const Seconds step = rules_->step; step > 0 && step < kDay) {
    // The format says what a bare number counts from midnight.
    if (const auto steps = parse_number(time, LoneMark::kDecimal)) {
      const double seconds = *steps * step / rules_->ticks;
      clock = seconds >= 0 && seconds <= kDay
                  ? std::optional(WrittenTime{std::llround(seconds), std::nullopt, false})
                  : std::nullopt;
    }
  } else if (figure && *figure >= 0 && *figure <= 24) {
    clock = WrittenTime{std::llround(*figure * kHour), std::nullopt, false};
  }
  const auto day = rules_->pattern.empty()
                       ? (clock || is_no_time(time) ? parse(date) : std::nullopt)
                       : parse_patterned_time(date, rules_->pattern);
  const bool has_day = day && day->has_date;
  if (has_day && day->local % kDay != 0) {
    return from_written(*day);
  }
  if (!clock) {
    // The second column may hold whole times, but not a count of slots within the day.
    const auto whole = read(time);
    return whole && whole->is_usable() && whole->instant < kFirstLikelyTime ? std::nullopt : whole;
  }
  if (has_day) {
    return from_written({day->local + clock->local, clock->offset ? clock->offset : day->offset});
  }
  // Days that are only numbered: by a spreadsheet, or from the start of a study.
  if (const auto number = parse_number(date, LoneMark::kDecimal);
      number &&
      (rules_->step == kDay ? *number >= 0 && *number < 100'000 : is_day_number(*number))) {
    return from_written(
        {rules_->origin + static_cast<Seconds>(*number) * kDay + clock->local, clock->offset});
  }
  return is_no_time(date) ? std::optional(Moment()) : std::nullopt;
}

std::optional<Moment> TimeReader::read_cell(const Cells& cells, std::size_t row) {
  if (cells.kind == Cells::Kind::kText ||
      (cells.kind <= Cells::Kind::kReal && !rules_->pattern.empty())) {
    return read(cells.text(row, scratch_));
  }
  if (cells.kind == Cells::Kind::kReal) {
    return from_real(cells.reals[row]);
  }
  const std::int64_t value = cells.integers[row];
  if (value == Cells::kNull) {
    return Moment();
  }
  if (cells.kind == Cells::Kind::kInteger) {
    return from_number(value, 0);
  }
  return from_written(
      {value, cells.kind == Cells::Kind::kInstant ? std::optional<Seconds>(0) : std::nullopt});
}

void TimeReader::read_plain(const Cells& cells, std::size_t rows) {
  using Kind = Cells::Kind;
  std::vector<Seconds>& locals = plain_.locals;
  locals.clear();
  if (cells.kind == Kind::kLocalTime || cells.kind == Kind::kInstant) {
    locals.assign(cells.integers, std::find(cells.integers, cells.integers + rows, Cells::kNull));
    plain_.offsets.assign(rows, cells.kind == Kind::kInstant ? 0 : kNoOffset);
    return;
  }
  if (cells.kind == Kind::kReal || !rules_->pattern.empty() || rules_->step != 0) {
    return;
  }
  if (cells.kind == Kind::kText) {
    parse_iso_times({cells.texts, rows}, plain_);
  }
  if (!locals.empty()) {
    return;
  }
  plain_.offsets.assign(rows, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    std::int64_t number = 0;
    if (cells.kind == Kind::kInteger) {
      number = cells.integers[row];
    } else if (const std::string_view text = cells.texts[row];
               fast_float::from_chars(text.begin(), text.end(), number).ptr != text.end()) {
      return;
    }
    if (plain_epoch(number) == 0) {
      return;
    }
    locals.push_back(plain_epoch(number));
  }
}

void TimeReader::read(const RowBlock& block, std::span<const std::size_t> columns,
                      std::vector<Moment>& moments) {
  moments.resize(block.rows);
  const Cells& first = block.columns[columns[0]];
  const auto or_refuse = [&](std::optional<Moment> moment, std::size_t row) {
    if (!moment) {
      std::string date;
      const bool is_date_fine =
          columns.size() > 1 &&
          (parse_written_time(first.text(row, date), rules_->order) ||
           is_day_number(parse_number(first.text(row, date), LoneMark::kDecimal).value_or(-1)));
      if (is_date_fine && rules_->pattern.empty()) {
        block.refuse(row, columns[1],
                     "this can't be read as a time of day; write it as 08:10 or 081000 or, if it "
                     "counts from midnight, give its step, as in --time-format 30min or s");
      }
      if (columns.size() > 1 &&
          parse_number(first.text(row, date), LoneMark::kDecimal).value_or(1e9) < 10'000) {
        block.refuse(row, columns[0],
                     "this is no day's number; name the time's columns with --time");
      }
      refuse(block, row, columns[0]);
    }
    return *moment;
  };
  std::size_t row = 0;
  if (columns.size() == 1) {
    read_plain(first, block.rows);
    evidence_.has_dates = evidence_.has_dates || !plain_.locals.empty();
    for (const std::size_t count = plain_.locals.size(); row < count; ++row) {
      moments[row] = place(plain_.locals[row], plain_.offsets[row]);
    }
  }
  if (row < block.rows) {
    fingerprint_rows(block, columns, fingerprints_);
  }
  const bool has_parts =
      columns.size() > 2 || (columns.size() == 2 &&
                             plain_name(block.header->names[block.sources[columns[0]]]) == "month");
  for (std::string date; row < block.rows; ++row) {
    moments[row] = memo_.get(fingerprints_[row], [&] {
      if (has_parts) {
        const DateAndTime joined = join_parts(block, columns, row);
        const auto moment = read(joined.date, joined.time);
        if (!moment) {
          block.refuse(row, columns[0],
                       "the parts of the time, from this column on, make no time; correct them, or "
                       "name the columns with --time");
        }
        return *moment;
      }
      return or_refuse(columns.size() == 1 ? read_cell(first, row)
                                           : read(first.text(row, date),
                                                  block.columns[columns[1]].text(row, scratch_)),
                       row);
    });
  }
}

void TimeReader::refuse(const RowBlock& block, std::size_t row, std::size_t column) const {
  std::string scratch;
  const std::string_view text = block.columns[column].text(row, scratch);
  if (!rules_->pattern.empty()) {
    block.refuse(row, column,
                 formatted("the time doesn't fit --time-format '{}'", rules_->pattern));
  }
  if (order_shown_by(text) != DateOrder::kUnknown && order_shown_by(text) != rules_->order) {
    block.refuse(row, column,
                 "the day and the month are the other way round from the other rows, or from "
                 "--time-format; one format must hold for the whole column");
  }
  if (const auto number = parse_number(text, LoneMark::kDecimal); number && *number > 25569) {
    block.refuse(row, column,
                 "if this is a spreadsheet's number for a day, give --time-format excel");
  }
  block.refuse(row, column,
               parse_time_of_day(text)
                   ? "the time has no date; name both columns, as in --time DATE,TIME"
                   : "this can't be read as a time; correct it, or give its pattern, as in "
                     "--time-format '%d/%m/%Y %H:%M'");
}

void OrderEvidence::add(const OrderEvidence& other) {
  shown = std::max(shown, other.shown);
  has_points |= other.has_points;
}

DateOrder OrderEvidence::settle(const Table& table, const TimeRules& rules) const {
  if (!rules.may_infer_order) {
    throw InputError(formatted(
        "{}: a private release can't let the rows decide whether the day or the month comes first; "
        "give --time-format day-first or month-first",
        table.name()));
  }
  if (shown == DateOrder::kUnknown && !has_points) {
    throw InputError(formatted(
        "{}: the dates could have the day or the month first, as no number in them is over 12; "
        "give --time-format day-first or month-first, or a pattern such as '%d/%m/%Y %H:%M'",
        table.name()));
  }
  // Nobody writes 03.05.2024 with the month first.
  return shown == DateOrder::kUnknown ? DateOrder::kDayFirst : shown;
}

OrderEvidence find_date_order(const Table& table, const Table::Choose& choose,
                              std::span<const std::string> more_texts) {
  std::atomic<DateOrder> order = DateOrder::kUnknown;
  std::atomic<bool> has_points = false;
  const auto consider = [&](std::string_view text) {
    if (const DateOrder shown = order_shown_by(text); shown != DateOrder::kUnknown) {
      order = shown;
    }
    if (!has_points && std::ranges::count(text.substr(0, 8), '.') == 2) {
      has_points = true;
    }
  };
  std::ranges::for_each(more_texts, consider);
  table.scan(choose, [&](std::size_t, const RowBlock& block) {
    for (const Cells& cells : block.columns) {
      for (std::size_t row = 0; row < block.rows && cells.kind == Cells::Kind::kText; ++row) {
        if (row == 0 || cells.texts[row] != cells.texts[row - 1]) {
          consider(cells.texts[row]);
        }
      }
    }
    return order == DateOrder::kUnknown;
  });
  return {order, has_points};
}

void with_date_order(const Table& table, const Table::Choose& choose, TimeRules& rules,
                     const std::function<void()>& read, std::span<const std::string> more_texts) {
  try {
    read();
    return;
  } catch (const OrderNeeded&) {  // NOLINT(bugprone-empty-catch): the rest of the function
  }
  const auto evidence =
      rules.may_infer_order ? find_date_order(table, choose, more_texts) : OrderEvidence();
  rules.order = evidence.settle(table, rules);
  read();
}

}  // namespace ashtrace::detail
