#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>

namespace ashtrace {

class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the run was cancelled"; }
};

/// Lets other threads watch and stop one run, among any number at once. The thread that does the
/// work holds a Scope, which the loops of parallel.hpp hand on to their tasks. After cancel(), the
/// next such task, step of Progress or commit of an OutputFile throws Cancelled. A supervised run
/// tells its progress here, and not to the listener.
class Supervisor {
 public:
  /// Puts this thread's work under `supervisor`, or under none if that is null.
  class Scope {
   public:
    explicit Scope(Supervisor* supervisor);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Supervisor* outer_;
  };

  struct Stage {
    /// Empty between stages.
    std::string name;
    /// From 0 to 1.
    double done = 0;
  };

  /// That of this thread's work, or null.
  static Supervisor* current();

  /// These three are safe on any thread.
  void cancel() { is_cancelled_ = true; }
  bool is_cancelled() const { return is_cancelled_; }
  Stage stage() const;

 private:
  friend class Progress;

  /// A stage is known by its counter. One opened while another is open is ignored.
  void open_stage(const std::string& name, const std::atomic<std::uint64_t>& done,
                  std::uint64_t total);
  void close_stage(const std::atomic<std::uint64_t>& done);

  std::atomic<bool> is_cancelled_ = false;
  mutable std::mutex mutex_;
  std::string stage_;
  const std::atomic<std::uint64_t>* done_ = nullptr;
  std::uint64_t total_ = 1;
};

/// Throws Cancelled if this thread's run has been. Cheap: for long loops that report no progress.
void check_cancelled();

}  // namespace ashtrace
