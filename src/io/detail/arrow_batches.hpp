#pragma once

#include <memory>
#include <vector>

#include "ashtrace/io/table_writer.hpp"

namespace arrow {
class RecordBatch;
class Schema;
class Table;
}  // namespace arrow

namespace ashtrace::detail {

/// The types that columns have, in Parquet and in memory.
std::shared_ptr<arrow::Schema> schema_of(const std::vector<Column>& columns);

/// Times that can't be timestamps, as text.
Texts labels_of(const Times& times);

/// Gathers a table's batches as Arrow's.
class ArrowBatches {
 public:
  ArrowBatches(const std::vector<Column>& columns, std::size_t batch_count);

  /// Safe on several threads, each with another index.
  void put(std::size_t index, const Batch& batch);
  std::shared_ptr<arrow::Table> table() const;

 private:
  const std::vector<Column>& columns_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<std::shared_ptr<arrow::RecordBatch>> batches_;
};

}  // namespace ashtrace::detail
