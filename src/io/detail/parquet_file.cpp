#include <arrow/io/interfaces.h>
#include <arrow/type.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <type_traits>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/typed_cells.hpp"
#include "ashtrace/model/clock.hpp"

namespace ashtrace::detail {
namespace {

using parquet::LogicalType;

std::int64_t ticks_per_second(LogicalType::TimeUnit::unit unit) {
  if (unit == LogicalType::TimeUnit::MILLIS) {
    return 1'000;
  }
  return unit == LogicalType::TimeUnit::MICROS ? 1'000'000 : 1'000'000'000;
}

/// One column of a row group. Text stays in the reader's page, so each column is refilled only
/// when its last batch has been used.
class ColumnCursor {
 public:
  explicit ColumnCursor(std::shared_ptr<parquet::ColumnReader> reader)
      : reader_(std::move(reader)), type_(*reader_->descr()->logical_type()) {}

  std::size_t available() {
    if (used_ == size_) {
      used_ = 0;
      refill();
    }
    return size_ - used_;
  }

  Cells take(std::size_t rows) { return store_.from(std::exchange(used_, used_ + rows)); }

 private:
  /// Reads a batch into `out`, through `convert`, with `null` where there is no value.
  template <typename Physical, typename Out, typename Convert>
  void fill(std::array<Out, kBlockRows>& out, Out null, const Convert& convert) {
    std::array<typename Physical::c_type, kBlockRows> values;
    std::array<std::int16_t, kBlockRows> levels;
    std::int64_t present = 0;
    size_ = static_cast<parquet::TypedColumnReader<Physical>&>(*reader_).ReadBatch(
        kBlockRows, levels.data(), nullptr, values.data(), &present);
    if (std::cmp_equal(present, size_)) {
      std::transform(values.begin(), values.begin() + present, out.begin(), convert);
      return;
    }
    const std::int16_t defined = reader_->descr()->max_definition_level();
    for (std::size_t row = 0, next = 0; row < size_; ++row) {
      out[row] = levels[row] == defined ? convert(values[next++]) : null;
    }
  }

  template <typename Physical, typename Convert>
  void fill_integers(Cells::Kind kind, const Convert& convert) {
    store_.kind = kind;
    fill<Physical>(store_.integers, Cells::kNull, convert);
  }

  template <typename Physical>
  void fill_reals(double divisor = 1) {
    store_.kind = Cells::Kind::kReal;
    fill<Physical>(store_.reals, std::nan(""), [&](auto value) { return value / divisor; });
  }

  template <typename Physical, typename Spell>
  void fill_spelled(const Spell& spell) {
    store_.clear_spelled();
    fill<Physical>(store_.texts, std::string_view(), [&](const auto& value) {
      return std::string_view(store_.spelled.emplace_back(spell(value)));
    });
  }

  template <typename Physical>
  void refill_whole() {
    using Unsigned = std::make_unsigned_t<typename Physical::c_type>;
    if (type_.is_timestamp()) {
      const auto& stamp = static_cast<const parquet::TimestampLogicalType&>(type_);
      const auto kind =
          stamp.is_adjusted_to_utc() ? Cells::Kind::kInstant : Cells::Kind::kLocalTime;
      with_whole_seconds(ticks_per_second(stamp.time_unit()), [&](const auto& to_seconds) {
        fill_integers<Physical>(kind, to_seconds);
      });
    } else if (type_.is_date()) {
      fill_integers<Physical>(Cells::Kind::kLocalTime,
                              [](std::int64_t days) { return days * kDay; });
    } else if (type_.is_time()) {
      const auto ticks =
          ticks_per_second(static_cast<const parquet::TimeLogicalType&>(type_).time_unit());
      fill_spelled<Physical>([&](std::int64_t time) { return spell_time_of_day(time / ticks); });
    } else if (type_.is_decimal() && reader_->descr()->type_scale() > 0) {
      fill_reals<Physical>(std::pow(10.0, reader_->descr()->type_scale()));
    } else if (type_.is_int() && !static_cast<const parquet::IntLogicalType&>(type_).is_signed()) {
      if constexpr (sizeof(Unsigned) == 8) {
        fill_spelled<Physical>([](Unsigned value) { return std::to_string(value); });
      } else {
        fill_integers<Physical>(Cells::Kind::kInteger,
                                [](Unsigned value) { return std::int64_t{value}; });
      }
    } else {
      fill_integers<Physical>(Cells::Kind::kInteger, [](std::int64_t value) { return value; });
    }
  }

  template <typename Physical, typename SizeOf>
  void refill_bytes(const SizeOf& size_of) {
    const auto view = [&](const auto& value) {
      return std::string_view(reinterpret_cast<const char*>(value.ptr), size_of(value));
    };
    if (type_.is_string() || type_.is_enum() || type_.is_JSON()) {
      fill<Physical>(store_.texts, std::string_view(), view);
      return;
    }
    fill_spelled<Physical>([&](const auto& value) {
      return type_.is_decimal() ? spell_decimal(view(value), reader_->descr()->type_scale())
                                : spell_bytes(view(value));
    });
  }

