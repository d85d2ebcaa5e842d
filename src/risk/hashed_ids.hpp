#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ashtrace {

/// Anybody can undo a hash with no key, by hashing every likely ID. A keyed one looks the same, so
/// only a successful guess tells them apart.
struct HashedIds {
  /// "SHA-256": the one that guesses matched, or else the usual one of that length.
  std::string algorithm;
  /// The IDs that were undone. None means that they only look like hashes.
  std::uint64_t undone = 0;
};

/// Tries the numbers under a million, and `known_ids()`, on IDs in hexadecimal, which may be cut
/// short. Nothing if none is undone, and most don't have the length of a usual hash either.
std::optional<HashedIds> find_hashed_ids(
    std::span<const std::string> ids, const std::function<std::vector<std::string>()>& known_ids);

}  // namespace ashtrace
