#include "ashtrace/contest/rules/pws2019/traces.hpp"

#include <algorithm>
#include <map>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/sheet.hpp"

namespace ashtrace::contest::pws2019 {
namespace {

/// Keeps every time within the years that a record can hold.
constexpr std::size_t kLastTime = 100'000;
/// Monday 2019-07-01 08:00.
constexpr Seconds kFirstSlot = 1561968000;
constexpr Seconds kSlotLength = 30 * kMinute;

/// Appends a cell's regions, and says whether it is sound.
bool read_cell(std::string_view text, Holds holds, std::vector<Region>& regions) {
  if (text == "*") {
    return holds != Holds::kOneRegion;
  }
  for (std::size_t left = holds == Holds::kAnySet ? kRegions : 1; left > 0; --left) {
    const std::string_view member = text.substr(0, text.find(' '));
    const std::uint64_t id = to_whole(member).value_or(0);
    if (id < 1 || id > kRegions) {
      return false;
    }
    regions.push_back(static_cast<Region>(id - 1));
    text = trim(text.substr(member.size()));
    if (text.empty()) {
      return true;
    }
  }
  return false;
}

Cells read_column(const File& file, const Sheet& sheet, std::size_t column, Holds holds) {
  Faults faults(file);
  Cells cells;
  cells.starts.reserve(sheet.rows() + 1);
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    if (!read_cell(sheet(row, column), holds, cells.items)) {
      faults.add(
          sheet.line(row), "region",
          formatted("reg_id must be a region from 1 to 1024{}",
                    holds == Holds::kAnySet ? ", up to 1024 of them with spaces between, or *"
                    : holds == Holds::kOneOrHidden ? ", or *"
                                                   : ""));
    }
    cells.close_group();
  }
  faults.refuse_if_any();
  return cells;
}

void write_cell(std::string& bytes, std::span<const Region> regions) {
  if (regions.empty()) {
    bytes += '*';
  }
  for (const Region& region : regions) {
    bytes.append(&region == regions.data() ? "" : " ").append(std::to_string(region + 1));
  }
}

Position centre_of(Region region) {
  return {(row_of(region) + 0.5) * kRowKm * 1000, (column_of(region) + 0.5) * kColumnKm * 1000};
}

}  // namespace

Traces read_traces(const File& file, std::string_view header, Holds holds) {
  const Sheet sheet(file, {.header = header});
  const auto number = [&](std::size_t row, std::size_t column) {
    return to_whole(sheet(row, column)).value_or(0);
  };
  Traces traces{.first_id = number(0, 0), .first_time = number(0, 1), .times = 1};
  while (traces.times < sheet.rows() && number(traces.times, 0) == traces.first_id) {
    ++traces.times;
  }
  traces.people = sheet.rows() / traces.times;
  if (traces.first_time == 0 || traces.first_time + traces.times > kLastTime ||
      traces.first_id == 0 || (header == kUserHeader && traces.first_id != 1)) {
    refuse(file, 2, "order",
           formatted("users count from 1, and times run from 1 to {}", with_commas(kLastTime)));
  }
  for (std::size_t row = 0; row < sheet.rows(); ++row) {
    if (row / traces.times == traces.people ||
        number(row, 0) != traces.first_id + row / traces.times ||
        number(row, 1) != traces.first_time + row % traces.times) {
      refuse(file, sheet.line(row), "order",
             "rows go by ID and then by time, with no gaps and the same times for everybody");
    }
  }
  traces.cells = read_column(file, sheet, 2, holds);
  return traces;
}

Cells read_cells(const File& file, std::size_t rows, Holds holds) {
  const Sheet sheet(file, {.header = kRegionHeader, .min_rows = rows, .max_rows = rows});
  return read_column(file, sheet, 0, holds);
}

std::string write_traces(const Traces& traces, std::string_view header) {
  std::string bytes = std::string(header) + '\n';
  for (std::size_t person = 0; person < traces.people; ++person) {
    const std::string id = std::to_string(traces.first_id + person) + ',';
    for (std::size_t time = 0; time < traces.times; ++time) {
      bytes.append(id).append(std::to_string(traces.first_time + time)).append(",");
      write_cell(bytes, traces.at(person, time));
      bytes += '\n';
    }
  }
  return bytes;
}

std::string write_cells(const Cells& cells) {
  std::string bytes = std::string(kRegionHeader) + '\n';
  for (std::size_t row = 0; row < cells.size(); ++row) {
    write_cell(bytes, cells[row]);
    bytes += '\n';
  }
  return bytes;
}

std::string write_regions(std::span<const Region> regions) {
  Cells cells;
  for (const Region& region : regions) {
    cells.add_group({&region, 1});
  }
  return write_cells(cells);
}

std::string write_people(std::span<const PersonId> people) {
  std::string bytes = "user_id\n";
  for (const PersonId person : people) {
    add_row(bytes, {std::to_string(person + 1)});
  }
  return bytes;
}

Records to_records(const Traces& traces) {
  struct Place {
    Position position;
    PlaceId number = 0;
  };
  std::map<std::string, Place> places;
  for (Region region = 0; region < kRegions; ++region) {
    places[std::to_string(region + 1)] = {centre_of(region)};
  }
  std::vector<const Place*> place_of_row;
  for (std::size_t row = 0; row < traces.cells.size(); ++row) {
    std::string name;
    write_cell(name, traces.cells[row]);
    place_of_row.push_back(&places[name]);
  }
  Records records{.places = {.frame = Frame::kMetres}};
  for (auto& [name, place] : places) {
    place.number = static_cast<PlaceId>(records.places.names.size());
    records.places.names.push_back(name);
    records.places.positions.push_back(place.position);
  }
  for (std::size_t person = 0; person < traces.people; ++person) {
    records.people.push_back(formatted("{:08}", person));
    for (std::size_t time = 0; time < traces.times; ++time) {
      const auto day = static_cast<Seconds>((traces.first_time - 1 + time) / kSlotsADay);
      const Seconds start = kFirstSlot + (day / 5 * 7 + day % 5) * kDay +
                            static_cast<Seconds>(traces.slot_of(time)) * kSlotLength;
      records.rows.items.emplace_back(start, place_of_row[person * traces.times + time]->number);
    }
    records.rows.close_group();
  }
  return records;
}

std::size_t time_of(const Traces& traces, const Record& record) {
  const Seconds since = record.time - kFirstSlot;
  const Seconds day = since / kDay / 7 * 5 + since / kDay % 7;
  return day * kSlotsADay + since % kDay / kSlotLength + 1 - traces.first_time;
}

}  // namespace ashtrace::contest::pws2019
