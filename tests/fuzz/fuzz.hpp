#pragma once

#include <cstdlib>
#include <string_view>

#include "ashtrace/base/errors.hpp"

/// Each fuzzer defines this. Any exception that leaves it is a fault.
void fuzz(std::string_view bytes);

/// Bad input may be refused, but only with one of the two errors that name a cause.
template <typename Work>
void allowing_refusal(const Work& work) {
  try {
    work();
  } catch (const ashtrace::InputError&) {
    return;
  } catch (const ashtrace::UsageError&) {
    return;
  }
}

inline void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

/// Takes the first line off `bytes`.
inline std::string_view take_line(std::string_view& bytes) {
  const std::string_view line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  return line;
}
