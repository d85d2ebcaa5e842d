#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <span>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/place_list.hpp"
#include "ashtrace/io/detail/row_batches.hpp"
#include "ashtrace/io/table_writer.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "ashtrace/wifi/ids.hpp"

namespace ashtrace {
namespace {

using Type = WantedColumn::Type;

/// Legs are timed in seconds, so a column of small numbers is taken to count those.
ReadTable read_with_seconds(TableSource source, const std::vector<WantedColumn>& wanted) {
  try {
    return read_columns(source, wanted);
  } catch (const InputError&) {
    if (source.time_format) {
      throw;
    }
    const std::exception_ptr first_error = std::current_exception();
    try {
      source.time_format = "s";
      ReadTable table = read_columns(source, wanted);
      std::vector<Seconds> times = table.columns[0].times;
      std::erase(times, ReadColumn::kNoTime);
      const auto [first, last] =
          times.empty() ? std::ranges::minmax_result<Seconds>{0, 0} : std::ranges::minmax(times);
      // A spreadsheet's dates count days, and so lie close together, from about 20,000 up.
      if (last < 366 * kDay && (first < 20000 || last - first > kHour)) {
        return table;
      }
    } catch (const InputError&) {
      std::rethrow_exception(first_error);
    }
    throw;
  }
}

/// A message may list a header, and a broken file may have an address there.
ReadTable read_discreetly(const TableSource& source, const std::vector<WantedColumn>& wanted) {
  try {
    return read_with_seconds(source, wanted);
  } catch (const InputError& error) {
    std::string message = error.what();
    while (const auto address = find_address(message)) {
      message.replace(address->data() - message.data(), address->size(), "(hidden)");
    }
    throw InputError(message);
  }
}

}  // namespace

std::vector<std::string> sensor_column_names() {
  return {"sensor", "sensor_id", "sensor_name", "ap", "access_point", "place", "location"};
}

std::vector<std::string> identifier_column_names(Identifier identifier) {
  if (identifier == Identifier::kShortId) {
    return {"id", "short_id", "hash", "device_id", "device"};
  }
  return {"mac",    "mac_address", "address", "client_mac", "device_mac",
          "source", "wlan.sa",     "device",  "id"};
}

void check_sensor_name(std::string_view name) {
  if (find_address(name)) {
    throw InputError(
        "a sensor's name holds a MAC address, and none may reach the output; if the columns aren't "
        "swapped, name the sensors otherwise, or give --sensor");
  }
}

SightingsReading read_sightings(const TableSource& source, Identifier identifier,
                                const std::optional<std::string>& sensor) {
  std::vector<WantedColumn> wanted{{Type::kTime},
                                   {Type::kText, identifier_column_names(identifier)}};
  const bool are_addresses = identifier == Identifier::kAddress;
  if (are_addresses) {
    // A double holds 48 bits exactly, and saves keeping every address as text.
    wanted[1].type = Type::kNumber;
    wanted[1].parse = [](std::string_view text) {
      const auto address = parse_address(text);
      return address ? static_cast<double>(*address) : std::nan("");
    };
  }
  if (!sensor) {
    wanted.push_back({Type::kText, sensor_column_names()});
  }
  ReadTable table = read_discreetly(source, wanted);
  PlaceMap trimmed =
      detail::trim_names({.names = sensor ? std::vector{*sensor} : table.columns[2].texts});
  SightingsReading reading{{std::move(trimmed.places.names), table.clock}};
  std::vector<std::string>& sensors = reading.sightings.sensors;
  if (sensors.size() > std::numeric_limits<SensorId>::max()) {
    throw InputError("there are more than 65,535 sensors; check the names of the columns");
  }
  if (are_addresses) {
    std::ranges::for_each(sensors, check_sensor_name);
  }
  reading.sightings.items.reserve(table.rows);
  for (std::size_t row = 0; row < table.rows; ++row) {
    const Seconds time = table.columns[0].times[row];
    const double id = are_addresses ? table.columns[1].numbers[row] : table.columns[1].codes[row];
    const bool has_id = are_addresses ? !std::isnan(id) : id != ReadColumn::kNoText;
    const std::uint32_t at = sensor ? 0 : table.columns[2].codes[row];
    if (time == ReadColumn::kNoTime || at == ReadColumn::kNoText || !has_id) {
      ++reading.left_out;
    } else {
      reading.sightings.items.emplace_back(time, trimmed.place_of[at], id);
    }
  }
  if (reading.sightings.items.empty()) {
    throw InputError(formatted("no row has a time, a sensor and {}",
                               identifier == Identifier::kAddress ? "a MAC address" : "an ID"));
  }
  return reading;
}

void write_sightings(const std::string& path, const Sightings& sightings, Identifier identifier) {
  const bool are_addresses = identifier == Identifier::kAddress;
  Times times{sightings.clock, {}};
  Picks time_of;
  time_of.reserve(sightings.items.size());
  Clock::Period period{0, 0, 0};
  for (const Sighting& sighting : sightings.items) {
    if (times.values.empty() || times.values.back().start != sighting.time) {
      if (sighting.time < period.begin || sighting.time >= period.end) {
        period = sightings.clock.period_at(sighting.time);
      }
      times.values.push_back({sighting.time, period.offset});
    }
    time_of.push_back(times.values.size() - 1);
  }
  const auto make_batch = [&](std::size_t first, std::size_t end) {
    Picks sensors;
    Integers ids;
    Texts addresses;
    for (const Sighting& sighting : std::span(sightings.items).subspan(first, end - first)) {
      sensors.push_back(sighting.sensor);
      if (are_addresses) {
        addresses.push_back(format_address(sighting.id));
      } else {
        ids.push_back(sighting.id);
      }
    }
    Batch batch;
    batch.emplace_back(Picks(time_of.begin() + first, time_of.begin() + end));
    batch.emplace_back(std::move(sensors));
    batch.emplace_back(are_addresses ? Values(std::move(addresses)) : Values(std::move(ids)));
    return batch;
  };
  detail::write_rows(path,
                     {{"time", std::move(times)},
                      {"sensor", sightings.sensors},
                      are_addresses ? Column{"mac", Texts()} : Column{"id", Integers()}},
                     Access::kOwnerOnly, time_of.size(), make_batch);
}

}  // namespace ashtrace
