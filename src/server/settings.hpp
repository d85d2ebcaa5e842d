#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/model/clock.hpp"
#include "ashtrace/server/sandbox.hpp"

namespace ashtrace::server {

/// The version of a contest folder's layout, its TOML file and its database.
constexpr int kFolderFormat = 1;

struct Quotas {
  /// Accepted defences of a team.
  int defences = 5;
  /// Of a team, at each release and for each goal. Every score tells something of the secret.
  int guesses = 2;
  /// Programs of a team that pass on the practice data and fail on the unseen data. Failing or not
  /// is one bit about that data.
  int unseen_failures = 10;
  int upload_mb = 64;
  /// Of a team, or of an address that sends no token.
  int requests_per_minute = 1200;
};

/// Instants at which the contest moves on by itself.
struct Schedule {
  std::optional<Seconds> attack;
  std::optional<Seconds> freeze;
  std::optional<Seconds> close;
};

/// What contest.toml says.
struct Settings {
  const contest::RuleSet* rules = nullptr;
  std::string title;
  /// Guesses are taken while defences still are.
  bool is_continuous = false;
  /// Teams submit programs.
  bool open_source = false;
  int teams = 60;
  /// In each simulated data set; 0 where the organiser's data was dealt out.
  int people = 0;
  double knowledge_share = 0;
  double utility_floor = 0;
  /// Run against each defence on arrival.
  std::vector<std::string> attacks;
  Quotas quotas;
  Schedule schedule;
  SandboxSettings sandbox;

  const contest::Description& description() const { return rules->description(); }
  std::uint64_t upload_bytes() const { return quotas.upload_mb * kMegabyte; }
};

constexpr int kMostTeams = 500;
constexpr int kMostPeople = 1'000'000;

/// The rule set's own.
Settings default_settings(const contest::RuleSet& rules);

/// Throws InputError with the line and the key.
Settings read_settings(const std::string& path);

/// With a comment on each key. The schedule and the sandbox's folders are left for the organiser.
std::string settings_toml(const Settings& settings);

/// What the offline commands need in order to judge as this contest does.
std::string terms_toml(const Settings& settings);

/// Whether text is fit to be a name or a title: not empty, and with no character that is invisible
/// or that reorders its neighbours.
bool is_plain_line(std::string_view text);

}  // namespace ashtrace::server
