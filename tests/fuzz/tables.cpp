// The input is a file, which is read as each kind of table.
#include <sys/mman.h>
#include <unistd.h>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/places_reader.hpp"
#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "fuzz.hpp"

using namespace ashtrace;

void fuzz(std::string_view bytes) {
  static const int file = memfd_create("table", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));

  allowing_refusal([&] {
    const ReadSummary summary = read_traces({.paths = {path}}).summary;
    std::uint64_t accounted = summary.rows_used;
    for (const auto& [cause, rows] : summary.left_out) {
      accounted += rows;
    }
    require(accounted == summary.rows_read);
  });
  allowing_refusal([&] { read_counts({.path = path}); });
  allowing_refusal([&] { read_places(path, {}); });
  allowing_refusal([&] { read_sightings({.paths = {path}}, Identifier::kAddress); });
}
