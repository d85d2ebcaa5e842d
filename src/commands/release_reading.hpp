#pragma once

#include <exception>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace {

/// Without the options that name columns or the form of times; nothing if it has none.
std::optional<TraceSource> by_usual_names(TraceSource source);

/// One set of options may describe two files, as ashtrace writes the usual columns whatever it
/// read. So if `read(source)` fails, it is tried by the usual names.
template <typename Read>
auto read_by_either_names(const TraceSource& source, const Read& read) {
  try {
    return read(source);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception&) {
    const std::exception_ptr first_error = std::current_exception();
    try {
      if (const std::optional<TraceSource> usual = by_usual_names(source)) {
        return read(*usual);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error says more
    }
    std::rethrow_exception(first_error);
  }
}

/// A name may stand for a whole district, beside coordinates that say much more. If `reading`,
/// which was made from `source`, may have lost something by its names, reads the coordinates alone.
std::optional<TraceReading> read_coordinates_behind(const TraceReading& reading,
                                                    TraceSource source);

/// A release and a reference, read in each way that may link the most. Coordinates are finer than
/// names as a rule, but true names may sit beside blurred coordinates.
class LinkReadings {
 public:
  struct Way {
    const TraceReading* released;
    const TraceReading* reference;
  };

  /// `reference` was read from `reference_source`, and must outlive this.
  LinkReadings(const TraceSource& release_source, const TraceSource& reference_source,
               const TraceReading& reference);

  /// By coordinates, if names hide any; and last by the places as they are.
  std::vector<Way> ways() const;

 private:
  TraceReading released_;
  const TraceReading& reference_;
  std::optional<TraceReading> bare_released_;
  std::optional<TraceReading> bare_reference_;
};

}  // namespace ashtrace
