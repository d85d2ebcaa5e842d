#include "ashtrace/io/text_file.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/byte_source.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {

std::string read_text_file(const std::string& path, std::size_t most_bytes) {
  if (is_in_memory(path)) {
    throw InputError(
        formatted("{} is read byte for byte, so it must be a file, not a table", path));
  }
  if (std::error_code error; std::filesystem::is_directory(path, error) || error) {
    throw InputError(
        formatted("can't read {}: {}", path, error ? error.message() : "it is a folder"));
  }
  const detail::StoredBytes stored(path);
  detail::ByteSource source(path, stored.open(), std::nullopt);
  std::string bytes;
  bytes.reserve(std::min(stored.size(), most_bytes));
  std::vector<char> block(1 << 16);
  while (const std::size_t size = source.read(block.data(), block.size())) {
    if (bytes.size() + size > most_bytes) {
      throw InputError(formatted("{} is too large: the limit is {} MB", path, most_bytes >> 20));
    }
    bytes.append(block.data(), size);
  }
  return bytes;
}

}  // namespace ashtrace
