#include <arrow/util/compression.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstring>
#include <memory>
#include <stdexcept>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/io/detail/csv_cell.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/table_formats.hpp"

namespace ashtrace::detail {
namespace {

/// Cells are copied in whole strides, which is far quicker than copying their exact lengths.
constexpr std::size_t kStride = 32;

/// A column's values as CSV, each with the separator or newline after it.
struct Rendered {
  std::string bytes;
  std::vector<std::size_t> starts{0};

  Rendered() = default;

  Rendered(const Values& values, char end) {
    const std::size_t size = size_of(values);
    starts.reserve(size + 1);
    for (std::size_t i = 0; i < size; ++i) {
      if (const auto* texts = std::get_if<Texts>(&values)) {
        append_csv_cell((*texts)[i], bytes);
      } else if (const auto* integers = std::get_if<Integers>(&values)) {
        std::array<char, 24> digits;
        bytes.append(digits.data(),
                     std::to_chars(digits.begin(), digits.end(), (*integers)[i]).ptr);
      } else if (const auto* numbers = std::get_if<Numbers>(&values)) {
        append_number((*numbers)[i], bytes);
      } else {
        append_time(std::get<Times>(values), i, bytes);
      }
      bytes += end;
      starts.push_back(bytes.size());
    }
    bytes.append(kStride, ' ');
  }
};

struct Bytes {
  std::shared_ptr<char[]> data;
  std::size_t size = 0;

  explicit Bytes(std::size_t room) : data(std::make_shared_for_overwrite<char[]>(room)) {}
};

/// Where a column's cells come from in one batch.
struct CellSource {
  const char* bytes;
  const std::size_t* starts;
  /// Null if the rows are the values in order.
  const std::uint32_t* picks;

  std::string_view operator[](std::size_t row) const {
    const std::size_t index = picks != nullptr ? picks[row] : row;
    return {bytes + starts[index], starts[index + 1] - starts[index]};
  }
};

Bytes join_rows(const std::vector<CellSource>& sources, std::size_t rows) {
  std::size_t size = 0;
  for (const CellSource& source : sources) {
    for (std::size_t row = 0; row < rows; ++row) {
      size += source[row].size();
    }
  }
  Bytes text(size + kStride);
  text.size = size;
  char* out = text.data.get();
  for (std::size_t row = 0; row < rows; ++row) {
    for (const CellSource& source : sources) {
      const std::string_view cell = source[row];
      std::memcpy(out, cell.data(), kStride);
      if (cell.size() > kStride) [[unlikely]] {
        std::memcpy(out, cell.data(), cell.size());
      }
      out += cell.size();
    }
  }
  return text;
}

/// Each batch is a gzip member or a zstd frame of its own, so that all threads can compress.
Bytes compressed(Bytes text, Compression compression) {
  if (compression == Compression::kNone) {
    return text;
  }
  const bool is_gzip = compression == Compression::kGzip;
  const auto codec = arrow::util::Codec::Create(
      is_gzip ? arrow::Compression::GZIP : arrow::Compression::ZSTD, is_gzip ? 6 : 3);
  const auto* input = reinterpret_cast<const std::uint8_t*>(text.data.get());
  const std::int64_t room = codec.ok() ? (*codec)->MaxCompressedLen(text.size, input) : 0;
  Bytes packed(room);
  const auto size = codec.ok()
                        ? (*codec)->Compress(text.size, input, room,
                                             reinterpret_cast<std::uint8_t*>(packed.data.get()))
                        : codec.status();
  if (!size.ok()) {
    throw std::runtime_error("can't compress: " + size.status().message());
  }
  packed.size = *size;
  return packed;
}

}  // namespace

void append_time(const Times& times, std::size_t index, std::string& text) {
  namespace chrono = std::chrono;
  const Slot& time = times.values[index];
  if (time == kBlankTime) {
    return;
  }
  const chrono::year_month_day date{chrono::sys_days(chrono::days(time.local_day()))};
  const Seconds seconds = time.time_of_day();
  std::array<char, 26> digits = std::to_array("0000-00-00T00:00:00+00:00");
  const auto put = [&](std::size_t at, std::uint32_t pair) {
    digits[at] = static_cast<char>('0' + pair / 10);
    digits[at + 1] = static_cast<char>('0' + pair % 10);
  };
  put(0, static_cast<int>(date.year()) / 100);
  put(2, static_cast<int>(date.year()) % 100);
  put(5, static_cast<unsigned>(date.month()));
  put(8, static_cast<unsigned>(date.day()));
  put(11, seconds / kHour);
  put(14, seconds / kMinute % 60);
  put(17, seconds % 60);
  put(20, std::abs(time.offset) / kHour);
  put(23, std::abs(time.offset) / kMinute % 60);
  const bool is_utc = !times.clock.knows_local_time() && time.offset == 0;
  digits[19] = is_utc ? 'Z' : time.offset < 0 ? '-' : '+';
  text.append(digits.data(), !times.clock.has_offsets() ? 19 : is_utc ? 20 : 25);
}

void write_csv(OutputFile& file, const FileKind& kind, const TableContent& content) {
  const std::vector<Column>& columns = content.columns;
  const auto end_of = [&](std::size_t column) {
    return column + 1 == columns.size() ? '\n' : kind.extension == ".tsv" ? '\t' : ',';
  };
  const auto finish = [&](const std::vector<CellSource>& sources, std::size_t rows) {
    return [&file, bytes = compressed(join_rows(sources, rows), kind.compression)] {
      file.write({bytes.data.get(), bytes.size});
    };
  };
  std::vector<Rendered> names(columns.size());
  std::vector<Rendered> choices(columns.size());
  std::vector<CellSource> header(columns.size());
  parallel_tasks(columns.size(), [&](std::size_t i) {
    names[i] = {Texts{columns[i].name}, end_of(i)};
    header[i] = {names[i].bytes.data(), names[i].starts.data(), nullptr};
    choices[i] = {columns[i].values, end_of(i)};
  });
  finish(header, 1)();
  in_order(content.batch_count, [&](std::size_t index) {
    const Batch batch = content.make_batch(index);
    const std::size_t rows = rows_of(batch, columns);
    std::vector<Rendered> own(columns.size());
    std::vector<CellSource> sources;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Picks* picks = std::get_if<Picks>(&batch[i]);
      const Rendered& rendered =
          picks != nullptr ? choices[i] : own[i] = {std::get<Values>(batch[i]), end_of(i)};
      sources.push_back({rendered.bytes.data(), rendered.starts.data(),
                         picks != nullptr ? picks->data() : nullptr});
    }
    return finish(sources, rows);
  });
}

}  // namespace ashtrace::detail
