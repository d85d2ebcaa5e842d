#include "ashtrace/binding/ashtrace.hpp"

#include <algorithm>
#include <new>
#include <system_error>
#include <utility>

#include "ashtrace/base/cancel.hpp"
#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/binding/arguments.hpp"
#include "ashtrace/binding/run.hpp"

using ashtrace::Supervisor;
using ashtrace::binding::attempt;

AshtraceStatus ashtrace::binding::attempt(AshtraceRun& run, const std::function<void()>& work) {
  const auto fail = [&](AshtraceStatus status, const std::exception& error) {
    run.error = error.what();
    return status;
  };
  try {
    work();
    return kAshtraceDone;
  } catch (const ashtrace::Cancelled& error) {
    return fail(kAshtraceCancelled, error);
  } catch (const ashtrace::UsageError& error) {
    return fail(kAshtraceUsageError, error);
  } catch (const ashtrace::InputError& error) {
    return fail(kAshtraceInputError, error);
  } catch (const std::system_error& error) {
    run.error_number = error.code().value();
    return fail(kAshtraceSystemError, error);
  } catch (const std::bad_alloc& error) {
    return fail(kAshtraceOutOfMemory, error);
  } catch (const std::exception& error) {
    return fail(kAshtraceFailed, error);
  }
}

const char* ashtrace_declarations() {
  static const std::string json = ashtrace::binding::declarations_json();
  return json.c_str();
}

AshtraceRun* ashtrace_open(const char* command) {
  for (ashtrace::cli::Command& each : ashtrace::cli::all_commands()) {
    if (each.name == command) {
      return new (std::nothrow) AshtraceRun{std::move(each)};
    }
  }
  return nullptr;
}

void ashtrace_close(AshtraceRun* run) { delete run; }

AshtraceStatus ashtrace_set(AshtraceRun* run, const char* name, const char* const* values,
                            std::size_t count) {
  return attempt(*run, [&] {
    const auto& arguments = run->command.arguments;
    const auto argument = std::ranges::find(arguments, name, &ashtrace::cli::Argument::name);
    if (argument == arguments.end()) {
      throw ashtrace::UsageError(run->command.name + " has no argument " + name);
    }
    ashtrace::binding::set_argument(*argument, {values, count});
  });
}

AshtraceStatus ashtrace_add_input(AshtraceRun* run, const char* path, ArrowArrayStream* stream) {
  return attempt(*run, [&] { run->files.add_input(path, stream); });
}

AshtraceStatus ashtrace_add_output(AshtraceRun* run, const char* path) {
  return attempt(*run, [&] { run->files.add_output(path); });
}

AshtraceStatus ashtrace_execute(AshtraceRun* run, int threads) {
  const AshtraceStatus status = attempt(*run, [&] {
    ashtrace::check_range("--threads", threads, 0, 1024);
    const Supervisor::Scope scope(&run->supervisor);
    ashtrace::with_threads(threads, [&] { run->outcome = run->command.run(); });
    run->written = run->files.written();
  });
  return status == kAshtraceDone && run->outcome.is_breach ? kAshtraceBreach : status;
}

void ashtrace_cancel(AshtraceRun* run) { run->supervisor.cancel(); }

const char* ashtrace_stage(AshtraceRun* run, double* done) {
  Supervisor::Stage stage = run->supervisor.stage();
  *done = stage.done;
  run->stage = std::move(stage.name);
  return run->stage.c_str();
}

const char* ashtrace_error(const AshtraceRun* run) { return run->error.c_str(); }

int ashtrace_errno(const AshtraceRun* run) { return run->error_number; }

const char* ashtrace_summary(const AshtraceRun* run) { return run->outcome.summary.c_str(); }

const char* ashtrace_json(const AshtraceRun* run) { return run->outcome.json.c_str(); }

const char* ashtrace_written(const AshtraceRun* run, std::size_t index) {
  return index < run->written.size() ? run->written[index].c_str() : nullptr;
}

bool ashtrace_table(AshtraceRun* run, const char* path, ArrowArrayStream* stream) {
  bool is_kept = false;
  attempt(*run, [&] { is_kept = run->files.export_table(path, stream); });
  return is_kept;
}

const char* ashtrace_text(AshtraceRun* run, const char* path) {
  run->text.reset();
  attempt(*run, [&] { run->text = run->files.text(path); });
  return run->text ? run->text->c_str() : nullptr;
}
