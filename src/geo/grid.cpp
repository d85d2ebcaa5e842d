#include "ashtrace/geo/grid.hpp"

#include <h3/h3api.h>

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <charconv>
#include <cmath>
#include <mutex>
#include <numbers>
#include <numeric>
#include <utility>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/large_memory.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/geo/cell_finder.hpp"
#include "ashtrace/geo/zones.hpp"
#include "ashtrace/model/keep_rows.hpp"

namespace ashtrace {
namespace {

constexpr double kMetresPerDegree = 6371008.8 * std::numbers::pi / 180;

Grid::Cell pack(double column, double row) {
  const auto bits = [](double index) {
    return Grid::Cell{static_cast<std::uint32_t>(static_cast<std::int32_t>(std::floor(index)))};
  };
  return bits(column) << 32 | bits(row);
}

std::int32_t column_of(Grid::Cell cell) { return static_cast<std::int32_t>(cell >> 32); }
std::int32_t row_of(Grid::Cell cell) { return static_cast<std::int32_t>(cell); }

/// Over degrees, squares lie in bands of latitude, each with the columns that fit its middle.
double band_latitude(double row, double side_m) {
  return std::clamp((row + 0.5) * side_m / kMetresPerDegree, -90.0, 90.0);
}

double column_degrees(double row, double side_m) {
  struct Band {
    double row;
    double side_m;
    double degrees;
  };
  // A city lies in few bands, and the cosine is most of the cost of finding a cell.
  thread_local std::array<Band, 1024> recent{};
  Band& band =
      recent[static_cast<std::uint64_t>(static_cast<std::int64_t>(row + side_m)) % recent.size()];
  if (band.row != row || band.side_m != side_m) {
    band = {row, side_m,
            std::min(180.0,
                     side_m / kMetresPerDegree / std::cos(degsToRads(band_latitude(row, side_m))))};
  }
  return band.degrees;
}

std::optional<Grid> grid_that_named(const Places& places, PlaceId place) {
  const std::string name = places.name(place);
  if (name == Places{places.frame, {}, {places.positions[place]}}.name(0)) {
    return Grid();
  }
  std::optional<Grid> grid;
  double side_m = 0;
  const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), side_m);
  if (error == std::errc() && std::string_view(rest).starts_with("m:") && side_m >= 1 &&
      side_m <= 1e6) {
    grid = Grid::square(side_m);
  } else if (H3Index cell = 0; places.frame == Frame::kDegrees &&
                               stringToH3(name.c_str(), &cell) == E_SUCCESS &&
                               isValidCell(cell) != 0) {
    grid = Grid::h3(getResolution(cell));
  }
  return grid;
}

PlaceMap merge_equal_positions(const Places& places) {
  PlaceMap map{{places.frame, {}, places.positions}, {}};
  std::vector<Position>& distinct = map.places.positions;
  std::sort(distinct.begin(), distinct.end());
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  for (const Position& position : places.positions) {
    map.place_of.push_back(std::lower_bound(distinct.begin(), distinct.end(), position) -
                           distinct.begin());
  }
  return map;
}

}  // namespace

Grid Grid::h3(int resolution) {
  check_range("the resolution of --grid h3", resolution, 0, 15);
  Grid grid;
  grid.kind_ = Kind::kH3;
  grid.resolution_ = resolution;
  return grid;
}

Grid Grid::square(double side_m) {
  check_range("--grid, in metres,", side_m, 1, 1e6);
  Grid grid;
  grid.kind_ = Kind::kSquare;
  grid.side_m_ = side_m;
  return grid;
}

Grid Grid::of_zones(std::shared_ptr<const Zones> zones) {
  Grid grid;
  grid.kind_ = Kind::kZones;
  grid.side_m_ = zones->width_m();
  grid.zones_ = std::move(zones);
  return grid;
}

Grid Grid::parse(std::string_view text) {
  const std::string name = lower_case(text);
  if (name == "exact") {
    return {};
  }
  if (name.starts_with("h3:")) {
    int resolution = 0;
    const auto [rest, error] = std::from_chars(&name[3], name.data() + name.size(), resolution);
    if (error == std::errc() && *rest == '\0') {
      return h3(resolution);
    }
  }
  return square(parse_quantity("--grid", text, {{"m", 1}, {"km", 1000}}, "h3:8, 500m or exact"));
}

Grid Grid::default_for(Frame frame) { return frame == Frame::kMetres ? square(500) : h3(8); }

std::optional<Grid> Grid::behind(const Places& places) {
  if (places.size() == 0 || !places.are_all_located()) {
    return std::nullopt;
  }
  auto grid = grid_that_named(places, 0);
  for (PlaceId place = 1; grid && place < places.size(); ++place) {
    if (grid_that_named(places, place) != grid) {
      return std::nullopt;
    }
  }
  return grid;
}

std::string Grid::name() const {
  if (kind_ == Kind::kExact) {
    return "exact";
  }
  if (zones_) {
    return zones_->title();
  }
  return kind_ == Kind::kH3 ? formatted("h3:{}", resolution_) : formatted("{:.10g}m", side_m_);
}

double Grid::width_m() const {
  if (kind_ != Kind::kH3) {
    return side_m_;
  }
  double area = 0;
  getHexagonAreaAvgM2(resolution_, &area);
  return std::sqrt(area);
}

