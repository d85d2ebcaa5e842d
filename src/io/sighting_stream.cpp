#include "ashtrace/io/sighting_stream.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <ctime>
#include <system_error>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/csv_cell.hpp"
#include "ashtrace/io/detail/roles.hpp"
#include "ashtrace/io/detail/time_text.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "ashtrace/wifi/ids.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kLongestLine = 1 << 16;
constexpr std::size_t kMostSensors = 1000;
constexpr std::uint64_t kMostUnusableLines = 1000;
constexpr const char* kNoUsableLine =
    "no line had a time, a sensor and a MAC address; write times as ISO 8601, or as seconds since "
    "1970";

}  // namespace

SightingStream::SightingStream(std::optional<std::string> sensor, std::optional<Clock> zone,
                               bool writes_header, MakeId make_id)
    : given_sensor_(std::move(sensor)),
      zone_(zone),
      make_id_(std::move(make_id)),
      output_(writes_header ? "time,sensor,id\n" : "") {}

void SightingStream::leave_out() {
  // A sensor that is set up wrongly must not run all day for nothing.
  if (++left_out_ == kMostUnusableLines && sensors_.empty()) {
    throw InputError(kNoUsableLine);
  }
}

void SightingStream::split(std::string_view line) {
  fields_.clear();
  for (std::size_t first = 0; first <= line.size();) {
    const std::size_t closing =
        line.substr(first).starts_with('"') ? line.find('"', first + 1) : first;
    const std::size_t end = std::min(line.find(separator_, closing), line.size());
    std::string_view field = line.substr(first, end - first);
    if (!field.empty() && (field.front() <= '"' || field.back() <= '"')) {
      field = trim(field);
      field = field.size() > 1 && field.front() == '"' ? field.substr(1, field.size() - 2) : field;
    }
    fields_.push_back(field);
    first = end + 1;
  }
}

/// Returns whether the line is a row, and not a header or something before one.
bool SightingStream::find_columns(std::string_view line) {
  line.remove_prefix(line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  separator_ = std::ranges::max(std::string_view(",\t;|"), {},
                                [&](char mark) { return std::ranges::count(line, mark); });
  split(line);
  const auto find = [&](const auto& fits) -> std::optional<std::size_t> {
    const auto field = std::ranges::find_if(fields_, fits);
    return field == fields_.end() ? std::nullopt : std::optional(field - fields_.begin());
  };
  const auto find_named = [&](const std::vector<std::string>& names) {
    std::optional<std::size_t> column;
    for (const std::string& name : names) {
      column = column ? column : find([&](auto field) {
        return detail::plain_name(field) == detail::plain_name(name);
      });
    }
    return column;
  };
  Columns columns{.count = fields_.size()};
  const auto address =
      find([](std::string_view field) { return parse_address(field).has_value(); });
  if (address) {
    columns.address = *address;
    columns.time =
        find([&](const auto& field) { return &field != &fields_[*address] && parse_time(field); });
    columns.sensor =
        find([&](const auto& field) { return &field != &fields_[*address] && !parse_time(field); });
    // Any other field may be a network's name, which can say whose the device is.
    const bool is_in_place = columns.time == 0U && columns.sensor == 1U && *address == 2;
    if (!given_sensor_ && columns.count > (columns.time ? 3U : 2U) && !is_in_place) {
      throw InputError(
          "the stream has no header, and several columns could be its sensors; begin it with a "
          "header such as time,sensor,mac,rssi, or give --sensor");
    }
  } else if (const auto named = find_named(identifier_column_names(Identifier::kAddress))) {
    columns.address = *named;
    columns.time = find_named({"time", "timestamp", "datetime", "frame.time_epoch", "epoch", "ts"});
    columns.sensor = find_named(sensor_column_names());
  } else {
    leave_out();
    return false;
  }
  if (!columns.sensor && !given_sensor_) {
    throw InputError("the stream has no column of sensors; give --sensor");
  }
  if (!columns.time && columns.count > (columns.sensor ? 2U : 1U)) {
    throw InputError(
        "the stream has no column that is known for its times; call it `time`, and write ISO 8601 "
        "or seconds since 1970");
  }
  columns_ = columns;
  return address.has_value();
}

std::optional<Seconds> SightingStream::parse_time(std::string_view text) const {
  Seconds time = 0;
  if (text.find(':') != std::string_view::npos) {
    const auto written = detail::parse_written_time(text, detail::DateOrder::kUnknown);
    if (!written || !written->has_date || written->depends_on_order) {
      return std::nullopt;
    }
    const bool is_in_zone = zone_ && !written->offset;
    time = is_in_zone ? zone_->first_instant_from(written->local)
                      : written->local - written->offset.value_or(0);
  } else {
    const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), time);
    if (error != std::errc() || (rest != text.data() + text.size() && *rest != '.')) {
      return std::nullopt;
    }
    while (time >= 1'000'000'000'000) {
      time /= 1000;
    }
  }
  // Smaller numbers are sensors or signal strengths.
  return time >= 100'000'000 && time <= UINT32_MAX ? std::optional(time) : std::nullopt;
}

