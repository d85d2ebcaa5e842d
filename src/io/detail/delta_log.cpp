#include "ashtrace/io/detail/delta_log.hpp"

#include <arrow/util/uri.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::detail {

std::set<std::string> removed_by_delta_log(const std::string& table) {
  namespace fs = std::filesystem;
  // Their names are numbers of one length, so this is the order in which they were made.
  const std::set<fs::path> commits(fs::directory_iterator(fs::path(table) / kDeltaLog), {});
  std::set<std::string> removed;
  for (const fs::path& commit : commits) {
    if (commit.extension() != ".json" || commit.stem().has_extension()) {
      continue;
    }
    std::set<std::string> added;
    std::ifstream lines(commit);
    try {
      for (std::string line; std::getline(lines >> std::ws, line);) {
        const auto action = nlohmann::json::parse(line);
        for (const auto& [key, paths] : {std::pair("add", &added), std::pair("remove", &removed)}) {
          if (action.contains(key)) {
            const std::string path = action[key].at("path");
            paths->insert(fs::path(table) / arrow::util::UriUnescape(path));
          }
        }
      }
    } catch (const nlohmann::json::exception&) {
      throw InputError(
          formatted("{} is damaged, so the table's files aren't known; save the table as Parquet",
                    commit.string()));
    }
    for (const std::string& path : added) {
      removed.erase(path);
    }
  }
  return removed;
}

}  // namespace ashtrace::detail
