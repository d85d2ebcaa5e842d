#include "ashtrace/commands/contest_hosting.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/contest/separators.hpp"
#include "ashtrace/io/text_file.hpp"
#include "ashtrace/server/results.hpp"
#include "ashtrace/server/site.hpp"
#include "ashtrace/server/views.hpp"

namespace ashtrace {
namespace {

std::atomic<bool> is_interrupted;

/// While it lasts, Ctrl-C and SIGTERM ask the server to stop. A second one ends it at once.
class Interruption {
 public:
  Interruption() {
    is_interrupted = false;
    struct sigaction action{};
    action.sa_handler = [](int) { is_interrupted = true; };
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    sigaction(SIGINT, &action, &on_interrupt_);
    sigaction(SIGTERM, &action, &on_terminate_);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() {
    sigaction(SIGINT, &on_interrupt_, nullptr);
    sigaction(SIGTERM, &on_terminate_, nullptr);
  }

 private:
  struct sigaction on_interrupt_{};
  struct sigaction on_terminate_{};
};

server::Settings settle(const ContestInitOptions& options) {
  server::Settings settings = server::default_settings(contest::find_rule_set(options.rules));
  const bool has_data = !options.data.empty();
  if (has_data && (options.people || !options.teams)) {
    throw UsageError(
        "with --data, give --teams and not --people: its people are dealt to the teams");
  }
  settings.title = options.title.value_or(settings.title);
  settings.is_continuous = options.continuous;
  settings.open_source = options.open_source;
  settings.teams = options.teams.value_or(settings.teams);
  settings.people = has_data ? 0 : options.people.value_or(settings.people);
  settings.knowledge_share = options.knowledge_share.value_or(settings.knowledge_share);
  settings.utility_floor = options.utility_floor.value_or(settings.utility_floor);
  if (!server::is_plain_line(settings.title)) {
    throw UsageError("--title must be one line of visible text");
  }
  check_range("--teams", settings.teams, 1, server::kMostTeams);
  check_range("--people", settings.people, has_data ? 0 : 2, server::kMostPeople);
  check_range("--knowledge-share", settings.knowledge_share, 0.01, 1);
  check_range("--utility-floor", settings.utility_floor, 0, 1);
  return settings;
}

std::string url_of(const std::string& host, int port) {
  return host.find(':') == std::string::npos ? formatted("http://{}:{}", host, port)
                                             : formatted("http://[{}]:{}", host, port);
}

std::string how_to_join(const server::JoinCodes& codes, const server::Folder& folder) {
  if (codes.shared) {
    return "Any number of teams can join with the code " + *codes.shared;
  }
  return codes.unused.empty() ? "Joining is closed"
                              : "Give each team one of the codes in " + folder.join_codes();
}

Outcome standing_outcome(const std::string& lead, const server::History& history,
                         const server::Settings& settings) {
  Json json = server::board_json(history, history.last_submission(), settings);
  json["submissions"] = history.submissions.size();
  return {formatted("{} {} and {}; the phase is {}.\n", lead,
                    counted(json["teams"].size(), "team", "teams"),
                    counted(history.submissions.size(), "submission", "submissions"),
                    server::phase_name(history.state.phase, settings)),
          to_text(json)};
}

}  // namespace

Outcome run_contest_init(const ContestInitOptions& options) {
  const server::Settings settings = settle(options);
  const server::Folder folder = {options.folder};
  std::vector<contest::File> source;
  source.reserve(options.data.size());
  for (const std::string& path : options.data) {
    source.push_back(
        contest::with_commas_between({path, read_text_file(path, contest::kMaxFileBytes)}));
  }
  server::create_contest(folder, settings, source);
  return {formatted("Made a contest of up to {} under the {} rules.\n"
                    "  {}: quotas and times, for you to edit\n"
                    "  {}: for the players\n"
                    "  {}: secret, with your token and a code for each team\n"
                    "Start it with: ashtrace contest serve {}\n",
                    counted(settings.teams, "team", "teams"), options.rules, folder.settings(),
                    folder.kit(), folder.judge(), folder.path),
          to_text({{"folder", folder.path},
                   {"rules", options.rules},
                   {"teams", settings.teams},
                   {"kit", server::kit_names(folder)},
                   {"organiser_token_file", folder.organiser_token()},
                   {"join_code_file", folder.join_codes()}})};
}

Outcome run_contest_serve(const ContestServeOptions& options) {
  check_range("--port", options.port, 0, 65535);
  if (options.host.empty()) {
    throw UsageError("--host must be an address, such as 127.0.0.1");
  }
  const server::Folder folder = {options.folder};
  std::vector<std::string> names = options.names;
  names.push_back(options.host);
  server::Site site(folder, names);
  server::HttpServer http(options.host, options.port,
                          [&](const server::Request& request) { return site.answer(request); });

  // A program that supervises the run keeps its signals.
  const Supervisor* supervisor = Supervisor::current();
  const auto interruption = supervisor ? nullptr : std::make_unique<Interruption>();
  std::cerr << formatted(
      "The contest is at {}\n{}\nSign in with your own token, from {}\nCtrl-C stops "
      "the server, and loses nothing.\n",
      url_of(options.host, http.port()), how_to_join(site.join_codes(), folder),
      folder.organiser_token());
  http.serve([&] {
    const bool should_stop = supervisor ? supervisor->is_cancelled() : is_interrupted.load();
    if (should_stop) {
      site.stop();
    }
    return should_stop;
  });
  return standing_outcome("Stopped with", *site.history(), site.settings());
}

Outcome run_contest_export(const ContestExportOptions& options) {
  const server::Folder folder = {options.folder};
  const server::Settings settings = server::open_contest(folder);
  server::Store store(folder.database(), settings);
  server::History history = *store.history();
  history.state = {std::max(history.state.phase, server::scheduled_phase(settings.schedule))};

  std::filesystem::create_directories(options.output);
  if (std::error_code absent; std::filesystem::equivalent(options.output, folder.kit(), absent)) {
    throw UsageError("every team can read the kit; write the results to another folder");
  }
  const auto path = [&](std::string_view name) { return formatted("{}/{}", options.output, name); };
  write_table(path("results.csv"), server::results_table(history, settings), Access::kUsual);
  write_table(path("scores.csv"), server::scores_table(history), Access::kUsual);
  const Json board = server::board_json(history, history.last_submission(), settings);
  for (const Json& source : board.at("sources")) {
    const server::Id id = source.at("id");
    write_text_file(path(formatted("program-{}.txt", id)), store.file(id, server::Part::kUpload));
  }
  write_text_file(path("board.html"), server::contest_page(settings, board));
  return standing_outcome(formatted("Wrote to {} the results of", options.output), history,
                          settings);
}

}  // namespace ashtrace
