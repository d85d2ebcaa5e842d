#include "ashtrace/risk/hashed_ids.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kNumbersTried = 1'000'000;
/// In hexadecimal digits: the fewest that are worth a try, and the most that are compared.
constexpr std::size_t kFewestDigits = 8;
constexpr std::size_t kMostDigits = 16;

struct Algorithm {
  const char* name;
  std::size_t bytes;
};

constexpr std::array<Algorithm, 6> kAlgorithms{{{"MD5", 16},
                                                {"SHA-1", 20},
                                                {"SHA-256", 32},
                                                {"SHA-512", 64},
                                                {"SHA-224", 28},
                                                {"SHA-384", 48}}};

/// Without the mark that databases put before bytes.
std::string_view bare(std::string_view id) {
  id = trim(id);
  return id.substr(id.starts_with("0x") || id.starts_with("\\x") ? 2 : 0);
}

bool is_hexadecimal(std::string_view id) {
  return id.size() >= kFewestDigits &&
         id.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos &&
         id.find_first_not_of("0123456789") != std::string_view::npos;
}

/// The bytes that padded Base64 stands for; 0 for other text.
std::size_t base64_bytes(std::string_view id) {
  const std::size_t padding = id.find('=');
  return id.size() % 4 == 0 && padding != std::string_view::npos && padding + 2 >= id.size()
             ? padding * 3 / 4
             : 0;
}

std::optional<HashedIds> try_guesses(std::span<const std::string> ids, std::size_t length,
                                     std::vector<std::string> guesses) {
  const std::size_t digits = std::min(length, kMostDigits);
  std::vector<std::uint64_t> starts;
  for (const std::string& id : ids) {
    if (const std::string_view text = bare(id); text.size() == length && is_hexadecimal(text)) {
      std::from_chars(text.begin(), text.begin() + digits, starts.emplace_back(), 16);
    }
  }
  std::ranges::sort(starts);
  for (std::size_t number = 0; number < kNumbersTried; ++number) {
    guesses.push_back(std::to_string(number));
  }
  const double by_chance = static_cast<double>(starts.size()) *
                           static_cast<double>(guesses.size()) / std::pow(16.0, digits);
  const bool is_whole = std::ranges::count(kAlgorithms, length / 2, &Algorithm::bytes) > 0;
  std::array<HashedIds, kAlgorithms.size()> results;
  parallel_tasks(kAlgorithms.size(), [&](std::size_t i) {
    const auto [name, bytes] = kAlgorithms[i];
    // SHA-256 is the one that is often cut to another's length.
    const bool is_likely = 2 * bytes == length || (2 * bytes > length && i < 3 &&
                                                   (!is_whole || std::string(name) == "SHA-256"));
    std::vector<bool> is_undone(starts.size());
    for (const std::uint64_t start :
         is_likely ? digest_starts(name, guesses) : std::vector<std::uint64_t>()) {
      const auto [first, last] = std::ranges::equal_range(starts, start >> (64 - 4 * digits));
      std::fill_n(is_undone.begin() + (first - starts.begin()), last - first, true);
    }
    results[i] = {name, static_cast<std::uint64_t>(std::ranges::count(is_undone, true))};
  });
  const HashedIds& best = *std::ranges::max_element(results, {}, &HashedIds::undone);
  const double most_by_chance = by_chance < 1e-6 ? 0 : by_chance + 6 * std::sqrt(by_chance) + 2;
  return static_cast<double>(best.undone) > most_by_chance ? std::optional(best) : std::nullopt;
}

}  // namespace

std::optional<HashedIds> find_hashed_ids(
    std::span<const std::string> ids, const std::function<std::vector<std::string>()>& known_ids) {
  std::map<std::size_t, std::size_t> by_digits;
  std::map<std::size_t, std::size_t> by_bytes;
  for (const std::string& id : ids) {
    const std::string_view text = bare(id);
    if (is_hexadecimal(text)) {
      ++by_digits[text.size()];
      ++by_bytes[text.size() % 2 == 0 ? text.size() / 2 : 0];
    } else {
      ++by_bytes[base64_bytes(text)];
    }
  }
  // A tenth is enough, as a file may join several systems' IDs.
  const auto are_many = [&](std::size_t count) { return count > 0 && 10 * count >= ids.size(); };
  for (const auto& [length, count] : by_digits) {
    if (auto found = are_many(count) ? try_guesses(ids, length, known_ids()) : std::nullopt) {
      return found;
    }
  }
  for (const auto& [name, bytes] : kAlgorithms) {
    if (are_many(by_bytes[bytes])) {
      return HashedIds{name};
    }
  }
  return std::nullopt;
}

}  // namespace ashtrace
