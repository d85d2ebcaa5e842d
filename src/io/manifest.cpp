#include "ashtrace/io/manifest.hpp"

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "ashtrace/base/digest.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {

Manifest read_manifest(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError(formatted("there is no manifest {}", path));
  }
  const auto json = nlohmann::ordered_json::parse(std::ifstream(path), nullptr, false);
  try {
    if (json.at("format") == kManifestFormat && json.at("version") == kManifestVersion) {
      Manifest manifest{json.value("kind", "counts"),
                        {json.at("epsilon"), json.at("delta")},
                        parse_privacy_unit(json.value("protects", "person"))};
      manifest.budget.check();
      if (json.contains("sha256") && !json["sha256"].is_null()) {
        manifest.sha256 = json["sha256"].get<std::string>();
      }
      return manifest;
    }
  } catch (const std::exception&) {
    throw InputError(formatted("{} is not a manifest, or is damaged", path));
  }
  throw InputError(formatted("{} is not a manifest of version {}", path, kManifestVersion));
}

std::optional<std::string> file_sha256(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) {
    return std::nullopt;
  }
  std::ifstream file(path, std::ios::binary);
  std::string digest = sha256_hex(file);
  if (!file.eof()) {
    throw std::runtime_error(formatted("can't read {} again for its hash", path));
  }
  return digest;
}

}  // namespace ashtrace
