#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ashtrace::server {

constexpr std::uint64_t kMegabyte = 1 << 20;

struct SandboxSettings {
  /// By the clock on the wall.
  int seconds = 60;
  /// Of all the program's processes together.
  int memory_mb = 1024;
  /// Threads count too.
  int processes = 32;
  /// The room in /tmp, which is the only place to write.
  int disk_mb = 256;
  /// Shown read-only beside the system's own, for interpreters and libraries.
  std::vector<std::string> folders;
};

struct ProgramRun {
  /// Why the run is no good, as in "ran for more than 60 s"; empty if it ended well.
  std::string fault;
  std::string output;
  /// The last few kilobytes of standard error.
  std::string log;
};

/// Runs untrusted programs under bubblewrap: with no network, no privileges, and no view of any
/// file but the system's software and their input.
class Sandbox {
 public:
  /// Throws std::runtime_error, with the cause, unless a trial program runs, or if the folder
  /// `hidden` would be visible.
  Sandbox(SandboxSettings settings, std::uint64_t output_bytes, const std::string& hidden);

  /// The program starts in /input, which holds `inputs` by name. It is killed, with all that it
  /// started, at any limit or once `should_stop`. Throws if the sandbox itself fails.
  ProgramRun run(std::string_view program, const std::map<std::string, std::string>& inputs,
                 const std::function<bool()>& should_stop) const;

 private:
  SandboxSettings settings_;
  std::uint64_t output_bytes_;
};

}  // namespace ashtrace::server
