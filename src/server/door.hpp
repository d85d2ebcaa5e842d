#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "ashtrace/server/folder.hpp"

namespace ashtrace::server {

/// The codes with which teams can join by themselves. Joining is closed while there is none.
struct JoinCodes {
  /// Each lets one team in.
  std::vector<std::string> unused;
  /// Lets in any number, and so also a player's second team. Only an organiser writes one.
  std::optional<std::string> shared;
};

/// Keeps the codes in the contest's folder. Safe on any thread.
class Door {
 public:
  /// Throws InputError if a code is too short.
  explicit Door(Folder folder);

  JoinCodes codes() const;

  /// Runs `join` if `given` is a code, in any case, and throws Refusal if not. The code is used up
  /// unless `join` throws.
  void admit(const std::string& given, const std::function<void()>& join);

  /// Draws codes until there is one for each of `places`. Those that were voided stay void.
  void open(std::size_t places);
  void close();

 private:
  void keep(std::vector<std::string> unused);

  Folder folder_;
  mutable std::mutex mutex_;
  JoinCodes codes_;
};

}  // namespace ashtrace::server
