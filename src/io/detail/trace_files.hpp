#pragma once

#include <string>
#include <vector>

#include "ashtrace/io/detail/table.hpp"
#include "ashtrace/io/trace_reader.hpp"

namespace ashtrace::detail {

/// The files of a source, opened, and what they leave to be assumed.
struct TraceFiles {
  Table table;
  /// With a file of places that was among the files, if the rows need one.
  TraceSource source;
  std::vector<std::string> notes;
};

/// Throws InputError where an assumption would be doubtful, or would decide a private release.
TraceFiles open_trace_files(const TraceSource& source);

/// The first header, ahead of reading the rows. Throws UsageError for a pipe, which would by then
/// be empty.
Header peek_header(const TraceSource& source);

/// Says what the file seems to be instead, or how to name its people.
[[noreturn]] void refuse_without_people(const Header& header, const TraceSource& source);

}  // namespace ashtrace::detail
