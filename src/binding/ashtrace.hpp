#pragma once

#include <cstddef>

// The commands behind a C interface, which Python calls through ctypes. No exception crosses it.
// Text that it returns for a run lasts until the next call on that run.

struct ArrowArrayStream;
struct AshtraceRun;

enum AshtraceStatus : int {
  kAshtraceDone,
  /// The run went well, and its verdict is no.
  kAshtraceBreach,
  kAshtraceUsageError,
  kAshtraceInputError,
  /// See ashtrace_errno.
  kAshtraceSystemError,
  kAshtraceOutOfMemory,
  kAshtraceCancelled,
  kAshtraceFailed,
};

extern "C" {

const char* ashtrace_version();

/// JSON: `families` and `commands`, with each argument's name, type, default and help.
const char* ashtrace_declarations();

/// One run of a command, with its options at their defaults. Null if there is no such command.
AshtraceRun* ashtrace_open(const char* command);
void ashtrace_close(AshtraceRun* run);

/// Sets the argument declared as `name`, which takes one value unless it is a list. Numbers are in
/// decimal, and a flag is 0 or 1.
AshtraceStatus ashtrace_set(AshtraceRun* run, const char* name, const char* const* values,
                            std::size_t count);

/// Lets `path` stand for a table in memory. Consumes the stream.
AshtraceStatus ashtrace_add_input(AshtraceRun* run, const char* path, ArrowArrayStream* stream);

/// Keeps in memory what is written to `path`, or to a path that starts with it.
AshtraceStatus ashtrace_add_output(AshtraceRun* run, const char* path);

/// Blocks until the command ends. With 0 threads, each core has one.
AshtraceStatus ashtrace_execute(AshtraceRun* run, int threads);

/// These two may be called during ashtrace_execute, by one other thread. The stage is empty if
/// there is none; `done` gets its share, from 0 to 1.
void ashtrace_cancel(AshtraceRun* run);
const char* ashtrace_stage(AshtraceRun* run, double* done);

/// Of the last call that failed.
const char* ashtrace_error(const AshtraceRun* run);
int ashtrace_errno(const AshtraceRun* run);

const char* ashtrace_summary(const AshtraceRun* run);
const char* ashtrace_json(const AshtraceRun* run);

/// The paths that were written, in memory or on disk; null past the last.
const char* ashtrace_written(const AshtraceRun* run, std::size_t index);

/// False if no table is kept for `path`. The stream outlives the run.
bool ashtrace_table(AshtraceRun* run, const char* path, ArrowArrayStream* stream);

/// Null if no text is kept for `path`.
const char* ashtrace_text(AshtraceRun* run, const char* path);
}
