#pragma once

#include <mutex>
#include <optional>
#include <string>

namespace ashtrace::server {

/// Whether teams can join by themselves, and with which code. The code is kept in a file, and there
/// is none while joining is closed. Safe on any thread.
class Door {
 public:
  /// Throws InputError if the file's code is too short.
  explicit Door(std::string path);

  std::optional<std::string> code() const;

  /// Throws Refusal unless `given` is the code, in any case.
  void admit(const std::string& given) const;

  /// Draws a new code if there is none, so that an old one stays void.
  void open();
  void close();

 private:
  std::string path_;
  mutable std::mutex mutex_;
  std::optional<std::string> code_;
};

}  // namespace ashtrace::server
