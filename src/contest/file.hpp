#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ashtrace/base/errors.hpp"

namespace ashtrace::contest {

/// A file in memory. The engine opens none, so the server and a player's laptop run the same code.
struct File {
  /// For messages only.
  std::string name;
  std::string bytes;
};

/// A larger file is refused unread.
inline constexpr std::size_t kMaxFileBytes = std::size_t{256} << 20;

/// One breach of a rule.
struct Fault {
  /// From 1, as an editor counts; 0 for the file as a whole.
  std::size_t line = 0;
  /// The rule's short name, such as "row-count", as docs/commands/contest.md lists it.
  std::string rule;
  /// What the rule asks. It quotes nothing of the file, of the original or of a secret.
  std::string message;
};

/// A file breaks the rules. `what()` has a line for each fault: "AT.csv, line 7: … (rule price)".
class Refusal : public InputError {
 public:
  Refusal(const std::string& file_name, std::vector<Fault> faults);

  const std::vector<Fault>& faults() const { return faults_; }

 private:
  std::vector<Fault> faults_;
};

/// Gathers a file's faults, so that its author can mend several at a time.
class Faults {
 public:
  static constexpr std::size_t kMost = 20;

  explicit Faults(const File& file) : file_name_(file.name) {}

  /// Throws Refusal once there are `kMost`.
  void add(std::size_t line, std::string rule, std::string message);

  /// Throws Refusal if there is any.
  void refuse_if_any() const;

 private:
  std::string file_name_;
  std::vector<Fault> faults_;
};

/// Throws a Refusal with one fault.
[[noreturn]] void refuse(const File& file, std::size_t line, std::string rule, std::string message);

}  // namespace ashtrace::contest