void Grid::check_fits(Frame frame) const {
  if (kind_ != Kind::kExact && frame == Frame::kNone) {
    throw UsageError(formatted(
        "--grid {} needs coordinates, and these places have none; locate them with --places",
        name()));
  }
  if (zones_ && frame != zones_->places().frame) {
    throw UsageError(formatted(
        "--grid {} is in {}; give the zones in the same coordinates as the positions", name(),
        frame == Frame::kMetres ? "degrees, and the positions are metres"
                                : "metres, and the positions are degrees"));
  }
  if (kind_ == Kind::kH3 && frame == Frame::kMetres) {
    throw UsageError(formatted(
        "--grid {} needs degrees, and these coordinates are metres; use a size such as 500m",
        name()));
  }
}

Grid::Cell Grid::cell_at(Position position, Frame frame) const {
  if (zones_) {
    const std::optional<PlaceId> zone = zones_->zone_at(position);
    return zone ? *zone : kOutside;
  }
  if (kind_ == Kind::kH3) {
    const LatLng radians{degsToRads(position.north), degsToRads(position.east)};
    H3Index cell = 0;
    if (latLngToCell(&radians, resolution_, &cell) != E_SUCCESS) {
      throw InputError("a position is not on the globe");
    }
    return cell;
  }
  if (frame == Frame::kMetres) {
    return pack(position.east / side_m_, position.north / side_m_);
  }
  const double row = std::floor(position.north * kMetresPerDegree / side_m_);
  return pack(position.east / column_degrees(row, side_m_), row);
}

Position Grid::centre(Cell cell, Frame frame) const {
  if (zones_) {
    return zones_->places().positions[cell];
  }
  // Seven decimals are a centimetre, and keep written files short.
  const auto rounded = [](double degrees) { return std::round(degrees * 1e7) / 1e7; };
  if (kind_ == Kind::kH3) {
    LatLng radians{};
    cellToLatLng(cell, &radians);
    return {rounded(radsToDegs(radians.lat)), rounded(radsToDegs(radians.lng))};
  }
  const double row = row_of(cell);
  const double middle = column_of(cell) + 0.5;
  if (frame == Frame::kMetres) {
    return {(row + 0.5) * side_m_, middle * side_m_};
  }
  return {rounded(band_latitude(row, side_m_)),
          rounded(std::clamp(middle * column_degrees(row, side_m_), -180.0, 180.0))};
}

std::string Grid::cell_name(Cell cell) const {
  if (zones_) {
    return zones_->places().names[cell];
  }
  return kind_ == Kind::kH3 ? formatted("{:x}", cell)
                            : formatted("{}:{}:{}", name(), column_of(cell), row_of(cell));
}

PlaceMap name_cells(const Grid& grid, Frame frame, const std::vector<Grid::Cell>& cells) {
  boost::unordered_flat_map<Grid::Cell, PlaceId> place_of_cell;
  std::vector<Grid::Cell> distinct;
  std::mutex mutex;
  const std::size_t parts = std::min(thread_count(), cells.size() / 4096 + 1);
  parallel_tasks(parts, [&](std::size_t part) {
    const boost::unordered_flat_set<Grid::Cell> seen(
        cells.data() + cells.size() * part / parts,
        cells.data() + cells.size() * (part + 1) / parts);
    const std::scoped_lock lock(mutex);
    std::ranges::copy_if(seen, std::back_inserter(distinct), [&](Grid::Cell cell) {
      return place_of_cell.emplace(cell, kUnseen).second;
    });
  });
  std::ranges::sort(distinct);

  std::vector<std::pair<std::string, std::size_t>> by_name;
  by_name.reserve(distinct.size());
  for (const Grid::Cell cell : distinct) {
    // Outside sorts last. For squares, the same bits are a cell like any other.
    if (cell != Grid::kOutside || grid.zones() == nullptr) {
      by_name.emplace_back(grid.cell_name(cell), by_name.size());
    }
  }
  std::ranges::sort(by_name);

  PlaceMap map{{.frame = frame}};
  assign_large(map.place_of, cells.size(), kUnseen);
  for (auto& [name, index] : by_name) {
    place_of_cell[distinct[index]] = map.places.names.size();
    map.places.names.push_back(std::move(name));
    map.places.positions.push_back(grid.centre(distinct[index], frame));
  }
  parallel_ranges(cells.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      map.place_of[i] = place_of_cell.find(cells[i])->second;
    }
  });
  return map;
}

PlaceMap lay_grid(const Grid& grid, const Places& places) {
  grid.check_fits(places.frame);
  if (!places.are_all_located()) {
    throw InputError("a grid needs coordinates for every place; give them with --places");
  }
  if (grid.is_exact()) {
    return merge_equal_positions(places);
  }
  std::vector<Grid::Cell> cells;
  assign_large(cells, places.size(), {});
  parallel_ranges(cells.size(), [&](std::size_t begin, std::size_t end) {
    CellFinder finder(grid, places.frame);
    for (std::size_t place = begin; place < end; ++place) {
      cells[place] = finder.cell_at(places.positions[place]);
    }
  });
  return name_cells(grid, places.frame, cells);
}

Records regrid(Records records, const Grid& grid) {
  PlaceMap map = lay_grid(grid, records.places);
  if (grid.zones() != nullptr) {
    keep_rows(records, [&](const Record& row) { return map.place_of[row.place] != kUnseen; });
  }
  return with_places(std::move(records), std::move(map.places), map.place_of);
}

}  // namespace ashtrace