  void refill() {
    switch (reader_->type()) {
      case parquet::Type::INT32:
        return refill_whole<parquet::Int32Type>();
      case parquet::Type::INT64:
        return refill_whole<parquet::Int64Type>();
      case parquet::Type::FLOAT:
        return fill_reals<parquet::FloatType>();
      case parquet::Type::DOUBLE:
        return fill_reals<parquet::DoubleType>();
      case parquet::Type::BOOLEAN:
        return fill_integers<parquet::BooleanType>(Cells::Kind::kInteger,
                                                   [](bool value) { return std::int64_t{value}; });
      case parquet::Type::INT96:
        // Spark and Hive, which write these, store instants.
        return fill_integers<parquet::Int96Type>(Cells::Kind::kInstant, parquet::Int96GetSeconds);
      case parquet::Type::BYTE_ARRAY:
        return refill_bytes<parquet::ByteArrayType>([](const auto& value) { return value.len; });
      default:
        return refill_bytes<parquet::FLBAType>(
            [&](const auto&) { return reader_->descr()->type_length(); });
    }
  }

  std::shared_ptr<parquet::ColumnReader> reader_;
  const LogicalType& type_;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
  CellStore store_;
};

std::string stored_zone(const parquet::FileMetaData& metadata) {
  std::shared_ptr<arrow::Schema> schema;
  if (parquet::arrow::FromParquetSchema(metadata.schema(), parquet::ArrowReaderProperties(),
                                        metadata.key_value_metadata(), &schema)
          .ok()) {
    return zone_of(*schema);
  }
  return "";
}

[[noreturn]] void refuse_parquet(const std::string& path) {
  throw InputError(
      formatted("{} can't be read as Parquet: it is cut short, damaged or encrypted", path));
}

class ParquetFile : public TableFile {
 public:
  ParquetFile(const std::string& path, std::shared_ptr<arrow::io::RandomAccessFile> file)
      : bytes_(file->GetSize().ValueOr(0)) {
    parquet::ReaderProperties properties;
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    reader_ = parquet::ParquetFileReader::Open(std::move(file), properties);
    const parquet::FileMetaData& metadata = *reader_->metadata();
    header = {.path = path, .zone = stored_zone(metadata)};
    for (int column = 0; column < metadata.num_columns(); ++column) {
      header.names.push_back(metadata.schema()->Column(column)->path()->ToDotString());
    }
    for (int group = 0; group < metadata.num_row_groups(); ++group) {
      first_rows_.push_back(first_rows_.back() + metadata.RowGroup(group)->num_rows());
    }
  }

  bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                  const std::function<void()>& visit) override {
    const std::size_t group = next_group_++;
    if (group + 1 >= first_rows_.size()) {
      return false;
    }
    block.order += group;
    try {
      read_group(group, columns, block, visit);
    } catch (const parquet::ParquetException&) {
      refuse_parquet(header.path);
    }
    progress.advance(bytes_ / (first_rows_.size() - 1));
    return true;
  }

 private:
  void read_group(std::size_t group, std::span<const std::size_t> columns, RowBlock& block,
                  const std::function<void()>& visit) const {
    const auto reader = reader_->RowGroup(static_cast<int>(group));
    std::vector<ColumnCursor> cursors;
    cursors.reserve(columns.size());
    for (const int column : columns) {
      if (reader_->metadata()->schema()->Column(column)->max_repetition_level() > 0) {
        refuse_lists(header, column);
      }
      cursors.emplace_back(reader->Column(column));
    }
    std::size_t first = first_rows_[group];
    block.locate = [&](std::size_t row) { return formatted("row {}", first + row + 1); };
    for (; first < first_rows_[group + 1]; first += block.rows) {
      block.rows = std::min(kBlockRows, first_rows_[group + 1] - first);
      for (ColumnCursor& cursor : cursors) {
        block.rows = std::min(block.rows, cursor.available());
      }
      if (block.rows == 0) {
        refuse_parquet(header.path);
      }
      for (std::size_t i = 0; i < cursors.size(); ++i) {
        block.columns[i] = cursors[i].take(block.rows);
      }
      visit();
    }
  }

  std::size_t bytes_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::vector<std::size_t> first_rows_{0};
  std::atomic<std::size_t> next_group_ = 0;
};

}  // namespace

std::unique_ptr<TableFile> open_parquet(const std::string& path,
                                        std::shared_ptr<arrow::io::RandomAccessFile> file) {
  try {
    return std::make_unique<ParquetFile>(path, std::move(file));
  } catch (const parquet::ParquetException&) {
    refuse_parquet(path);
  }
}

}  // namespace ashtrace::detail
