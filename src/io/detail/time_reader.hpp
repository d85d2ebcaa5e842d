#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ashtrace/io/detail/memo.hpp"
#include "ashtrace/io/detail/table.hpp"
#include "ashtrace/io/detail/time_rules.hpp"

namespace ashtrace::detail {

struct Moment {
  enum class Status : std::uint8_t { kFine, kShownTwice, kMissing, kNeverShown, kOutOfRange };

  std::uint32_t instant = 0;
  /// As written; 0 if none was.
  std::int16_t offset_minutes = 0;
  Status status = Status::kMissing;

  Seconds offset() const { return offset_minutes * kMinute; }
  bool is_usable() const { return status <= Status::kShownTwice; }
  bool operator==(const Moment&) const = default;
};

/// Reads times for one thread.
class TimeReader {
 public:
  explicit TimeReader(const TimeRules& rules) : rules_(&rules) {}

  /// `columns` is the time's, or those of the date and the time of day. Call it within
  /// with_date_order. Refuses a row that holds something other than a time.
  void read(const RowBlock& block, std::span<const std::size_t> columns,
            std::vector<Moment>& moments);

  /// Empty if the text is not a time.
  std::optional<Moment> read(std::string_view text);
  std::optional<Moment> read(std::string_view date, std::string_view time);

  const TimeEvidence& evidence() const { return evidence_; }

 private:
  struct HourRule {
    Seconds offset;
    Moment::Status status;
    bool is_even;
  };

  /// Reads the first rows, for as long as they are in one of the usual forms.
  void read_plain(const Cells& cells, std::size_t rows);
  Moment place(Seconds local, std::int32_t offset);
  Moment place_in_zone(Seconds local);
  Moment from_written(const WrittenTime& time);
  Moment from_number(std::int64_t whole, double fraction);
  std::optional<Moment> from_real(double number);
  std::optional<WrittenTime> parse(std::string_view text) const;
  std::optional<Moment> read_cell(const Cells& cells, std::size_t row);
  [[noreturn]] void refuse(const RowBlock& block, std::size_t row, std::size_t column) const;

  const TimeRules* rules_;
  TimeEvidence evidence_;
  std::optional<std::int32_t> last_offset_;
  PlainTimes plain_;
  Memo<Moment> memo_;
  Memo<HourRule> hours_;
  std::vector<std::uint64_t> fingerprints_;
  std::string scratch_;
};

/// Thrown by a TimeReader that meets a date such as 03/05/2024 before its rules have an order.
struct OrderNeeded {};

/// What some dates show of the order of day and month.
struct OrderEvidence {
  DateOrder shown = DateOrder::kUnknown;
  bool has_points = false;

  void add(const OrderEvidence& other);

  /// Throws InputError if this doesn't decide it, or if the rules don't let it.
  DateOrder settle(const Table& table, const TimeRules& rules) const;
};

OrderEvidence find_date_order(const Table& table, const Table::Choose& choose,
                              std::span<const std::string> more_texts = {});

/// Runs `read`. If that meets a date such as 03/05/2024, the order of day and month is first found
/// from the column that `choose` picks and from `more_texts`, and `read` is run again. Throws
/// InputError if nothing decides it.
void with_date_order(const Table& table, const Table::Choose& choose, TimeRules& rules,
                     const std::function<void()>& read,
                     std::span<const std::string> more_texts = {});

}  // namespace ashtrace::detail
