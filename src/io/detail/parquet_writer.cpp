#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/progress.hpp"
#include "ashtrace/io/detail/arrow_batches.hpp"
#include "ashtrace/io/detail/table_formats.hpp"

namespace ashtrace::detail {
namespace {

constexpr std::size_t kBatchesPerGroup = 8;

class Sink : public arrow::io::OutputStream {
 public:
  explicit Sink(OutputFile& file) : file_(file) {}

  arrow::Status Write(const void* bytes, std::int64_t size) override {
    file_.write({static_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  OutputFile& file_;
  std::int64_t position_ = 0;
};

/// `value_at(index)` gives a value and whether it is there.
template <typename Physical, typename ValueAt>
void put(parquet::ColumnWriter& writer, std::size_t rows, const Picks* picks,
         const ValueAt& value_at) {
  std::vector<typename Physical::c_type> values(rows);
  std::vector<std::int16_t> levels(rows);
  std::size_t present = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    std::tie(values[present], levels[row]) = value_at(picks != nullptr ? (*picks)[row] : row);
    present += levels[row];
  }
  static_cast<parquet::TypedColumnWriter<Physical>&>(writer).WriteBatch(rows, levels.data(),
                                                                        nullptr, values.data());
}

void put_column(parquet::ColumnWriter& writer, const Values& values, const Picks* picks) {
  const std::size_t rows = picks != nullptr ? picks->size() : size_of(values);
  const auto put_texts = [&](const Texts& texts) {
    put<parquet::ByteArrayType>(writer, rows, picks, [&](std::size_t i) {
      return std::pair(parquet::ByteArray(texts[i]), !texts[i].empty());
    });
  };
  if (const auto* texts = std::get_if<Texts>(&values)) {
    put_texts(*texts);
  } else if (const auto* integers = std::get_if<Integers>(&values)) {
    put<parquet::Int64Type>(writer, rows, picks,
                            [&](std::size_t i) { return std::pair((*integers)[i], true); });
  } else if (const auto* numbers = std::get_if<Numbers>(&values)) {
    put<parquet::DoubleType>(writer, rows, picks, [&](std::size_t i) {
      return std::pair((*numbers)[i], !std::isnan((*numbers)[i]));
    });
  } else if (const auto& times = std::get<Times>(values); writer.type() == parquet::Type::INT64) {
    put<parquet::Int64Type>(writer, rows, picks, [&](std::size_t i) {
      return std::pair(times.values[i].start * 1000, times.values[i] != kBlankTime);
    });
  } else {
    put_texts(labels_of(times));
  }
}

}  // namespace

void write_parquet(OutputFile& file, const TableContent& content) {
  const std::vector<Column>& columns = content.columns;
  const auto schema = schema_of(columns);
  const auto properties = parquet::WriterProperties::Builder()
                              .compression(arrow::Compression::SNAPPY)
                              ->disable_statistics()
                              ->disable_write_page_index()
                              ->build();
  std::shared_ptr<parquet::SchemaDescriptor> descriptor;
  PARQUET_THROW_NOT_OK(parquet::arrow::ToParquetSchema(schema.get(), *properties, &descriptor));
  // Parquet itself has no place for a zone's name.
  PARQUET_ASSIGN_OR_THROW(const auto stored, arrow::ipc::SerializeSchema(*schema));
  const auto writer = parquet::ParquetFileWriter::Open(
      std::make_shared<Sink>(file),
      std::static_pointer_cast<parquet::schema::GroupNode>(descriptor->schema_root()), properties,
      arrow::key_value_metadata({"ARROW:schema"},
                                {arrow::util::base64_encode(stored->ToString())}));

  Progress progress("Writing", content.batch_count);
  for (std::size_t first = 0; first < content.batch_count; first += kBatchesPerGroup) {
    std::vector<Batch> batches(std::min(kBatchesPerGroup, content.batch_count - first));
    parallel_tasks(batches.size(), [&](std::size_t i) {
      batches[i] = content.make_batch(first + i);
      rows_of(batches[i], columns);
    });
    parquet::RowGroupWriter& group = *writer->AppendBufferedRowGroup();
    parallel_tasks(columns.size(), [&](std::size_t i) {
      for (const Batch& batch : batches) {
        const Picks* picks = std::get_if<Picks>(&batch[i]);
        put_column(*group.column(static_cast<int>(i)),
                   picks != nullptr ? columns[i].values : std::get<Values>(batch[i]), picks);
      }
    });
    group.Close();
    progress.advance(batches.size());
  }
  writer->Close();
}

}  // namespace ashtrace::detail
