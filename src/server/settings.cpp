#include "ashtrace/server/settings.hpp"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iomanip>
#include <sstream>
#include <utility>

#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/engine.hpp"
#include "ashtrace/io/toml_file.hpp"

namespace ashtrace::server {
namespace {

constexpr std::string_view kFormatName = "ashtrace contest";

void read_whole(const TomlTable& table, std::string_view key, int& value, int low, int high) {
  const std::int64_t given = table.whole(key).value_or(value);
  if (given < low || given > high) {
    table.refuse(key, formatted("must be from {} to {}, not {}", low, high, given));
  }
  value = static_cast<int>(given);
}

void read_share(const TomlTable& table, std::string_view key, double& value) {
  value = table.number(key).value_or(value);
  if (value < 0 || value > 1) {
    table.refuse(key, formatted("must be from 0 to 1, not {}", value));
  }
}

void check_choice(const TomlTable& table, std::string_view key, const std::string& value,
                  const std::vector<std::string>& names) {
  if (std::ranges::count(names, value) == 0) {
    table.refuse(key, formatted("must be {}, not '{}'", join_words(names, "or"), value));
  }
}

std::optional<Seconds> read_instant(const TomlTable& table, std::string_view key) {
  std::optional<std::string> text = table.text(key);
  if (!text) {
    return std::nullopt;
  }
  if (text->ends_with('Z')) {
    text->replace(text->size() - 1, 1, "+00:00");
  }
  std::istringstream stream(*text);
  std::chrono::sys_time<std::chrono::nanoseconds> instant;
  if (!(stream >> std::chrono::parse("%FT%T%Ez", instant)) || stream.peek() != EOF) {
    table.refuse(key, "must be a date and time with an offset, as in 2030-05-13T14:00:00+09:00");
  }
  return std::chrono::floor<std::chrono::seconds>(instant).time_since_epoch().count();
}

void read_quotas(const TomlTable& table, Quotas& quotas) {
  table.allow_only({"defences", "guesses", "unseen_failures", "upload_mb", "requests_per_minute"});
  read_whole(table, "defences", quotas.defences, 1, 1000);
  read_whole(table, "guesses", quotas.guesses, 1, 1000);
  read_whole(table, "unseen_failures", quotas.unseen_failures, 1, 1000);
  read_whole(table, "upload_mb", quotas.upload_mb, 1, contest::kMaxFileBytes / kMegabyte);
  read_whole(table, "requests_per_minute", quotas.requests_per_minute, 60, 1'000'000);
}

void read_schedule(const TomlTable& table, Schedule& schedule) {
  table.allow_only({"attack", "freeze", "close"});
  schedule = {read_instant(table, "attack"), read_instant(table, "freeze"),
              read_instant(table, "close")};
  if (schedule.close && (schedule.attack >= schedule.close || schedule.freeze >= schedule.close)) {
    table.refuse("close", "must be later than `attack` and `freeze`");
  }
}

void read_sandbox(const TomlTable& table, SandboxSettings& sandbox) {
  table.allow_only({"seconds", "memory_mb", "processes", "disk_mb", "folders"});
  read_whole(table, "seconds", sandbox.seconds, 1, 3600);
  read_whole(table, "memory_mb", sandbox.memory_mb, 32, 1 << 20);
  read_whole(table, "processes", sandbox.processes, 4, 4096);
  read_whole(table, "disk_mb", sandbox.disk_mb, 1, 1 << 20);
  sandbox.folders = table.texts("folders");
  for (const std::string& folder : sandbox.folders) {
    if (std::error_code ignored;
        !folder.starts_with('/') || !std::filesystem::is_directory(folder, ignored)) {
      table.refuse("folders", formatted("must be whole paths of folders, not '{}'", folder));
    }
  }
}

const contest::RuleSet& read_rules(const TomlTable& file) {
  std::vector<std::string> names;
  for (const contest::RuleSet* rules : contest::rule_sets()) {
    names.push_back(rules->description().name);
  }
  const std::string name = file.text("rules").value_or("");
  check_choice(file, "rules", name, names);
  return contest::find_rule_set(name);
}

std::string in_quotes(const std::string& text) {
  return (std::ostringstream() << std::quoted(text)).str();
}

std::string attack_list(const Settings& settings) {
  std::string list;
  for (const std::string& attack : settings.attacks) {
    list += (list.empty() ? "" : ", ") + in_quotes(attack);
  }
  return list;
}

}  // namespace

bool is_plain_line(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const auto is_from = [&](std::string_view first, std::string_view last) {
      const std::string_view letter = text.substr(at, first.size());
      return letter >= first && letter <= last;
    };
    // The two joiners, U+200C and U+200D, are part of the spelling of several scripts.
    if (byte < ' ' || byte == 0x7f || is_from("\xc2\x80", "\xc2\x9f") ||
        is_from("\xe2\x80\x8b", "\xe2\x80\x8b") || is_from("\xe2\x80\x8e", "\xe2\x80\x8f") ||
        is_from("\xe2\x80\xa8", "\xe2\x80\xae") || is_from("\xe2\x81\xa0", "\xe2\x81\xaf") ||
        is_from("\xef\xbb\xbf", "\xef\xbb\xbf")) {
      return false;
    }
  }
  return !trim(text).empty();
}

