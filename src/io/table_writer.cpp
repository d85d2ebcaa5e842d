#include "ashtrace/io/table_writer.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "ashtrace/base/parallel_order.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/io/detail/arrow_batches.hpp"
#include "ashtrace/io/detail/row_batches.hpp"
#include "ashtrace/io/detail/table_formats.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {
namespace detail {

std::size_t size_of(const Values& values) {
  return std::visit(
      []<typename Typed>(const Typed& typed) {
        if constexpr (std::is_same_v<Typed, Times>) {
          return typed.values.size();
        } else {
          return typed.size();
        }
      },
      values);
}

std::size_t rows_of(const Batch& batch, const std::vector<Column>& columns) {
  const auto length = [&](std::size_t i) {
    const Picks* picks = std::get_if<Picks>(&batch[i]);
    return picks != nullptr ? picks->size() : size_of(std::get<Values>(batch[i]));
  };
  bool fits = !batch.empty() && batch.size() == columns.size();
  for (std::size_t i = 0; fits && i < batch.size(); ++i) {
    const Picks* picks = std::get_if<Picks>(&batch[i]);
    fits =
        length(i) == length(0) &&
        (picks != nullptr ? picks->empty() || std::ranges::max(*picks) < size_of(columns[i].values)
                          : std::get<Values>(batch[i]).index() == columns[i].values.index());
  }
  if (!fits) {
    throw std::logic_error("a batch of rows doesn't fit its table's columns");
  }
  return length(0);
}

void in_order(std::size_t count, const std::function<std::function<void()>(std::size_t)>& make) {
  Progress progress("Writing", count);
  parallel_in_order(count, [&](std::size_t index) -> std::function<void()> {
    return [&, step = make(index)] {
      step();
      progress.advance();
    };
  });
}

}  // namespace detail

namespace {

/// A run that has MemoryFiles also keeps there a table that goes to disk, up to this size.
constexpr std::size_t kMostBatchesCopied = 32;

void write_file(const std::string& path, Access access, const detail::TableContent& content) {
  const auto kind = detail::FileKind::of(path);
  OutputFile file(path, access);
  if (kind.is_parquet()) {
    detail::write_parquet(file, content);
  } else {
    detail::write_csv(file, kind, content);
  }
  file.commit();
}

}  // namespace

void write_table(const std::string& path, const std::vector<Column>& columns, Access access) {
  std::size_t rows = 0;
  for (const Column& column : columns) {
    rows = std::max(rows, detail::size_of(column.values));
  }
  detail::write_rows(path, columns, access, rows, [&](std::size_t first, std::size_t end) {
    Picks picks(end - first);
    std::iota(picks.begin(), picks.end(), first);
    return Batch(columns.size(), picks);
  });
}

void write_table(const std::string& path, const std::vector<Column>& columns, Access access,
                 std::size_t batch_count, const std::function<Batch(std::size_t)>& make_batch) {
  MemoryFiles* const memory = MemoryFiles::current();
  if (memory == nullptr || (!memory->holds(path) && batch_count > kMostBatchesCopied)) {
    write_file(path, access, {columns, batch_count, make_batch});
    return;
  }
  detail::ArrowBatches batches(columns, batch_count);
  const std::function make_and_keep = [&](std::size_t index) {
    Batch batch = make_batch(index);
    batches.put(index, batch);
    return batch;
  };
  if (memory->holds(path)) {
    Progress progress("Writing", batch_count);
    parallel_tasks(batch_count, [&](std::size_t index) {
      make_and_keep(index);
      progress.advance();
    });
    memory->note_written(path);
  } else {
    write_file(path, access, {columns, batch_count, make_and_keep});
  }
  memory->keep_table(path, batches.table());
}

std::vector<Column> place_columns(const Places& places) {
  Texts names(places.size());
  parallel_ranges(names.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t place = begin; place < end; ++place) {
      names[place] = places.name(place);
    }
  });
  std::vector<Column> columns = coordinate_columns(places);
  columns.insert(columns.begin(), {"place", std::move(names)});
  return columns;
}

std::vector<Column> coordinate_columns(const Places& places) {
  Numbers north;
  Numbers east;
  for (const Position& position : places.positions) {
    north.push_back(position.north);
    east.push_back(position.east);
  }
  if (places.frame == Frame::kNone) {
    return {};
  }
  if (places.frame == Frame::kDegrees) {
    return {{"lat", std::move(north)}, {"lon", std::move(east)}};
  }
  return {{"x", std::move(east)}, {"y", std::move(north)}};
}

Column time_column(const Timeline& timeline) {
  return {"time", Times{timeline.clock, timeline.slots}};
}

}  // namespace ashtrace
