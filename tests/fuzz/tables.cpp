// The input is a file of traces or, if one of the letters below follows it, of another kind. Each
// reader costs as much to refuse a header as to read a small file, so only one is tried.
#include <sys/mman.h>
#include <unistd.h>

#include "ashtrace/io/counts_reader.hpp"
#include "ashtrace/io/places_reader.hpp"
#include "ashtrace/io/trace_reader.hpp"
#include "ashtrace/io/wifi_files.hpp"
#include "fuzz.hpp"

using namespace ashtrace;

namespace {

void read_as_traces(const std::string& path) {
  const ReadSummary summary = read_traces({.paths = {path}}).summary;
  std::uint64_t accounted = summary.rows_used;
  for (const auto& [cause, rows] : summary.left_out) {
    accounted += rows;
  }
  require(accounted == summary.rows_read);
}

}  // namespace

void fuzz(std::string_view bytes) {
  const char kind = bytes.empty() ? ' ' : bytes.back();
  bytes.remove_suffix(kind == 'C' || kind == 'P' || kind == 'S' ? 1 : 0);
  static const int file = memfd_create("table", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  require(pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
          ftruncate(file, std::ssize(bytes)) == 0);

  allowing_refusal([&] {
    if (kind == 'C') {
      read_counts({.path = path});
    } else if (kind == 'P') {
      read_places(path, {});
    } else if (kind == 'S') {
      read_sightings({.paths = {path}}, Identifier::kAddress);
    } else {
      read_as_traces(path);
    }
  });
}
