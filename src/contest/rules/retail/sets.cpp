#include "ashtrace/contest/rules/retail/sets.hpp"

#include <algorithm>

namespace ashtrace::contest::retail {

void close_set(Sets& sets) {
  const auto first = sets.items.begin() + static_cast<std::ptrdiff_t>(sets.starts.back());
  std::sort(first, sets.items.end());
  sets.items.erase(std::unique(first, sets.items.end()), sets.items.end());
  sets.close_group();
}

Groups<PersonId> holders_of(const Sets& sets, std::size_t codes) {
  return gather_groups<PersonId>(codes, [&](const auto& add) {
    for (PersonId person = 0; person < sets.size(); ++person) {
      for (const std::uint32_t code : sets[person]) {
        add(code, person);
      }
    }
  });
}

std::size_t count_common(std::span<const std::uint32_t> one, std::span<const std::uint32_t> other) {
  std::size_t common = 0;
  for (std::size_t at = 0, other_at = 0; at < one.size() && other_at < other.size();) {
    const std::uint32_t code = one[at];
    const std::uint32_t other_code = other[other_at];
    common += static_cast<std::size_t>(code == other_code);
    at += static_cast<std::size_t>(code <= other_code);
    other_at += static_cast<std::size_t>(other_code <= code);
  }
  return common;
}

double jaccard(std::span<const std::uint32_t> one, std::span<const std::uint32_t> other) {
  const std::size_t common = count_common(one, other);
  return common == 0 ? 0
                     : static_cast<double>(common) /
                           static_cast<double>(one.size() + other.size() - common);
}

}  // namespace ashtrace::contest::retail
