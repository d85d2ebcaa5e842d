#include "ashtrace/report/wording.hpp"

#include <cmath>

#include "ashtrace/base/text.hpp"

namespace ashtrace {

std::string range_text(const Interval& share) {
  if (share.low == share.high) {
    return "exact";
  }
  const std::string low = percent(share.low);
  const std::string high = percent(share.high);
  // "Over 99.9% to 100%" is hard to read.
  const bool needs_digits = low == high || (low + high).find(' ') != std::string::npos;
  return needs_digits ? formatted("{:g}% to {:g}%", std::floor(1e4 * share.low) / 100,
                                  std::ceil(1e4 * share.high) / 100)
                      : formatted("{} to {}", low, high);
}

std::string distance_text(double metres) {
  return metres < 995 ? formatted("{:.0f} m", metres)
                      : formatted("{:.{}f} km", metres / 1000, metres < 10000 ? 1 : 0);
}

}  // namespace ashtrace