bool SightingStream::set_time(std::string_view text, Seconds now) {
  if (columns_->time && !text.empty() && text == time_text_) {
    return true;
  }
  const std::optional<Seconds> time = columns_->time ? parse_time(text) : now;
  if (!time) {
    return false;
  }
  time_text_ = text;
  if (*time != time_) {
    // Formatting a date is slow, and within a minute only the last two digits change.
    if (*time / kMinute != time_ / kMinute) {
      time_cell_ = format_local_time(*time) + "Z,";
    }
    time_ = *time;
    time_cell_[17] = static_cast<char>('0' + time_ % kMinute / 10);
    time_cell_[18] = static_cast<char>('0' + time_ % 10);
  }
  return true;
}

bool SightingStream::set_sensor(std::string_view name) {
  sensor_ = std::ranges::find(sensors_, name, &std::pair<std::string, std::string>::first) -
            sensors_.begin();
  if (sensor_ == sensors_.size()) {
    if (sensors_.empty()) {
      check_sensor_name(name);
    }
    if (name.empty() || find_address(name) || sensors_.size() == kMostSensors) {
      return false;
    }
    std::string cell;
    detail::append_csv_cell(name, cell);
    sensors_.emplace_back(name, cell + ',');
  }
  return true;
}

void SightingStream::take_line(std::string_view line, Seconds now) {
  line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  if (line.empty()) {
    return;
  }
  if (columns_) {
    split(line);
  } else if (!find_columns(line)) {
    return;
  }
  const auto address =
      fields_.size() == columns_->count ? parse_address(fields_[columns_->address]) : std::nullopt;
  if (!address ||
      !set_time(fields_[columns_->time.value_or(0)].substr(0, columns_->time ? kLongestLine : 0),
                now) ||
      !set_sensor(given_sensor_ ? *given_sensor_ : fields_[*columns_->sensor])) {
    leave_out();
    return;
  }
  std::array<char, 24> digits;
  char* end =
      std::to_chars(digits.begin(), digits.end() - 1, make_id_(Sighting(time_, sensor_, *address)))
          .ptr;
  *end++ = '\n';
  output_.append(time_cell_)
      .append(sensors_[sensor_].second)
      .append(digits.data(), end - digits.data());
}

void SightingStream::run(const std::function<void(Seconds)>& tick,
                         const std::function<void(std::string_view)>& write) {
  std::string buffer(4 * kLongestLine, '\0');
  std::size_t kept = 0;
  for (bool has_ended = false; !has_ended;) {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    const bool is_ready = poll(&input, 1, 1000) > 0;
    const Seconds now = std::time(nullptr);
    tick(now);
    const ssize_t size = is_ready ? read(STDIN_FILENO, &buffer[kept], buffer.size() - kept) : -1;
    if (size < 0) {
      if (is_ready && errno != EINTR && errno != EAGAIN) {
        throw std::system_error(errno, std::generic_category(), "can't read standard input");
      }
      continue;
    }
    has_ended = size == 0;
    std::string_view rest(buffer.data(), kept + size);
    for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      take_line(rest.substr(0, end), now);
    }
    if (has_ended) {
      take_line(rest, now);
    }
    kept = rest.size() > kLongestLine ? 0 : rest.size();
    std::memmove(buffer.data(), rest.data(), kept);
    if (columns_) {
      write(output_);
      output_.clear();
    }
  }
  if (sensors_.empty() && left_out_ > 0) {
    throw InputError(kNoUsableLine);
  }
}

}  // namespace ashtrace
