#include "ashtrace/server/sandbox.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "ashtrace/base/text.hpp"
#include "ashtrace/server/descriptor.hpp"
#include "ashtrace/server/system_call_filter.hpp"

namespace ashtrace::server {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kLogBytes = 4096;
constexpr int kWatchMilliseconds = 20;

const Words kSystemFolders = {
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"};

/// The first byte of output, written once the sandbox stands and before the program starts. It
/// tells a failure of ours from one of the program's.
constexpr char kStarted = '+';

Descriptor file_in_memory(std::string_view bytes) {
  Descriptor file(
      checked(syscall(SYS_memfd_create, "input", 1 /* close on exec */), "make a file"));
  for (std::size_t done = 0; done < bytes.size();) {
    done += checked(pwrite(file.number(), bytes.data() + done, bytes.size() - done, done),
                    "fill a file");
  }
  return file;
}

struct Pipe {
  Descriptor reading;
  Descriptor writing;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// A command line for bubblewrap, and the open files that it names.
struct Launch {
  Words words;
  std::vector<Descriptor> files;

  void add(const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

  std::string pass(std::string_view bytes) {
    return std::to_string(files.emplace_back(file_in_memory(bytes)).number());
  }
};

void add_file_system(Launch& launch, const SandboxSettings& settings) {
  for (const std::string& folder : kSystemFolders) {
    launch.add({"--perms", "0755", "--dir", fs::path(folder).parent_path()});
    launch.add({"--ro-bind-try", folder, folder});
  }
  launch.add({"--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev", "--perms", "1777",
              "--size", std::to_string(settings.disk_mb * kMegabyte), "--tmpfs", "/tmp"});
  for (const std::string& folder : settings.folders) {
    launch.add({"--perms", "0755", "--dir", folder, "--ro-bind", folder, folder});
  }
}

void add_command(Launch& launch, const SandboxSettings& settings) {
  std::string path;
  for (const std::string& folder : settings.folders) {
    path += folder + "/bin:";
  }
  launch.add({"--clearenv", "--setenv", "PATH", path + "/usr/local/bin:/usr/bin:/bin", "--setenv",
              "HOME", "/tmp", "--setenv", "LANG", "C.UTF-8", "--setenv", "OMP_NUM_THREADS", "1"});
  if (geteuid() == 0) {
    // Root is exempt from the limit on processes, even in a user namespace. The program gets an ID
    // from a range that systems leave unused, and another for each server.
    const int user = 60708 + getpid() % 400;
    launch.add({"--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--",
                "setpriv", formatted("--reuid={}", user), formatted("--regid={}", user),
                "--clear-groups", "--inh-caps=-all"});
  } else {
    launch.add({"--unshare-user"});
  }
  // Set inside the namespace, where the organiser's other processes don't count.
  launch.add({"--", "prlimit", formatted("--nproc={}", settings.processes),
              formatted("--data={}", settings.memory_mb * kMegabyte), "--nofile=256", "--core=0",
              "--", "sh", "-c",
              formatted("echo 1000 >/proc/self/oom_score_adj && printf {} && exec nice /program",
                        kStarted)});
}

/// Bubblewrap's process. Killing it ends the namespace, and so all that the program started.
class Child {
 public:
  Child(Launch& launch, const Pipe& output, const Pipe& log) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output.writing.number(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log.writing.number(), STDERR_FILENO);
    // Bubblewrap would hand on any file that the server, or whatever started it, left open.
    for (const auto& entry : fs::directory_iterator("/proc/self/fd")) {
      const int number = std::stoi(entry.path().filename());
      if (std::ranges::count(launch.files, number, &Descriptor::number) > 0) {
        posix_spawn_file_actions_adddup2(&actions, number, number);
      } else if (number > STDERR_FILENO) {
        posix_spawn_file_actions_addclose(&actions, number);
      }
    }
    // In a group of its own, so that Ctrl-C reaches the server alone.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t ignored;
    sigemptyset(&ignored);
    sigaddset(&ignored, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &ignored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    std::vector<char*> arguments(launch.words.size() + 1);
    std::ranges::transform(launch.words, arguments.begin(), [](auto& word) { return word.data(); });
    // The environment is empty, as the program could read that of the namespace's first process.
    std::array<char*, 1> environment{};
    const int error =
        posix_spawnp(&id_, "bwrap", &actions, &attributes, arguments.data(), environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
      throw std::system_error(error, std::generic_category(), "can't start bwrap (bubblewrap)");
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (!has_ended_) {
      kill(-id_, SIGKILL);
      waitpid(id_, nullptr, 0);
    }
  }

  bool has_ended() {
    has_ended_ = has_ended_ || waitpid(id_, &status_, WNOHANG) == id_;
    return has_ended_;
  }

  int exit_status() const {
    return WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_);
  }

  std::uint64_t resident_bytes() const { return resident_pages(id_) * sysconf(_SC_PAGESIZE); }

 private:
  /// With its descendants'. Orphans pass to the namespace's first process, so none is missed.
  static std::uint64_t resident_pages(pid_t process) {
    std::uint64_t mapped = 0;
    std::uint64_t resident = 0;
    std::uint64_t children = 0;
    std::error_code gone;
    for (fs::directory_iterator thread(formatted("/proc/{}/task", process), gone), end;
         thread != end; thread.increment(gone)) {
      // Any living thread gives the whole process's figure.
      if (resident == 0) {
        std::ifstream(thread->path() / "statm") >> mapped >> resident;
      }
      std::ifstream list(thread->path() / "children");
      for (pid_t child = 0; list >> child;) {
        children += resident_pages(child);
      }
    }
    return resident + children;
  }

  pid_t id_ = 0;
  int status_ = 0;
  bool has_ended_ = false;
};

/// Reads what is ready. At the pipe's end, takes it off the watch.
void drain(pollfd& pipe, std::string& text) {
  if (pipe.revents == 0) {
    return;
  }
  std::array<char, 1 << 16> buffer;
  const ssize_t size = read(pipe.fd, buffer.data(), buffer.size());
  if (size > 0) {
    text.append(buffer.data(), size);
  } else if (size == 0) {
    pipe.fd = -1;
  }
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path rest =
      fs::weakly_canonical(fs::absolute(path)).lexically_relative(fs::weakly_canonical(folder));
  return *rest.begin() != "..";
}

}  // namespace

Sandbox::Sandbox(SandboxSettings settings, std::uint64_t output_bytes, const std::string& hidden)
    : settings_(std::move(settings)), output_bytes_(output_bytes) {
  for (const Words& folders : {kSystemFolders, settings_.folders}) {
    for (const std::string& folder : folders) {
      if (is_within(hidden, folder) || is_within(folder, fs::absolute(hidden))) {
        throw std::runtime_error(formatted(
            "programs can read {}, and so could read {}; keep the two apart", folder, hidden));
      }
    }
  }
  // The trial also reads the list by which the memory of a program's processes is added up.
  const ProgramRun trial =
      run("#!/bin/sh\ncat /proc/$$/task/$$/children\n", {}, [] { return false; });
  if (!trial.fault.empty()) {
    throw std::runtime_error(formatted("a trial program {}: {}", trial.fault, trim(trial.log)));
  }
}

ProgramRun Sandbox::run(std::string_view program, const std::map<std::string, std::string>& inputs,
                        const std::function<bool()>& should_stop) const {
  Launch launch;
  launch.add({"bwrap", "--unshare-ipc", "--unshare-pid", "--unshare-net", "--unshare-uts",
              "--unshare-cgroup-try", "--hostname", "sandbox", "--die-with-parent", "--new-session",
              "--seccomp", launch.pass(system_call_filter())});
  add_file_system(launch, settings_);
  launch.add({"--perms", "0555", "--file", launch.pass(program), "/program", "--perms", "0755",
              "--dir", "/input", "--chdir", "/input"});
  for (const auto& [name, text] : inputs) {
    launch.add({"--perms", "0444", "--file", launch.pass(text), "/input/" + name});
  }
  launch.add({"--remount-ro", "/"});
  add_command(launch, settings_);

  Pipe output = make_pipe();
  Pipe log = make_pipe();
  Child child(launch, output, log);
  output.writing.close();
  log.writing.close();

  ProgramRun result;
  std::array<pollfd, 2> pipes = {
      {{output.reading.number(), POLLIN, 0}, {log.reading.number(), POLLIN, 0}}};
  const auto deadline = Clock::now() + std::chrono::seconds(settings_.seconds);
  auto next_watch = Clock::now();
  while (result.fault.empty() && (pipes[0].fd >= 0 || pipes[1].fd >= 0 || !child.has_ended())) {
    if (poll(pipes.data(), pipes.size(), kWatchMilliseconds) > 0) {
      drain(pipes[0], result.output);
      drain(pipes[1], result.log);
      result.log.erase(0, result.log.size() - std::min(result.log.size(), kLogBytes));
    }
    if (result.output.size() > output_bytes_ + 1) {
      result.fault = formatted("wrote more than {} MB", output_bytes_ / kMegabyte);
    } else if (Clock::now() > deadline) {
      result.fault = formatted("ran for more than {} s", settings_.seconds);
    } else if (should_stop()) {
      return {.fault = "was stopped"};
    } else if (Clock::now() > next_watch) {
      next_watch = Clock::now() + std::chrono::milliseconds(kWatchMilliseconds);
      if (child.resident_bytes() > settings_.memory_mb * kMegabyte) {
        result.fault = formatted("used more than {} MB of memory", settings_.memory_mb);
      }
    }
  }
  if (!result.output.starts_with(kStarted)) {
    throw std::runtime_error(formatted("the sandbox didn't start: {}", trim(result.log)));
  }
  result.output.erase(0, 1);
  if (result.fault.empty() && child.exit_status() != 0) {
    result.fault = formatted("ended with status {}", child.exit_status());
  }
  return result;
}

}  // namespace ashtrace::server
