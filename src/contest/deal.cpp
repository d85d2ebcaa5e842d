#include "ashtrace/contest/deal.hpp"

#include <cmath>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::contest {

std::vector<std::uint32_t> deal(std::size_t people, std::size_t parts, double share,
                                RandomSource& random) {
  if (std::isnan(share) || share <= 0 || share > 1) {
    throw UsageError(
        formatted("the share of knowledge must be above 0 and at most 1, not {}", share));
  }
  if (parts == 0 || people / parts < 2) {
    throw InputError(formatted("the data has {}: too few for {} of at least two each",
                               counted(people, "person", "people"),
                               counted(parts, "data set", "data sets")));
  }
  std::vector<std::uint32_t> part_of(people);
  for (std::size_t person = 0; person < people; ++person) {
    part_of[person] = static_cast<std::uint32_t>(person % parts);
  }
  random.shuffle(std::span(part_of));
  return part_of;
}

}  // namespace ashtrace::contest
