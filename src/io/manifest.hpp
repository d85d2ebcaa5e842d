#pragma once

#include <optional>
#include <string>

#include "ashtrace/protect/account.hpp"

// A private release is tied to its manifest by its content: the manifest's "sha256" is that of the
// release's bytes as they are on the disk, compressed or not. A manifest speaks of a file only if
// `read_manifest(...).sha256` is set and equals `file_sha256(release)`. It is not signed, so it
// shows a mix-up or a later edit of the release, and not a forgery.
namespace ashtrace {

inline constexpr const char* kManifestFormat = "ashtrace-manifest";
inline constexpr int kManifestVersion = 1;

/// What a manifest claims.
struct Manifest {
  /// "counts" or "flows".
  std::string kind;
  Budget budget;
  /// With kTrip, the budget is no bound on what a person loses.
  PrivacyUnit unit = PrivacyUnit::kPerson;
  /// Empty for a release that went to a pipe, and in manifests from before they held it.
  std::optional<std::string> sha256;
};

/// Where a release's manifest is unless --manifest says otherwise.
inline std::string default_manifest_path(const std::string& release) {
  return release + ".manifest.json";
}

/// Throws InputError for a file that is missing, or is no manifest of a known version.
Manifest read_manifest(const std::string& path);

/// As sha256sum prints it. Empty for a pipe or a device, which can't be read again.
std::optional<std::string> file_sha256(const std::string& path);

}  // namespace ashtrace
