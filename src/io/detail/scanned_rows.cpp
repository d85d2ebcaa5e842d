#include "ashtrace/io/detail/scanned_rows.hpp"

#include <algorithm>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/settle_places.hpp"
#include "ashtrace/io/detail/trip_rows.hpp"

namespace ashtrace::detail {
namespace {

void check_coordinates(const Table& table, const TracePlan& plan, const RowEvidence& evidence,
                       ReadSummary& summary) {
  const auto remedy = [&](const std::string& north, const std::string& east) {
    return plan.has_trips()
               ? "name the columns with --trip-start and --trip-end, each as TIME,LAT,LON"
               : formatted("give --lat {} --lon {}", summary.columns[north], summary.columns[east]);
  };
  if (2 * evidence.swapped > summary.rows_read || (evidence.has_swapped && !evidence.has_usable)) {
    throw InputError(formatted(
        "{}: the latitudes are past 90, so latitude and longitude seem to be swapped; if they are, "
        "{}",
        table.name(), remedy("lon", "lat")));
  }
  if (evidence.has_swapped) {
    summary.notes.emplace_back(
        "Some latitudes are past 90; check that latitude and longitude aren't swapped.");
  }
  if (plan.place.frame == Frame::kMetres && evidence.fit_degrees && evidence.have_fractions) {
    const std::string doubt =
        "look like degrees, not metres; if they are, " +
        (plan.has_trips()
             ? remedy("y", "x")
             : formatted("give --lon {} --lat {}", summary.columns["x"], summary.columns["y"]));
    if (!plan.source.grid && !plan.place.grid.is_exact() && !plan.source.onto) {
      throw InputError(
          formatted("{}: the coordinates {}, and if not, a --grid", table.name(), doubt));
    }
    summary.notes.push_back(formatted("The coordinates {}.", doubt));
  }
}

bool has_only_dates(const TraceRows& rows) {
  Clock::Period period{0, 0, 0};
  for (const RowShare& share : rows.shares) {
    for (const std::span<const CodedRow> chunk : share.rows.chunks()) {
      for (const CodedRow& row : chunk) {
        if (row.time < period.begin || row.time >= period.end) {
          period = rows.clock.period_at(row.time);
        }
        if ((row.time + period.offset) % kDay != 0) {
          return false;
        }
      }
    }
  }
  return period.begin < period.end;
}

/// Bare dates would put a whole day in one slot, and make people look more alike than they are. A
/// private release may not look at the rows, and goes by the column's name.
void check_no_time_is_unread(const Table& table, const TracePlan& plan, const TraceRows& rows) {
  const std::vector<std::string>& unread = rows.summary.columns_not_assessed;
  const auto other = std::ranges::find_if(unread, [](const std::string& name) {
    const std::string plain = plain_name(name);
    return plain.ends_with("time") || plain.ends_with("hour");
  });
  if (other == unread.end()) {
    return;
  }
  std::string names = rows.summary.columns.at("time");
  const bool is_named_date = time_roles({})[1].fits(plain_name(names));
  if (plan.time.size() > 1) {
    if (!is_named_date) {
      return;
    }
    names = rows.summary.columns.at("date") + ',' + names;
    if (const auto gap = names.find(", "); gap != std::string::npos) {
      names.erase(gap + 1, 1);
    }
  }
  if (plan.source.is_domain_declared ? is_named_date : has_only_dates(rows)) {
    throw InputError(formatted(
        "{0}: '{1}' {3} only dates; if '{2}' has their times of day, give --time "
        "'{1},{2}', and if not, --time '{1}'",
        table.name(), names, *other, plan.source.is_domain_declared ? "may have" : "has"));
  }
}

[[noreturn]] void refuse_unusable(const Table& table, const ReadSummary& summary) {
  if (summary.rows_read == 0) {
    throw InputError(formatted("{} has a header but no rows", table.name()));
  }
  std::vector<std::string> causes;
  causes.reserve(summary.left_out.size());
  for (const auto& [cause, rows] : summary.left_out) {
    causes.push_back(formatted("{} {}", counted(rows, "row", "rows"), describe_cause(cause)));
  }
  std::string message =
      formatted("{} has no usable row: {}.", table.name(), join_words(causes, "and"));
  if (summary.left_out.contains("far_from_places")) {
    message +=
        " Check that the places are of the same area, with their coordinates in the same order.";
  }
  if (summary.left_out.contains("off_globe")) {
    message += " Latitude and longitude must be in degrees; for metres, call the columns x and y.";
  }
  for (const std::string& note : summary.notes) {
    message += ' ' + note;
  }
  throw InputError(message);
}

}  // namespace

void RowEvidence::add(const RowEvidence& other) {
  rows_read += other.rows_read;
  shown_twice += other.shown_twice;
  for (const auto& [cause, rows] : other.left_out) {
    left_out[cause] += rows;
  }
  swapped += other.swapped;
  has_swapped |= other.has_swapped;
  has_usable |= other.has_usable;
  fit_degrees &= other.fit_degrees;
  have_fractions |= other.have_fractions;
  times.add(other.times);
}

void settle_rows(const Table& table, const TracePlan& plan, const TimeRules& rules,
                 ScannedRows& scanned) {
  const RowEvidence& evidence = scanned.evidence;
  ReadSummary& summary = scanned.rows.summary;
  summary.files = table.paths();
  plan.describe_columns(table.header(), summary);
  summary.rows_read = evidence.rows_read;
  summary.ambiguous_times = evidence.shown_twice;
  summary.left_out = evidence.left_out;
  if (!plan.source.is_domain_declared) {
    check_coordinates(table, plan, evidence, summary);
  }
  scanned.rows.clock = evidence.times.settle(table, rules, plan.use == RowUse::kTracks);
  if (!plan.time.empty() && !plan.source.time && !plan.has_trips()) {
    check_no_time_is_unread(table, plan, scanned.rows);
  }
  if (evidence.shown_twice > 0) {
    summary.notes.push_back(
        formatted("{} in an hour that the clocks showed twice, and went to the first.",
                  counted(evidence.shown_twice, "row is", "rows are")));
  }
  settle_places(plan, scanned.places, std::move(scanned.rows_at), summary);
  if (plan.has_trips()) {
    settle_trips(plan, scanned);
  }
  summary.rows_used = summary.rows_read;
  for (const auto& [cause, count] : summary.left_out) {
    summary.rows_used -= count;
  }
  if (summary.rows_used == 0 && !plan.source.is_domain_declared) {
    refuse_unusable(table, summary);
  }
}

}  // namespace ashtrace::detail
