#include "ashtrace/io/detail/arrow_batches.hpp"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <stdexcept>

#include "ashtrace/io/detail/table_formats.hpp"

namespace ashtrace::detail {
namespace {

/// A timestamp has one zone, so times whose offsets follow no known zone are written as text.
bool are_timestamps(const Times& times) {
  return std::ranges::all_of(times.values, [&](const Slot& time) {
    return time == kBlankTime || time.offset == times.clock.period_at(time.start).offset;
  });
}

std::string zone_of(const Clock& clock) {
  std::string name = clock.name();
  if (!clock.has_offsets()) {
    return "";
  }
  if (name == "UTC") {
    return name;
  }
  return name.starts_with("UTC") ? name.substr(3) : name;
}

std::shared_ptr<arrow::DataType> type_of(const Values& values) {
  if (const auto* times = std::get_if<Times>(&values); times != nullptr && are_timestamps(*times)) {
    return arrow::timestamp(arrow::TimeUnit::MILLI, zone_of(times->clock));
  }
  if (std::holds_alternative<Integers>(values)) {
    return arrow::int64();
  }
  return std::holds_alternative<Numbers>(values) ? arrow::float64() : arrow::utf8();
}

void check(const arrow::Status& status) {
  if (status.IsOutOfMemory()) {
    throw std::bad_alloc();
  }
  if (!status.ok()) {
    throw std::runtime_error("can't make a table in memory: " + status.message());
  }
}

std::shared_ptr<arrow::Array> to_array(const std::shared_ptr<arrow::DataType>& type,
                                       const Values& values, const Picks* picks) {
  const std::size_t rows = picks != nullptr ? picks->size() : size_of(values);
  const auto index_of = [&](std::size_t row) { return picks != nullptr ? (*picks)[row] : row; };
  std::shared_ptr<arrow::Array> array;
  // `value_at(index)` gives a value and whether it is there.
  const auto build = [&](auto&& builder, const auto& value_at) {
    check(builder.Reserve(static_cast<std::int64_t>(rows)));
    for (std::size_t row = 0; row < rows; ++row) {
      const auto [value, is_there] = value_at(index_of(row));
      is_there ? builder.UnsafeAppend(value) : builder.UnsafeAppendNull();
    }
    check(builder.Finish(&array));
  };
  const auto build_texts = [&](const Texts& texts) {
    std::size_t bytes = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      bytes += texts[index_of(row)].size();
    }
    arrow::StringBuilder builder;
    check(builder.ReserveData(static_cast<std::int64_t>(bytes)));
    build(builder,
          [&](std::size_t i) { return std::pair(std::string_view(texts[i]), !texts[i].empty()); });
  };
  if (const auto* texts = std::get_if<Texts>(&values)) {
    build_texts(*texts);
  } else if (const auto* integers = std::get_if<Integers>(&values)) {
    build(arrow::Int64Builder(), [&](std::size_t i) { return std::pair((*integers)[i], true); });
  } else if (const auto* numbers = std::get_if<Numbers>(&values)) {
    build(arrow::DoubleBuilder(),
          [&](std::size_t i) { return std::pair((*numbers)[i], !std::isnan((*numbers)[i])); });
  } else if (const auto& times = std::get<Times>(values); type->id() == arrow::Type::TIMESTAMP) {
    build(arrow::TimestampBuilder(type, arrow::default_memory_pool()), [&](std::size_t i) {
      return std::pair(times.values[i].start * 1000, times.values[i] != kBlankTime);
    });
  } else {
    build_texts(labels_of(times));
  }
  return array;
}

}  // namespace

std::shared_ptr<arrow::Schema> schema_of(const std::vector<Column>& columns) {
  arrow::FieldVector fields;
  for (const Column& column : columns) {
    fields.push_back(arrow::field(column.name, type_of(column.values)));
  }
  return arrow::schema(fields);
}

Texts labels_of(const Times& times) {
  Texts labels(times.values.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    append_time(times, i, labels[i]);
  }
  return labels;
}

ArrowBatches::ArrowBatches(const std::vector<Column>& columns, std::size_t batch_count)
    : columns_(columns), schema_(schema_of(columns)), batches_(batch_count) {}

void ArrowBatches::put(std::size_t index, const Batch& batch) {
  const auto rows = static_cast<std::int64_t>(rows_of(batch, columns_));
  arrow::ArrayVector arrays;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Picks* picks = std::get_if<Picks>(&batch[i]);
    arrays.push_back(to_array(schema_->field(static_cast<int>(i))->type(),
                              picks != nullptr ? columns_[i].values : std::get<Values>(batch[i]),
                              picks));
  }
  batches_[index] = arrow::RecordBatch::Make(schema_, rows, std::move(arrays));
}

std::shared_ptr<arrow::Table> ArrowBatches::table() const {
  const auto table = arrow::Table::FromRecordBatches(schema_, batches_);
  check(table.status());
  return *table;
}

}  // namespace ashtrace::detail
