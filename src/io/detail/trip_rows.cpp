#include "ashtrace/io/detail/trip_rows.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/parallel_order.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/model/trips.hpp"

namespace ashtrace::detail {
namespace {

using Causes = std::map<std::string, std::uint64_t>;

struct Losses {
  Causes trips;
  Causes starts;
  Causes ends;
};

std::uint64_t total_of(const Causes& causes) {
  std::uint64_t total = 0;
  for (const auto& [cause, count] : causes) {
    total += count;
  }
  return total;
}

void note_losses(const Causes& causes, std::string_view lost, std::string_view kept,
                 ReadSummary& summary) {
  std::vector<std::string> words;
  for (const auto& [cause, count] : causes) {
    words.push_back(formatted("{} {}", with_commas(count), describe_cause(cause)));
  }
  if (!words.empty()) {
    summary.notes.push_back(formatted("{} no usable {} ({}), so only the {} is a point.",
                                      counted(total_of(causes), "trip has", "trips have"), lost,
                                      join_words(words, "and"), kept));
  }
}

Losses settle_chunk(std::span<CodedRow> rows, const Codes& place_of, const LostPlaces& lost,
                    bool keeps_halves) {
  const auto nowhere = static_cast<std::uint32_t>(place_of.size() - 1);
  const auto settle = [&](CodedRow& row) -> const char* {
    const char* cause = row.time == kNoTime                              ? "no_time"
                        : row.place >= kFarFromPlaces                    ? cause_of_fault(row.place)
                        : lost.empty() || place_of[row.place] != kUnseen ? nullptr
                                                                         : lost.at(row.place);
    if (row.place >= kFarFromPlaces || (cause != nullptr && !keeps_halves)) {
      row.place = nowhere;
    }
    return cause;
  };
  Losses losses;
  for (std::size_t i = 0; i < rows.size(); i += 2) {
    const char* start = settle(rows[i]);
    const char* end = settle(rows[i + 1]);
    if (start != nullptr) {
      ++(end != nullptr ? losses.trips : losses.starts)[start];
    } else if (end != nullptr) {
      ++losses.ends[end];
    }
  }
  return losses;
}

/// The people in the order of their rows, and then of what lies beside those.
std::vector<PersonId> order_by_rows(const Records& records) {
  struct Item {
    Record first;
    PersonId person;
  };
  std::vector<Item> items(records.rows.size());
  for (PersonId person = 0; person < items.size(); ++person) {
    items[person] = {records.rows[person].front(), person};
  }
  const auto rest = [&](PersonId person) {
    const std::size_t at = records.rows.starts[person];
    return std::tuple(
        records.rows[person].back(), records.rows[person].size(),
        records.amounts.empty() ? 0 : std::bit_cast<std::uint64_t>(records.amounts[at]),
        records.known.empty() ? 0 : records.known[at]);
  };
  parallel_sort(std::span(items), [&](const Item& a, const Item& b) {
    return a.first != b.first ? a.first < b.first : rest(a.person) < rest(b.person);
  });
  std::vector<PersonId> order(items.size());
  std::ranges::transform(items, order.begin(), &Item::person);
  return order;
}

}  // namespace

void settle_trips(const TracePlan& plan, ScannedRows& scanned) {
  Losses all;
  std::mutex mutex;
  MergedPlaces& places = scanned.places;
  for (std::size_t i = 0; i < scanned.rows.shares.size(); ++i) {
    places.place_of[i].push_back(kUnseen);
    const auto& chunks = scanned.rows.shares[i].rows.chunks();
    parallel_tasks(chunks.size(), [&](std::size_t chunk) {
      const Losses losses = settle_chunk(chunks[chunk], places.place_of[i], places.lost[i],
                                         plan.use == RowUse::kTrips);
      const std::scoped_lock lock(mutex);
      for (const auto part : {&Losses::trips, &Losses::starts, &Losses::ends}) {
        for (const auto& [cause, count] : losses.*part) {
          (all.*part)[cause] += count;
        }
      }
    });
  }
  ReadSummary& summary = scanned.rows.summary;
  for (const auto& [cause, count] : all.trips) {
    summary.left_out[cause] += count;
  }
  summary.trips = {plan.user.has_value(), total_of(all.starts), total_of(all.ends)};
  note_losses(all.starts, "start", "end", summary);
  note_losses(all.ends, "end", "start", summary);
  if (plan.end_time == plan.time && !plan.time.empty()) {
    summary.notes.emplace_back("The trips have no time for their end, so it takes the start's.");
  }
  if (!plan.user) {
    summary.notes.emplace_back(
        "The trips have no rider's ID, so each stands for a person; if a column has one, name it "
        "with --user.");
  }
}

Records to_trip_records(TraceRows& rows) {
  PersonId trips = 0;
  for (RowShare& share : rows.shares) {
    for (const std::span<CodedRow> chunk : share.rows.chunks()) {
      for (std::size_t i = 0; i < chunk.size(); i += 2) {
        chunk[i].person = chunk[i + 1].person = share.person_of.size();
        share.person_of.push_back(trips++);
      }
    }
  }
  rows.people.resize(trips);
  Records records = to_records(rows);
  const std::vector<PersonId> order = order_by_rows(records);
  const auto reorder = [&]<typename T>(std::vector<T>& values) {
    std::vector<T> sorted;
    sorted.reserve(values.size());
    for (std::size_t i = 0; i < order.size() && !values.empty(); ++i) {
      sorted.insert(sorted.end(), values.begin() + records.rows.starts[order[i]],
                    values.begin() + records.rows.starts[order[i] + 1]);
    }
    values = std::move(sorted);
  };
  reorder(records.rows.items);
  reorder(records.amounts);
  reorder(records.known);
  std::vector<std::size_t> starts{0};
  const std::size_t width = std::to_string(order.size()).size();
  for (const PersonId person : order) {
    // Leading zeros keep the numbers in byte order.
    const std::string number = std::to_string(starts.size());
    records.people[starts.size() - 1].assign("trip-").append(width - number.size(), '0') += number;
    starts.push_back(starts.back() + records.rows[person].size());
  }
  records.rows.starts = std::move(starts);
  return records;
}

}  // namespace ashtrace::detail
