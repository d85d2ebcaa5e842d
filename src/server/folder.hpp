#pragma once

#include <span>
#include <string>
#include <vector>

#include "ashtrace/server/descriptor.hpp"
#include "ashtrace/server/settings.hpp"

namespace ashtrace::server {

/// Where the parts of a contest are.
struct Folder {
  std::string path;

  std::string settings() const { return path + "/contest.toml"; }
  /// All in it goes to every team.
  std::string kit() const { return path + "/kit"; }
  /// For its owner only.
  std::string judge() const { return path + "/judge"; }
  std::string database() const { return judge() + "/contest.db"; }
  std::string organiser_token() const { return judge() + "/organiser.token"; }
  std::string join_codes() const { return judge() + "/join.codes"; }
  std::string shared_join_code() const { return judge() + "/join.code"; }
  std::string log() const { return judge() + "/judge.log"; }
};

/// Makes the folder whole or not at all; it must be new or empty. The people of `source` are dealt
/// to the teams and the kit. With no source, each team's data is simulated when it joins.
void create_contest(const Folder& folder, const Settings& settings,
                    std::span<const contest::File> source);

/// Throws InputError if the folder isn't a contest, or its settings are wrong.
Settings open_contest(const Folder& folder);

/// Held by the folder's one server, until it ends in any way. Throws if there is another. It also
/// closes the judge's folder to others again, as copying may have opened it.
Descriptor lock_contest(const Folder& folder);

/// Brings the kit's copy of the terms up to date.
void write_kit_terms(const Folder& folder, const Settings& settings);

/// People whom nobody has seen, and nobody can make again.
contest::Dataset simulate_dataset(const Settings& settings);

/// The plain files of the kit, in order. Links are left out, as they could lead to a secret.
std::vector<std::string> kit_names(const Folder& folder);

/// 128 secure bits.
std::string new_token();

/// The tokens or codes in a file. Throws InputError if one is too short to resist guessing.
std::vector<std::string> read_passwords(const std::string& path);

/// The first of them, which must be there.
std::string read_password(const std::string& path);

}  // namespace ashtrace::server
