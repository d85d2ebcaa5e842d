#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <type_traits>

namespace ashtrace::detail {

/// Remembers results by the fingerprints of what they came from, in bounded memory. Where values
/// hardly repeat, as with GPS, it stops taking new ones.
template <typename Value>
class Memo {
 public:
  template <typename Compute>
  Value get(std::uint64_t fingerprint, const Compute& compute) {
    if (!is_useless_) {
      ++lookups_;
      if (const auto found = values_.find(fingerprint); found != values_.end()) {
        return found->second;
      }
    }
    return remember(fingerprint, compute());
  }

 private:
  static constexpr std::size_t kTrialSize = 1 << 17;
  static constexpr std::size_t kLargestSize = 1 << 21;

  struct Itself {
    using is_avalanching = std::true_type;
    std::size_t operator()(std::uint64_t fingerprint) const { return fingerprint; }
  };

  Value remember(std::uint64_t fingerprint, const Value& value) {
    if (!is_useless_ && values_.size() < kLargestSize) {
      values_.emplace(fingerprint, value);
      // Fewer hits than values drawn evenly from the largest memo would have had by now.
      const std::size_t size = values_.size();
      is_useless_ = size >= kTrialSize && lookups_ - size < size * size / (2 * kLargestSize);
    }
    return value;
  }

  boost::unordered_flat_map<std::uint64_t, Value, Itself> values_;
  std::size_t lookups_ = 0;
  bool is_useless_ = false;
};

}  // namespace ashtrace::detail
