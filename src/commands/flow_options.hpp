#pragma once

#include "ashtrace/base/errors.hpp"
#include "ashtrace/io/moves_reader.hpp"
#include "ashtrace/model/counts.hpp"

namespace ashtrace {

/// For a command that works on counts, or with --flows, on flows.
struct FlowOptions {
  bool is_wanted = false;
  StayOptions stays;

  /// Throws UsageError for an option of the other kind of table.
  void check(Gaps gaps) const {
    if (!is_wanted && stays.is_given()) {
      throw UsageError("--min-stay and --max-gap go with --flows");
    }
    if (is_wanted && gaps != Gaps::kKeep) {
      throw UsageError("--gaps is for counts; with --flows, --max-gap says what a silence means");
    }
  }
};

}  // namespace ashtrace
