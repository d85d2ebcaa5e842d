#pragma once

#include <string>
#include <vector>

#include "ashtrace/audit/audit.hpp"

namespace ashtrace {

struct Finding {
  /// "trip_groups", "singling_out", "linkability", "recovery", "inference" or "defences".
  std::string topic;
  /// The figure to show large; empty if there is none.
  std::string figure;
  /// One short sentence, for the terminal too.
  std::string headline;
  /// Sentences that can be quoted alone: they name the adversary, the resolution and the interval.
  std::string text;
};

std::vector<Finding> list_findings(const Audit& audit, const Subject& subject);

/// A sentence for each part that ran on a share of the data, and which way that moves its figure.
std::vector<std::string> list_sampling(const Audit& audit, const Subject& subject);

/// The result for the most known points that anybody has; null if nobody has enough.
const Unicity* headline_unicity(const std::vector<Unicity>& unicity);

}  // namespace ashtrace
