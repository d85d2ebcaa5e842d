#include "ashtrace/cli/run.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <new>
#include <type_traits>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/cli/command.hpp"
#include "ashtrace/cli/progress_bar.hpp"

namespace ashtrace::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;
constexpr int kBreach = 3;

struct CommonOptions {
  bool json = false;
  int threads = 0;
  /// A summary of raw data must not end up in the table.
  bool writes_to_stdout = false;
};

template <typename Value>
void add_argument(CLI::App& app, const Argument& argument, Value& value) {
  if constexpr (std::is_same_v<Value, bool>) {
    app.add_flag(argument.name, value, argument.help);
  } else {
    CLI::Option* option = app.add_option(argument.name, value, argument.help);
    option->type_name(argument.placeholder)->required(argument.is_required);
    if constexpr (requires { value.capacity(), value.front(); } &&
                  !std::is_same_v<Value, std::string>) {
      if (argument.name.starts_with('-')) {
        option->delimiter(',')->allow_extra_args(false);
      }
    }
    if (!argument.is_required && value != Value{}) {
      option->capture_default_str();
    }
  }
}

CLI::App* add_command(CLI::App& root, const Command& command, CommonOptions& common) {
  const auto space = command.name.find(' ');
  CLI::App* parent =
      space == std::string::npos ? &root : root.get_subcommand(command.name.substr(0, space));
  CLI::App* app = parent->add_subcommand(command.name.substr(space + 1), command.description);
  app->footer("Example:\n  " + command.example);
  for (const Argument& argument : command.arguments) {
    std::visit([&](auto* value) { add_argument(*app, argument, *value); }, argument.target);
  }
  app->add_flag("--json", common.json, "Print the result as JSON, and nothing else");
  app->add_option("--threads", common.threads, "Threads to use (default: one for each core)")
      ->type_name("N");
  return app;
}

int execute(const Command& command, const CommonOptions& common) {
  check_range("--threads", common.threads, 0, 1024);
  show_progress_on_terminal();
  Outcome outcome;
  with_threads(common.threads, [&] { outcome = command.run(); });
  (outcome.is_aside || common.writes_to_stdout ? std::cerr : std::cout)
      << (common.json ? outcome.json + '\n' : outcome.summary) << std::flush;
  if (!std::cout) {
    throw std::runtime_error("can't write to standard output");
  }
  return outcome.is_breach ? kBreach : 0;
}

int fail(int status, const char* message) {
  std::cerr << "ashtrace: " << message << '\n';
  return status;
}

}  // namespace

int run(int argc, const char* const* argv) {
  CLI::App root("What would this data release reveal about people?", "ashtrace");
  root.require_subcommand(1);
  root.set_version_flag("--version", "ashtrace " ASHTRACE_VERSION);
  root.footer("Example:\n  ashtrace audit traces.csv -o audit");
  root.get_formatter()->enable_footer_formatting(false);
  for (const Family& family : all_families()) {
    root.add_subcommand(family.name, family.description)->require_subcommand(1)->footer("");
  }
  CommonOptions common;
  common.writes_to_stdout = std::any_of(
      argv, argv + argc, [](std::string_view word) { return word.ends_with("/dev/stdout"); });
  const std::vector<Command> commands = all_commands();
  std::vector<CLI::App*> apps;
  apps.reserve(commands.size());
  for (const Command& command : commands) {
    apps.push_back(add_command(root, command, common));
  }

  try {
    root.parse(argc, argv);
    for (std::size_t i = 0; i < commands.size(); ++i) {
      if (apps[i]->parsed()) {
        return execute(commands[i], common);
      }
    }
    return 0;
  } catch (const CLI::ParseError& error) {
    return root.exit(error) == 0 ? 0 : kBadUsage;
  } catch (const UsageError& error) {
    return fail(kBadUsage, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kFailed, "out of memory; try fewer people, or a coarser --grid or --slot");
  } catch (const std::exception& error) {
    return fail(kFailed, error.what());
  }
}

}  // namespace ashtrace::cli
