#include "ashtrace/commands/audit_provenance.hpp"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/manifest.hpp"

namespace ashtrace {
namespace {

constexpr std::size_t kMostFilesNamed = 12;

/// Whether an ID stands in the path between any two of its separators.
bool names_somebody(std::string_view path, const std::vector<std::string>& people) {
  const auto is_boundary = [&](std::size_t at) {
    return at >= path.size() || std::isalnum(static_cast<unsigned char>(path[at])) == 0;
  };
  for (std::size_t first = 0; first < path.size(); ++first) {
    for (std::size_t end = first + 1; end <= path.size(); ++end) {
      if ((first == 0 || is_boundary(first - 1)) && is_boundary(end) &&
          std::ranges::binary_search(people, path.substr(first, end - first))) {
        return true;
      }
    }
  }
  return false;
}

std::vector<InputHash> hash_files(const std::vector<std::string>& paths) {
  std::vector<InputHash> hashes(paths.size());
  parallel_tasks(paths.size(),
                 [&](std::size_t i) { hashes[i] = {paths[i], file_sha256(paths[i])}; });
  return hashes;
}

/// What `sha256sum FILES | cut -c1-64 | sort | sha256sum` prints.
InputHash combine(std::vector<InputHash> hashes) {
  std::ranges::sort(hashes, {}, &InputHash::sha256);
  std::stringstream lines;
  for (const InputHash& hash : hashes) {
    lines << hash.sha256.value_or("") << '\n';
  }
  return {counted(hashes.size(), "file", "files") + " of traces, names withheld",
          hashes.front().sha256 ? std::optional(sha256_hex(lines)) : std::nullopt};
}

}  // namespace

Provenance trace_provenance(TraceSource source, ReadSummary summary,
                            const std::vector<std::string>& people,
                            const std::vector<std::string>& others) {
  std::vector<InputHash> hashes = hash_files(summary.files);
  const auto is_personal = [&](const std::string& path) { return names_somebody(path, people); };
  // One file of many people is named after none of them, whatever numbers its path holds.
  const bool may_be_personal = summary.files.size() > 1 || people.size() == 1;
  if (summary.files.size() > kMostFilesNamed ||
      (may_be_personal && std::ranges::any_of(summary.files, is_personal))) {
    hashes = {combine(hashes)};
    summary.files.clear();
    source.paths = {"TRACES"};
  }
  std::ranges::move(hash_files(others), std::back_inserter(hashes));
  return {std::move(source), std::move(summary), std::move(hashes)};
}

}  // namespace ashtrace
