#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/float16.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/typed_cells.hpp"
#include "ashtrace/io/memory_files.hpp"
#include "ashtrace/model/clock.hpp"

namespace ashtrace::detail {
namespace {

using Type = arrow::Type;

constexpr std::int64_t kPieceRows = 1 << 16;

std::int64_t ticks_per_second(arrow::TimeUnit::type unit) {
  return std::to_array<std::int64_t>({1, 1'000, 1'000'000, 1'000'000'000})[unit];
}

/// Calls `use` with the array's values and returns true, if they are integers.
template <typename Use>
bool with_integers(const arrow::Array& array, const Use& use) {
  const auto use_as = [&]<typename Integer>(Integer) {
    use(array.data()->GetValues<Integer>(1));
    return true;
  };
  switch (array.type_id()) {
    case Type::INT8:
      return use_as(std::int8_t{});
    case Type::INT16:
      return use_as(std::int16_t{});
    case Type::INT32:
      return use_as(std::int32_t{});
    case Type::INT64:
      return use_as(std::int64_t{});
    case Type::UINT8:
      return use_as(std::uint8_t{});
    case Type::UINT16:
      return use_as(std::uint16_t{});
    case Type::UINT32:
      return use_as(std::uint32_t{});
    case Type::UINT64:
      return use_as(std::uint64_t{});
    default:
      return false;
  }
}

/// One column of a block. Rows are first traced to their positions among the values, through any
/// encoding, and the values are then converted. Text stays where it is.
class ArrayCursor {
 public:
  /// False if the array's values are of a type that has no cell.
  bool fill(const arrow::Array& array, std::int64_t first, std::size_t rows) {
    positions_ = std::span(room_).first(rows);
    std::iota(positions_.begin(), positions_.end(), first);
    return decode(array);
  }

  Cells cells() const { return store_.from(0); }

 private:
  static constexpr std::int64_t kNowhere = -1;

  template <typename Next>
  void follow(const Next& next) {
    for (std::int64_t& position : positions_) {
      position = position == kNowhere ? kNowhere : static_cast<std::int64_t>(next(position));
    }
  }

  bool decode(const arrow::Array& array) {
    if (array.null_count() > 0) {
      follow([&](std::int64_t at) { return array.IsNull(at) ? kNowhere : at; });
    }
    if (array.type_id() == Type::EXTENSION) {
      return decode(*static_cast<const arrow::ExtensionArray&>(array).storage());
    }
    if (array.type_id() == Type::DICTIONARY) {
      const auto& coded = static_cast<const arrow::DictionaryArray&>(array);
      with_integers(*coded.indices(),
                    [&](const auto* codes) { follow([&](std::int64_t at) { return codes[at]; }); });
      return decode(*coded.dictionary());
    }
    if (array.type_id() == Type::RUN_END_ENCODED) {
      const auto& runs = static_cast<const arrow::RunEndEncodedArray&>(array);
      with_integers(*runs.run_ends(), [&](const auto* ends) {
        follow([&](std::int64_t at) {
          const auto is_past = [&](auto end) {
            return std::cmp_less_equal(end, runs.offset() + at);
          };
          return std::partition_point(ends, ends + runs.run_ends()->length(), is_past) - ends;
        });
      });
      return decode(*runs.values());
    }
    return convert_number(array) || convert_time(array) || convert_text(array);
  }

  template <typename Out, typename ValueAt>
  bool put(Cells::Kind kind, std::array<Out, kBlockRows>& out, Out null, const ValueAt& value_at) {
    store_.kind = kind;
    std::ranges::transform(positions_, out.begin(), [&](std::int64_t at) {
      return at == kNowhere ? null : static_cast<Out>(value_at(at));
    });
    return true;
  }

  template <typename ValueAt>
  bool put_integers(Cells::Kind kind, const ValueAt& value_at) {
    return put(kind, store_.integers, Cells::kNull, value_at);
  }

  template <typename ValueAt>
  bool put_reals(const ValueAt& value_at) {
    return put(Cells::Kind::kReal, store_.reals, std::nan(""), value_at);
  }

  template <typename ValueAt>
  bool put_texts(const ValueAt& value_at) {
    return put(Cells::Kind::kText, store_.texts, std::string_view(), value_at);
  }

