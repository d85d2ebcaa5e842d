#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/audit/policy.hpp"
#include "ashtrace/base/interval.hpp"
#include "ashtrace/risk/hashed_ids.hpp"
#include "ashtrace/risk/row_order.hpp"

namespace ashtrace::release_check {

/// What was found for one limit.
struct Figure {
  /// Unset if it couldn't be measured, which fails, unless `is_moot`.
  std::optional<Interval> value;
  /// How it was measured, or why not. It goes into the annex, so it names no place, person or file.
  std::string note;
  /// More, for the terminal and JSON alone.
  std::string detail;
  /// The release has nothing of the kind that the limit bounds.
  bool is_moot = false;
  /// The truth may be worse, so it can break a limit but not meet one. `note` says why.
  bool is_best_case = false;

  static Figure exactly(double value, std::string note) {
    return {Interval{value, value, value}, std::move(note)};
  }
  static Figure not_made(std::string why, std::string detail = "") {
    return {{}, std::move(why), std::move(detail)};
  }
  static Figure moot(std::string why) { return {{}, std::move(why), "", true}; }
};

/// All that was found of a release.
struct Evidence {
  ReleaseKind kind = ReleaseKind::kTraces;
  /// Unset for a table in memory.
  std::optional<std::string> sha256;
  /// Cells, for a table.
  std::uint64_t rows = 0;
  std::uint64_t rows_left_out = 0;
  std::vector<std::string> columns_not_assessed;
  /// False where columns are named after places.
  bool can_name_columns = true;
  bool has_unread_remarks = false;
  bool has_ids = false;
  std::optional<HashedIds> hashed_ids;
  /// For each column that names people outright, what it holds.
  std::map<std::string, std::string> plain_ids;
  OrderLeak order_leak = OrderLeak::kNoSign;
  /// The other tables that it was set against.
  std::size_t other_tables = 0;
  /// Whether a manifest vouches for it, and whether that protects trips and not people.
  bool is_private = false;
  bool protects_trips = false;
  std::map<Limit, Figure> figures;
  /// How the input was understood, in whole sentences. They stay out of the annex.
  std::vector<std::string> notes;

  void add_plain_ids(const std::string& column, const std::optional<std::string>& found) {
    if (found) {
      plain_ids[column] = *found;
    }
  }
};

enum class Status { kMet, kBroken, kNotChecked, kAccepted };

/// One line of the verdict: a limit, or a matter that every release is checked for.
struct Line {
  /// The limit's name, or "columns", "identifiers", "rows", "remarks", "order" or "ids".
  std::string name;
  Status status = Status::kNotChecked;
  /// In plain words.
  std::string question;
  std::string limit_text;
  std::string result_text;
  std::optional<double> limit;
  Figure figure;

  bool fails() const { return status == Status::kBroken || status == Status::kNotChecked; }
};

struct Verdict {
  std::vector<Line> lines;
  /// In whole sentences, fit for the annex.
  std::vector<std::string> not_tested;

  bool passes() const;
};

/// A limit is met only if the whole interval of its figure is within it. One with no figure fails.
Verdict judge(const Evidence& evidence, const Limits& limits, const Policy& policy);

}  // namespace ashtrace::release_check
