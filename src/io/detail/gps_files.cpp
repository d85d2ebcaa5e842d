#include "ashtrace/io/detail/gps_files.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/files.hpp"
#include "ashtrace/io/detail/gpx_file.hpp"
#include "ashtrace/model/clock.hpp"

namespace ashtrace::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCabPrefix = "new_";

/// A file with one more column, the last, whose every row holds the person.
class OnePersonsFile : public TableFile {
 public:
  OnePersonsFile(std::unique_ptr<TableFile> file, std::string_view column, std::string person)
      : file_(std::move(file)), person_(std::move(person)), people_(kBlockRows, person_) {
    header = file_->header;
    header.names.emplace_back(column);
  }

  bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                  const std::function<void()>& visit) override {
    // Table asks for columns in rising order.
    if (!columns.empty() && columns.back() == file_->header.names.size()) {
      columns = columns.first(columns.size() - 1);
      block.columns[columns.size()] = {.texts = people_.data()};
    }
    return file_->read_piece(columns, block, progress, visit);
  }

 private:
  std::unique_ptr<TableFile> file_;
  std::string person_;
  std::vector<std::string_view> people_;
};

/// OziExplorer's format for tracks, which GeoLife uses. Its time is in days since 1899-12-30 in
/// UTC, and is repeated in two columns of text that may be blank.
class PltFile : public TableFile {
 public:
  explicit PltFile(StartedText text)
      : rows_(open_headless_csv(std::move(text), {"lat", "lon", "", "altitude", "time", "", ""},
                                kTitleLines)) {
    header = rows_->header;
  }

  bool read_piece(std::span<const std::size_t> columns, RowBlock& block, Progress& progress,
                  const std::function<void()>& visit) override {
    const std::size_t time = std::ranges::find(columns, kTimeColumn) - columns.begin();
    std::array<std::int64_t, kBlockRows> instants{};
    return rows_->read_piece(columns, block, progress, [&] {
      if (time < columns.size()) {
        for (std::size_t row = 0; row < block.rows; ++row) {
          instants[row] = instant_of(block.columns[time].texts[row], block, row);
        }
        block.columns[time] = {.kind = Cells::Kind::kInstant, .integers = instants.data()};
      }
      visit();
    });
  }

 private:
  static constexpr std::size_t kTitleLines = 6;
  static constexpr std::size_t kTimeColumn = 4;

  std::int64_t instant_of(std::string_view text, const RowBlock& block, std::size_t row) const {
    constexpr double kDaysTo1970 = 25569;
    text = trim(text);
    double days = 0;
    if (fast_float::from_chars(text.begin(), text.end(), days).ptr != text.end() ||
        !(std::abs(days) < 1e9)) {
      throw InputError(formatted("{}, {}: the fifth field must be a number of days since 1899",
                                 header.path, block.locate(row)));
    }
    return days == 0 ? Cells::kNull : std::llround((days - kDaysTo1970) * kDay);
  }

  std::unique_ptr<TableFile> rows_;
};

bool is_xml(std::string_view start) {
  const std::string_view tag = start.substr(0, start.find_first_of(" \t\r\n>"));
  return tag.starts_with('<') && (tag == "<?xml" || tag.starts_with("<!") || tag.ends_with("gpx"));
}

/// "37.75134 -122.39488 0 1213084687": latitude, longitude, whether it has a fare, and time.
bool is_cab_row(std::string_view line) {
  const std::size_t last = line.rfind(' ');
  return line.find_first_not_of("0123456789.- ") == std::string_view::npos &&
         std::ranges::count(line, ' ') == 3 && line.size() - last > 9 &&
         (line.substr(0, last).ends_with(" 0") || line.substr(0, last).ends_with(" 1"));
}

std::unique_ptr<TableFile> with_person(std::unique_ptr<TableFile> file, std::string_view column,
                                       std::string person) {
  return std::make_unique<OnePersonsFile>(std::move(file), column, std::move(person));
}

}  // namespace

std::string bare_name(const std::string& path) {
  const fs::path stem = fs::path(path).stem();
  return FileKind::of(path).compression == Compression::kNone ? stem : stem.stem();
}

std::string own_folder(const std::string& path) {
  const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  return folder.filename() == kGeoLifeLogs ? folder.parent_path() : folder;
}

std::unique_ptr<TableFile> open_gps_log(StartedText& text) {
  const std::string_view head = text.head;
  const std::string_view start =
      head.substr(std::min(head.find_first_not_of(" \t\r\n"), head.size()), 100);
  const std::string name = bare_name(text.path);
  if (is_xml(start)) {
    return with_person(open_gpx(std::move(text)), kPersonByFile, name);
  }
  if (head.starts_with("Geolife trajectory") || head.starts_with("OziExplorer Track Point File")) {
    const std::string folder = fs::path(own_folder(text.path)).filename();
    return with_person(std::make_unique<PltFile>(std::move(text)), kPersonByFolder, folder);
  }
  if (name.starts_with(kCabPrefix) && is_cab_row(start.substr(0, start.find_first_of("\r\n")))) {
    return with_person(open_headless_csv(std::move(text), {"lat", "lon", "occupied", "time"}, 0),
                       kPersonByFile, name.substr(kCabPrefix.size()));
  }
  return nullptr;
}

bool is_gpx(const Header& header) {
  return header.names.size() > kGpxColumns.size() &&
         header.names[kGpxColumns.size()] == kPersonByFile &&
         std::equal(kGpxColumns.begin(), kGpxColumns.end(), header.names.begin());
}

}  // namespace ashtrace::detail
