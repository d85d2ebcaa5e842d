#include "ashtrace/commands/contest_hosting.hpp"

#include <memory>

#include "ashtrace/cli/command.hpp"

namespace ashtrace::cli {

Command contest_init_command() {
  const auto options = std::make_shared<ContestInitOptions>();
  return {
      "contest init",
      "Make a contest's folder, with its settings, secrets and starter kit",
      "ashtrace contest init cup --rules pws2019",
      {
          {"FOLDER", &options->folder, "DIR", "A new or empty folder for the contest", true},
          {"--rules", &options->rules, "NAME",
           "The rule set: households, retail, pws2017 or pws2019", true},
          {"--title", &options->title, "TEXT", "The heading of the contest's page"},
          {"--teams", &options->teams, "N", "The most teams that can join (default: 60)"},
          {"--data", &options->data, "FILE",
           "Deal this file's people to the teams, in place of simulated people"},
          {"--people", &options->people, "N",
           "People in each team's simulated data set (default: the rule set's)"},
          {"--knowledge-share", &options->knowledge_share, "SHARE",
           "How much of an original the attackers get (default: the rule set's)"},
          {"--utility-floor", &options->utility_floor, "SHARE",
           "The least utility that a defence must keep (default: the rule set's)"},
          {"--continuous", &options->continuous, "",
           "Let teams defend and attack at any time, and not in phases"},
          {"--open-source", &options->open_source, "",
           "Have teams submit programs, which run on unseen data and are published at the close"},
      },
      [options] { return run_contest_init(*options); }};
}

Command contest_serve_command() {
  const auto options = std::make_shared<ContestServeOptions>();
  return {"contest serve",
          "Run a contest: take submissions, judge them and show a live leaderboard",
          "ashtrace contest serve cup",
          {
              {"FOLDER", &options->folder, "DIR", "The contest's folder", true},
              {"--host", &options->host, "ADDRESS",
               "The address to listen on; 0.0.0.0 lets other machines in"},
              {"--port", &options->port, "N", "The port to listen on; 0 is any free one"},
              {"--name", &options->names, "NAMES",
               "Host names by which players reach the server, beside its addresses and localhost"},
          },
          [options] { return run_contest_serve(*options); }};
}

Command contest_export_command() {
  const auto options = std::make_shared<ContestExportOptions>();
  return {"contest export",
          "Write a contest's results as tables and as a page",
          "ashtrace contest export cup -o results",
          {
              {"FOLDER", &options->folder, "DIR", "The contest's folder", true},
              {"-o,--output", &options->output, "DIR", "The folder for the results", true},
          },
          [options] { return run_contest_export(*options); }};
}

}  // namespace ashtrace::cli
