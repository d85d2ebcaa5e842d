#pragma once

#include <cstddef>

#include "ashtrace/binding/ashtrace.hpp"

// The C interface of cluster/cluster.hpp. The driver's command posts jobs, and its caller has the
// workers do them.

enum AshtraceStep : int {
  /// From the path of a table, to a part and a reply.
  kAshtraceRead,
  /// From a part, to a piece for each shard.
  kAshtraceSplit,
  /// From pieces, to a shard and a reply.
  kAshtraceJoin,
  /// From a shard, to a reply.
  kAshtraceAsk,
  /// From replies, to a reply.
  kAshtraceMerge,
};

extern "C" {

/// As ashtrace_open, for a table that the workers hold.
AshtraceRun* ashtrace_open_driver(const char* command, std::size_t cores);

/// These two are for one other thread, during ashtrace_execute. If a job is posted soon, the run's
/// messages become the request and some JSON: its `kind`, which is read, deal or ask, with the
/// `columns` to read or the number of `shards`.
bool ashtrace_take_job(AshtraceRun* run);
void ashtrace_finish_job(AshtraceRun* run, const char* reply, std::size_t size);

/// A run with no command, for ashtrace_step.
AshtraceRun* ashtrace_open_worker();

/// The first input is the request. The outputs become the run's messages.
AshtraceStatus ashtrace_step(AshtraceRun* run, AshtraceStep step, const char* const* inputs,
                             const std::size_t* sizes, std::size_t count, int threads);

/// Null past the last.
const char* ashtrace_message(const AshtraceRun* run, std::size_t index, std::size_t* size);
}
