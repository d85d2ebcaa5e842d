#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ashtrace/protect/trip_defence.hpp"

namespace ashtrace::detail {

/// A histogram of distances, with 128 bins for each doubling.
class ShiftTally {
 public:
  /// Takes squared distances, and overwrites them. Many at once let the roots be vectorised.
  void add(std::span<float> shifts_m2) {
    std::uint64_t sum = 0;
    std::int32_t largest = 0;
    for (float& shift : shifts_m2) {
      const auto whole = static_cast<std::int32_t>(std::min(std::sqrt(shift) + 0.5F, 2e9F));
      shift = static_cast<float>(whole + 1);
      sum += whole;
      largest = std::max(largest, whole);
    }
    for (const float shift : shifts_m2) {
      ++bins_[std::bit_cast<std::uint32_t>(shift) / kBinWidth - kFirstBin];
    }
    sum_ += sum;
    largest_ = std::max<std::uint32_t>(largest_, largest);
    count_ += shifts_m2.size();
  }

  void add(const ShiftTally& other) {
    std::ranges::transform(bins_, other.bins_, bins_.begin(), std::plus());
    sum_ += other.sum_;
    largest_ = std::max(largest_, other.largest_);
    count_ += other.count_;
  }

  std::optional<ShiftsM> summary() const {
    if (count_ == 0) {
      return std::nullopt;
    }
    return ShiftsM{quantile(0.5), static_cast<double>(sum_) / static_cast<double>(count_),
                   quantile(0.9), static_cast<double>(largest_)};
  }

 private:
  static constexpr std::uint32_t kBinWidth = 1 << 16;
  static constexpr std::uint32_t kFirstBin = std::bit_cast<std::uint32_t>(1.0F) / kBinWidth;

  double quantile(double share) const {
    std::uint32_t bin = 0;
    for (double left = share * static_cast<double>(count_); (left -= bins_[bin]) > 0;) {
      ++bin;
    }
    return std::bit_cast<float>((bin + kFirstBin) * kBinWidth) - 1;
  }

  std::vector<std::uint64_t> bins_ = std::vector<std::uint64_t>(33 * 128);
  std::uint64_t sum_ = 0;
  std::uint32_t largest_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace ashtrace::detail