  bool put_spelled(const std::function<std::string(std::int64_t)>& spell) {
    store_.clear_spelled();
    return put_texts(
        [&](std::int64_t at) { return std::string_view(store_.spelled.emplace_back(spell(at))); });
  }

  template <typename Value>
  static auto values_of(const arrow::Array& array) {
    return [values = array.data()->GetValues<Value>(1)](std::int64_t at) { return values[at]; };
  }

  template <typename Typed>
  static auto views_of(const arrow::Array& array) {
    return
        [&typed = static_cast<const Typed&>(array)](std::int64_t at) { return typed.GetView(at); };
  }

  template <typename Typed>
  bool put_bytes(const arrow::Array& array) {
    return put_spelled([&](std::int64_t at) { return spell_bytes(views_of<Typed>(array)(at)); });
  }

  bool convert_number(const arrow::Array& array) {
    switch (array.type_id()) {
      case Type::DOUBLE:
        return put_reals(values_of<double>(array));
      case Type::FLOAT:
        return put_reals(values_of<float>(array));
      case Type::HALF_FLOAT:
        return put_reals([bits = values_of<std::uint16_t>(array)](std::int64_t at) {
          return arrow::util::Float16::FromBits(bits(at)).ToDouble();
        });
      case Type::BOOL:
        return put_integers(Cells::Kind::kInteger, views_of<arrow::BooleanArray>(array));
      case Type::UINT64:
        return put_spelled([value = values_of<std::uint64_t>(array)](std::int64_t at) {
          return std::to_string(value(at));
        });
      case Type::DECIMAL32:
      case Type::DECIMAL64:
      case Type::DECIMAL128:
        return put_spelled([&](std::int64_t at) {
          const std::string_view bytes = views_of<arrow::FixedSizeBinaryArray>(array)(at);
          return spell_decimal(std::string(bytes.rbegin(), bytes.rend()),
                               static_cast<const arrow::DecimalType&>(*array.type()).scale());
        });
      default:
        return with_integers(array, [&](const auto* values) {
          put_integers(Cells::Kind::kInteger, [&](std::int64_t at) { return values[at]; });
        });
    }
  }

  bool put_seconds(Cells::Kind kind, const arrow::Array& array, arrow::TimeUnit::type unit) {
    with_whole_seconds(ticks_per_second(unit), [&](const auto& to_seconds) {
      put_integers(kind, [&, ticks = values_of<std::int64_t>(array)](std::int64_t at) {
        // pandas' NaT is this number.
        return ticks(at) == Cells::kNull ? Cells::kNull : to_seconds(ticks(at));
      });
    });
    return true;
  }

  template <typename Ticks, typename TimeType>
  bool put_times_of_day(const arrow::Array& array) {
    const auto ticks = ticks_per_second(static_cast<const TimeType&>(*array.type()).unit());
    return put_spelled([ticks, time = values_of<Ticks>(array)](std::int64_t at) {
      return spell_time_of_day(time(at) / ticks);
    });
  }

  bool convert_time(const arrow::Array& array) {
    switch (array.type_id()) {
      case Type::TIMESTAMP: {
        const auto& type = static_cast<const arrow::TimestampType&>(*array.type());
        return put_seconds(
            type.timezone().empty() ? Cells::Kind::kLocalTime : Cells::Kind::kInstant, array,
            type.unit());
      }
      case Type::DATE32:
        return put_integers(
            Cells::Kind::kLocalTime,
            [days = values_of<std::int32_t>(array)](std::int64_t at) { return days(at) * kDay; });
      case Type::DATE64:
        return put_seconds(Cells::Kind::kLocalTime, array, arrow::TimeUnit::MILLI);
      case Type::TIME32:
        return put_times_of_day<std::int32_t, arrow::TimeType>(array);
      case Type::TIME64:
        return put_times_of_day<std::int64_t, arrow::TimeType>(array);
      case Type::DURATION:
        // pandas has no other type for a time of day.
        return put_times_of_day<std::int64_t, arrow::DurationType>(array);
      default:
        return false;
    }
  }

