#include <cstddef>

#include "ashtrace/base/parallel.hpp"
#include "fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  ashtrace::with_threads(1, [&] { fuzz({bytes, size}); });
  return 0;
}
