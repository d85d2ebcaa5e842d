#pragma once

#include <string>

namespace ashtrace {

/// What a command has to say, for people and for programs.
struct Outcome {
  /// A few plain lines, each ended by a newline.
  std::string summary;
  /// One JSON object.
  std::string json;
  /// True if standard output has carried the data, so that this goes to standard error.
  bool is_aside = false;
  /// True if the run went well and its verdict is no, as when a release breaks its policy.
  bool is_breach = false;
};

}  // namespace ashtrace