Settings default_settings(const contest::RuleSet& rules) {
  const contest::Description& description = rules.description();
  Settings settings = {.rules = &rules,
                       .title = "Anonymization contest",
                       .people = static_cast<int>(description.people),
                       .knowledge_share = description.knowledge_share,
                       .utility_floor = description.utility_floor};
  for (const contest::Method& attack : description.attacks) {
    settings.attacks.push_back(attack.name);
  }
  return settings;
}

Settings read_settings(const std::string& path) {
  const TomlTable file = TomlTable::read(path);
  if (file.text("format") != kFormatName) {
    file.refuse("format", formatted("must be \"{}\"", kFormatName));
  }
  if (file.whole("version") != kFolderFormat) {
    file.refuse("version",
                formatted("must be {}; a later one needs a later ashtrace", kFolderFormat));
  }
  file.allow_only({"format", "version", "rules", "open_source", "title", "play", "teams", "people",
                   "knowledge_share", "utility_floor", "attacks", "quotas", "schedule", "sandbox"});

  Settings settings = default_settings(read_rules(file));
  settings.open_source = file.flag("open_source").value_or(false);
  settings.title = file.text("title").value_or(settings.title);
  const std::string play = file.text("play").value_or("phases");
  check_choice(file, "play", play, {"phases", "continuous"});
  settings.is_continuous = play == "continuous";
  read_whole(file, "teams", settings.teams, 1, kMostTeams);
  read_whole(file, "people", settings.people, 0, kMostPeople);
  read_share(file, "knowledge_share", settings.knowledge_share);
  read_share(file, "utility_floor", settings.utility_floor);
  if (file.has("attacks")) {
    const std::vector<std::string> all = std::exchange(settings.attacks, file.texts("attacks"));
    if (settings.attacks.empty()) {
      file.refuse("attacks", "must name an attack, or a release would look safe until it is tried");
    }
    for (const std::string& attack : settings.attacks) {
      check_choice(file, "attacks", attack, all);
    }
  }
  if (const auto table = file.table("quotas")) {
    read_quotas(*table, settings.quotas);
  }
  if (const auto table = file.table("schedule")) {
    read_schedule(*table, settings.schedule);
  }
  if (const auto table = file.table("sandbox")) {
    read_sandbox(*table, settings.sandbox);
  }
  return settings;
}

std::string terms_toml(const Settings& settings) {
  return formatted(
      "# The contest's terms, for `ashtrace contest judge --rules .` and its like.\n"
      "rules = \"{}\"\nknowledge_share = {}\nutility_floor = {}\nattacks = [{}]\n",
      settings.description().name, settings.knowledge_share, settings.utility_floor,
      attack_list(settings));
}

std::string settings_toml(const Settings& settings) {
  const Quotas& quotas = settings.quotas;
  const SandboxSettings& sandbox = settings.sandbox;
  return formatted(
      R"(format = "{}"
version = {}

# These four are fixed once the contest is made.
rules = "{}"
open_source = {}  # teams submit programs, which run on data that they haven't seen
people = {}  # in each simulated data set; 0 if your own data was dealt out
knowledge_share = {}  # how much of an original the attackers get

# The rest is read each time that the server starts.
title = {}
play = "{}"  # "phases": defend, then attack; "continuous": both at once
teams = {}  # the most that can join
utility_floor = {}  # a defence with less is refused
attacks = [{}]  # run against each defence on arrival

[quotas]
defences = {}  # for each team; the latest counts
guesses = {}  # for each team, release and goal; every score tells something of the secret
unseen_failures = {}  # programs of a team that may fail on the unseen data
upload_mb = {}
requests_per_minute = {}  # for each team

[schedule]  # what has no time here is done from the organiser's page
# attack = 2030-05-13T14:00:00+09:00  # no more defences
# freeze = 2030-05-13T15:30:00+09:00  # the board stands still until you unfreeze it
# close = 2030-05-13T16:00:00+09:00

[sandbox]  # for programs
seconds = {}
memory_mb = {}
processes = {}
disk_mb = {}
folders = []  # readable beside /usr, such as a conda environment
)",
      kFormatName, kFolderFormat, settings.description().name, settings.open_source,
      settings.people, settings.knowledge_share, in_quotes(settings.title),
      settings.is_continuous ? "continuous" : "phases", settings.teams, settings.utility_floor,
      attack_list(settings), quotas.defences, quotas.guesses, quotas.unseen_failures,
      quotas.upload_mb, quotas.requests_per_minute, sandbox.seconds, sandbox.memory_mb,
      sandbox.processes, sandbox.disk_mb);
}

}  // namespace ashtrace::server
