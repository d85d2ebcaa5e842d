#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/wifi/sightings.hpp"

namespace ashtrace {

/// Turns lines of `time,sensor,mac` into lines of `time,sensor,id` as they come. A header may give
/// the columns in any order; with none, the address and the time are known by their looks. A line
/// with no time is of this moment. A bad line is counted, and never shown.
class SightingStream {
 public:
  using MakeId = std::function<std::uint64_t(const Sighting&)>;

  /// `sensor` stands in for that column. Times with no offset are in `zone`, or else UTC.
  SightingStream(std::optional<std::string> sensor, std::optional<Clock> zone, bool writes_header,
                 MakeId make_id);

  /// Reads standard input to its end. `tick(now)` is called before each piece and every second
  /// between, and `write` with the lines made from each piece. Throws InputError, also if no line
  /// is usable.
  void run(const std::function<void(Seconds now)>& tick,
           const std::function<void(std::string_view)>& write);

  std::uint64_t left_out() const { return left_out_; }

 private:
  struct Columns {
    std::optional<std::size_t> time;
    std::optional<std::size_t> sensor;
    std::size_t address = 0;
    std::size_t count = 0;
  };

  void leave_out();
  void split(std::string_view line);
  bool find_columns(std::string_view line);
  std::optional<Seconds> parse_time(std::string_view text) const;
  bool set_time(std::string_view text, Seconds now);
  bool set_sensor(std::string_view name);
  void take_line(std::string_view line, Seconds now);

  std::optional<std::string> given_sensor_;
  std::optional<Clock> zone_;
  MakeId make_id_;
  char separator_ = ',';
  std::optional<Columns> columns_;
  std::vector<std::string_view> fields_;
  /// The last time as it was written, as an instant, and as it is to be written.
  std::string time_text_;
  Seconds time_ = -1;
  std::string time_cell_;
  /// Each sensor's name, and its cell.
  std::vector<std::pair<std::string, std::string>> sensors_;
  std::size_t sensor_ = 0;
  std::string output_;
  std::uint64_t left_out_ = 0;
};

}  // namespace ashtrace
