#include <stdexcept>

#include "ashtrace/io/trip_reader.hpp"

// The shared library can't load with these undefined. Delete this file once the reader exists.
namespace ashtrace {

[[gnu::weak]] bool holds_trips(const TraceSource&) { throw std::logic_error("no reader of trips"); }

[[gnu::weak]] auto read_trips(const TraceSource& source) -> decltype(read_trips(source)) {
  throw std::logic_error("no reader of trips");
}

}  // namespace ashtrace
