#include "ashtrace/server/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "ashtrace/base/text.hpp"
#include "ashtrace/io/output_file.hpp"
#include "ashtrace/io/text_file.hpp"
#include "ashtrace/server/door.hpp"
#include "ashtrace/server/kit.hpp"
#include "ashtrace/server/store.hpp"

namespace ashtrace::server {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kShortestPassword = 12;

void fill(const Folder& folder, const Settings& settings,
          const std::vector<contest::Dataset>& datasets) {
  fs::create_directory(folder.judge());
  fs::permissions(folder.judge(), fs::perms::owner_all);
  write_text_file(folder.organiser_token(), new_token() + '\n', Access::kOwnerOnly);
  Door(folder).open(settings.teams);
  write_text_file(folder.settings(), settings_toml(settings));

  // SQLite gives its other files the permissions of this one.
  write_text_file(folder.database(), "", Access::kOwnerOnly);
  Store store(folder.database(), read_settings(folder.settings()));
  for (Id number = kPractice; const contest::Dataset& dataset : datasets) {
    store.add_dataset(number++, dataset);
  }

  write_kit_terms(folder, settings);
  for (const contest::File& file : starter_kit(settings, datasets[kPractice])) {
    write_text_file(folder.kit() + '/' + file.name, file.bytes,
                    settings.people == 0 ? Access::kOwnerOnly : Access::kUsual);
  }
}

}  // namespace

void create_contest(const Folder& folder, const Settings& settings,
                    std::span<const contest::File> source) {
  const fs::path target = fs::absolute(folder.path);
  if (fs::exists(target) && !(fs::is_directory(target) && fs::is_empty(target))) {
    throw UsageError(formatted("{} is there already; give a new or empty folder", folder.path));
  }
  RandomSource random = RandomSource::secure();
  const std::vector<contest::Dataset> datasets =
      source.empty()
          ? std::vector{simulate_dataset(settings)}
          : settings.rules->prepare(source, settings.teams + 1, settings.knowledge_share, random);

  // The settings are moved in last, and make it a contest. The folder itself is never replaced, as
  // it may be the one that the organiser's shell is in.
  const bool is_new = fs::create_directories(target);
  const Folder made = {target};
  const Folder draft = {target / ".draft"};
  try {
    fs::create_directory(draft.path);
    fill(draft, settings, datasets);
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(is_new ? made.path : draft.path, ignored);
    throw;
  }
  fs::rename(draft.judge(), made.judge());
  fs::rename(draft.kit(), made.kit());
  fs::rename(draft.settings(), made.settings());
  fs::remove(draft.path);
}

Settings open_contest(const Folder& folder) {
  for (const std::string& path : {folder.settings(), folder.database()}) {
    if (std::error_code ignored; !fs::exists(path, ignored) || fs::is_empty(path, ignored)) {
      throw InputError(formatted(
          "{} is not a contest of yours: can't read {}; `ashtrace contest init` makes one",
          folder.path, path));
    }
  }
  return read_settings(folder.settings());
}

Descriptor lock_contest(const Folder& folder) {
  fs::permissions(folder.judge(), fs::perms::owner_all);
  const std::string path = folder.judge() + "/server.lock";
  Descriptor lock(checked(open(path.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0600), "open " + path));
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
    checked(errno == EWOULDBLOCK ? 0 : -1, "lock " + path);
    throw std::runtime_error(formatted("another server is running {}; stop it first", folder.path));
  }
  return lock;
}

void write_kit_terms(const Folder& folder, const Settings& settings) {
  fs::create_directory(folder.kit());
  write_text_file(folder.kit() + "/contest.toml", terms_toml(settings));
}

contest::Dataset simulate_dataset(const Settings& settings) {
  RandomSource random = RandomSource::secure();
  const contest::File source = settings.rules->simulate(settings.people, random());
  return std::move(settings.rules->prepare({&source, 1}, 1, settings.knowledge_share, random)[0]);
}

std::vector<std::string> kit_names(const Folder& folder) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder.kit(), absent)) {
    const std::string name = entry.path().filename();
    if (fs::is_regular_file(entry.symlink_status()) && !name.starts_with('.')) {
      names.push_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string new_token() {
  RandomSource random = RandomSource::secure();
  return formatted("{:016x}{:016x}", random(), random());
}

std::vector<std::string> read_passwords(const std::string& path) {
  std::vector<std::string> passwords;
  std::istringstream text(read_text_file(path, kMegabyte));
  for (std::string password; text >> password; passwords.push_back(password)) {
    if (password.size() < kShortestPassword) {
      throw InputError(
          formatted("each word in {} must have {} characters or more", path, kShortestPassword));
    }
  }
  return passwords;
}

std::string read_password(const std::string& path) {
  const std::vector<std::string> passwords = read_passwords(path);
  if (passwords.empty()) {
    throw InputError(
        formatted("{} must hold one word of {} characters or more", path, kShortestPassword));
  }
  return passwords[0];
}

}  // namespace ashtrace::server