  bool convert_text(const arrow::Array& array) {
    switch (array.type_id()) {
      case Type::NA:
        return put_texts([](std::int64_t) { return std::string_view(); });
      case Type::STRING:
        return put_texts(views_of<arrow::StringArray>(array));
      case Type::LARGE_STRING:
        return put_texts(views_of<arrow::LargeStringArray>(array));
      case Type::STRING_VIEW:
        return put_texts(views_of<arrow::StringViewArray>(array));
      case Type::BINARY:
        return put_bytes<arrow::BinaryArray>(array);
      case Type::LARGE_BINARY:
        return put_bytes<arrow::LargeBinaryArray>(array);
      case Type::BINARY_VIEW:
        return put_bytes<arrow::BinaryViewArray>(array);
      case Type::FIXED_SIZE_BINARY:
        return put_bytes<arrow::FixedSizeBinaryArray>(array);
      default:
        return false;
    }
  }

  std::array<std::int64_t, kBlockRows> room_{};
  std::span<std::int64_t> positions_;
  CellStore store_;
};

class MemoryTable : public TableFile {
 public:
  MemoryTable(const std::string& path, std::shared_ptr<arrow::Table> table,
              const std::vector<std::string>& columns)
      : table_(std::move(table)) {
    header = {.path = path, .names = table_->ColumnNames(), .zone = zone_of(*table_->schema())};
    if (are_numbered(header.names)) {
      std::copy_n(columns.begin(), std::min(columns.size(), header.names.size()),
                  header.names.begin());
    }
    arrow::TableBatchReader reader(*table_);
    reader.set_chunksize(kPieceRows);
    pieces_ = reader.ToRecordBatches().ValueOrDie();
    for (const auto& piece : pieces_) {
      first_rows_.push_back(first_rows_.back() + piece->num_rows());
    }
  }

  bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                  const std::function<void()>& visit) override {
    const std::size_t number = next_piece_++;
    if (number >= pieces_.size()) {
      return false;
    }
    block.order += number;
    const std::size_t rows = pieces_[number]->num_rows();
    std::vector<ArrayCursor> cursors(columns.size());
    std::size_t first = 0;
    block.locate = [&](std::size_t row) {
      return formatted("row {}", first_rows_[number] + first + row + 1);
    };
    for (; first < rows; first += block.rows) {
      block.rows = std::min(kBlockRows, rows - first);
      for (std::size_t i = 0; i < cursors.size(); ++i) {
        const auto array = pieces_[number]->column(static_cast<int>(columns[i]));
        if (!cursors[i].fill(*array, static_cast<std::int64_t>(first), block.rows)) {
          refuse(*array->type(), columns[i]);
        }
        block.columns[i] = cursors[i].cells();
      }
      visit();
    }
    progress.advance(rows);
    return true;
  }

 private:
  [[noreturn]] void refuse(const arrow::DataType& type, std::size_t column) const {
    if (arrow::is_list_like(type.id()) || arrow::is_list_view(type.id())) {
      refuse_lists(header, column);
    }
    throw InputError(formatted("{}: column '{}' has the type {}; make it text, numbers or times",
                               header.path, header.names[column], type.name()));
  }

  std::shared_ptr<arrow::Table> table_;
  arrow::RecordBatchVector pieces_;
  std::vector<std::size_t> first_rows_{0};
  std::atomic<std::size_t> next_piece_ = 0;
};

std::shared_ptr<arrow::Table> find_table(const std::string& path) {
  auto table = MemoryFiles::current()->table(path);
  if (!table) {
    throw InputError(formatted("{} is not a table", path));
  }
  return table;
}

}  // namespace

bool are_numbered(const std::vector<std::string>& names) {
  return std::ranges::all_of(names, [](std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    return stem.size() < name.size() &&
           (stem.empty() || stem == "column_" || stem == "column" || stem == "f");
  });
}

std::size_t rows_in_memory(const std::string& path) { return find_table(path)->num_rows(); }

std::unique_ptr<TableFile> open_in_memory(const std::string& path,
                                          const std::vector<std::string>& columns) {
  return std::make_unique<MemoryTable>(path, find_table(path), columns);
}

}  // namespace ashtrace::detail
