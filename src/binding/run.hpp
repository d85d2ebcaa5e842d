#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/binding/ashtrace.hpp"
#include "ashtrace/cli/command.hpp"
#include "ashtrace/cluster/cluster.hpp"
#include "ashtrace/io/memory_files.hpp"

struct AshtraceRun {
  ashtrace::cli::Command command;
  ashtrace::Supervisor supervisor;
  ashtrace::MemoryFiles files{supervisor};
  ashtrace::Outcome outcome;
  std::vector<std::string> written;
  std::string error;
  int error_number = 0;
  std::string stage;
  std::optional<std::string> text;
  std::unique_ptr<ashtrace::Cluster> cluster;
  std::vector<ashtrace::Bytes> messages;
};

namespace ashtrace::binding {

/// Runs `work`, and keeps what it throws as the run's error.
AshtraceStatus attempt(AshtraceRun& run, const std::function<void()>& work);

}  // namespace ashtrace::binding
