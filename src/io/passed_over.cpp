#include "ashtrace/io/passed_over.hpp"

#include <arrow/array.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <mutex>
#include <set>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/time_reader.hpp"
#include "ashtrace/io/detail/trace_plan.hpp"
#include "ashtrace/io/detail/typed_cells.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {
namespace detail {
namespace {

TracePlan plan_of(const TraceSource& source, const Table& table) {
  const bool are_trips = find_trip_columns(table.header(), source).has_value();
  return {source, are_trips ? RowUse::kTrips : RowUse::kTraces, table.header()};
}

/// The one way in which each second is written.
class Spellings {
 public:
  void add(std::int64_t second, std::uint64_t spelling) {
    differ_ = differ_ || of_second_.try_emplace(second, spelling).first->second != spelling;
  }

  void add(const Spellings& other) {
    differ_ = differ_ || other.differ_;
    for (const auto& [second, spelling] : other.of_second_) {
      add(second, spelling);
    }
  }

  bool differ() const { return differ_; }

 private:
  boost::unordered_flat_map<std::int64_t, std::uint64_t> of_second_;
  bool differ_ = false;
};

bool are_written_finer(const Table& table, const TracePlan& plan) {
  TimeRules rules(table, plan.source.zone, plan.source.time_format);
  const std::array<std::span<const std::size_t>, 2> ends{plan.time, plan.end_time};
  std::vector<std::array<Spellings, 2>> seen(thread_count());
  const auto read = [&] {
    std::vector<TimeReader> readers(thread_count(), TimeReader(rules));
    table.scan([&](const Header& header) { return plan.choose(header); },
               [&](std::size_t worker, const RowBlock& block) {
                 std::vector<Moment> moments;
                 std::vector<std::uint64_t> hashes;
                 for (std::size_t end = 0; end < ends.size() && !ends[end].empty(); ++end) {
                   readers[worker].read(block, ends[end], moments);
                   fingerprint_rows(block, ends[end], hashes);
                   for (std::size_t row = 0; row < block.rows; ++row) {
                     if (moments[row].is_usable()) {
                       seen[worker][end].add(moments[row].instant, hashes[row]);
                     }
                   }
                 }
                 return std::ranges::none_of(seen[worker], &Spellings::differ);
               });
  };
  with_date_order(
      table, [&](const Header& header) { return plan.choose_times(header); }, rules, read);
  for (std::size_t worker = 1; worker < seen.size(); ++worker) {
    seen[0][0].add(seen[worker][0]);
    seen[0][1].add(seen[worker][1]);
  }
  return std::ranges::any_of(seen[0], &Spellings::differ);
}

void add_ticks(const arrow::Array& array, Spellings& seen) {
  const auto add = [&]<typename Ticks>(const Ticks* ticks, const auto* type) {
    const std::int64_t each = std::to_array({1, 1'000, 1'000'000, 1'000'000'000})[type->unit()];
    with_whole_seconds(each, [&](const auto& to_seconds) {
      for (std::int64_t row = 0; row < array.length(); ++row) {
        if (array.IsValid(row)) {
          seen.add(to_seconds(ticks[row]), ticks[row]);
        }
      }
    });
  };
  const arrow::DataType* type = array.type().get();
  const arrow::ArrayData& data = *array.data();
  switch (array.type_id()) {
    case arrow::Type::TIMESTAMP:
      return add(data.GetValues<std::int64_t>(1), static_cast<const arrow::TimestampType*>(type));
    case arrow::Type::DURATION:
      return add(data.GetValues<std::int64_t>(1), static_cast<const arrow::DurationType*>(type));
    case arrow::Type::TIME64:
      return add(data.GetValues<std::int64_t>(1), static_cast<const arrow::TimeType*>(type));
    case arrow::Type::TIME32:
      return add(data.GetValues<std::int32_t>(1), static_cast<const arrow::TimeType*>(type));
    case arrow::Type::DICTIONARY:
      return add_ticks(*static_cast<const arrow::DictionaryArray&>(array).dictionary(), seen);
    default:
      return;
  }
}

/// A typed time is whole seconds by the time that it is a cell, so this goes to its source.
bool is_stored_finer(const std::string& path, int column) {
  Spellings seen;
  const auto add = [&](const arrow::ChunkedArray& chunks) {
    for (const auto& chunk : chunks.chunks()) {
      add_ticks(*chunk, seen);
    }
  };
  if (is_in_memory(path)) {
    add(*MemoryFiles::current()->table(path)->column(column));
  } else if (const auto file = StoredBytes(path).open(); signature_of(*file) == "PAR1") {
    const auto reader = parquet::arrow::OpenFile(file, arrow::default_memory_pool());
    for (int group = 0; !seen.differ() && (!reader.ok() || group < (*reader)->num_row_groups());
         ++group) {
      std::shared_ptr<arrow::Table> rows;
      if (!reader.ok() || !(*reader)->RowGroup(group)->ReadTable({column}, &rows).ok()) {
        throw InputError(formatted("can't read the times of {}", path));
      }
      add(*rows->column(0));
    }
  }
  return seen.differ();
}

}  // namespace
}  // namespace detail

std::vector<std::string> find_stray_coordinates(const TraceSource& source) {
  using namespace detail;
  const Table table = open_traces(source);
  const TracePlan plan = plan_of(source, table);
  if (!plan.place.name || plan.place.frame == Frame::kNone) {
    return {};
  }
  std::mutex mutex;
  std::set<std::string> strays;
  const auto look_at_end = [&](const RowBlock& block, std::size_t shift) {
    const std::array columns{plan.place.coordinates[0] + shift, plan.place.coordinates[1] + shift};
    std::string scratch;
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::array values{number_at(block, columns[0], row, LoneMark::kDecimal),
                              number_at(block, columns[1], row, LoneMark::kDecimal)};
      const std::uint32_t fault = fault_of({values[0], values[1]}, plan.place.frame);
      if (fault == 0 || fault == kAtZeroZero ||
          is_missing(block.columns[*plan.place.name + shift].text(row, scratch))) {
        continue;
      }
      for (std::size_t axis = 0; axis < columns.size(); ++axis) {
        if (!std::isnan(values[axis])) {
          const std::scoped_lock lock(mutex);
          strays.insert(block.header->names[block.sources[columns[axis]]]);
        }
      }
    }
  };
  table.scan([&](const Header& header) { return plan.choose(header); },
             [&](std::size_t, const RowBlock& block) {
               look_at_end(block, 0);
               if (plan.has_trips()) {
                 look_at_end(block, plan.end_shift);
               }
               return true;
             });
  return {strays.begin(), strays.end()};
}

bool has_finer_times(const TraceSource& source) {
  using namespace detail;
  const Table table = open_traces(source);
  const TracePlan plan = plan_of(source, table);
  return are_written_finer(table, plan) ||
         std::ranges::any_of(plan.choose_times(table.header()), [&](std::size_t column) {
           return is_stored_finer(table.header().path, static_cast<int>(column));
         });
}

}  // namespace ashtrace
