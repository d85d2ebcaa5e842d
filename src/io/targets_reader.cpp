#include "ashtrace/io/targets_reader.hpp"

#include <filesystem>

#include "ashtrace/io/column_reader.hpp"
#include "ashtrace/io/detail/roles.hpp"
#include "ashtrace/io/memory_files.hpp"

namespace ashtrace {
namespace {

std::vector<std::string> read_ids(const std::string& path, const TraceSource& traces) {
  WantedColumn people{.names = detail::user_role({}).names};
  if (traces.user) {
    people.names.insert(people.names.begin(), *traces.user);
  }
  people.is_required = false;
  TableSource source{.paths = {path}, .encoding = traces.encoding};
  ReadColumn ids = read_columns(source, {people}).columns[0];
  if (ids.name.empty()) {
    source.columns = {"user"};
    ids = read_columns(source, {people}).columns[0];
  }
  return ids.texts;
}

}  // namespace

bool is_targets_file(const std::string& target) {
  std::error_code absent;
  return is_in_memory(target) || (std::filesystem::exists(target, absent) &&
                                  !std::filesystem::is_directory(target, absent));
}

std::vector<std::string> read_targets(const std::vector<std::string>& targets,
                                      const TraceSource& traces) {
  std::vector<std::string> ids;
  for (const std::string& target : targets) {
    const auto more = is_targets_file(target) ? read_ids(target, traces) : std::vector{target};
    ids.insert(ids.end(), more.begin(), more.end());
  }
  return ids;
}

}  // namespace ashtrace
