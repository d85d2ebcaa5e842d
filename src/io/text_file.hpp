#pragma once

#include <cstddef>
#include <string>

namespace ashtrace {

/// A file's bytes, decompressed if it is gzip or zstd. Throws InputError, also as soon as there are
/// more than `most_bytes`. A table in memory is spelled as CSV.
std::string read_text_file(const std::string& path, std::size_t most_bytes);

}  // namespace ashtrace
