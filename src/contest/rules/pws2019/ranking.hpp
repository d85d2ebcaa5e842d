#pragma once

#include <span>
#include <string>
#include <vector>

#include "ashtrace/contest/file.hpp"

namespace ashtrace::contest::pws2019 {

inline constexpr double kUtilityFloor = 0.7;

/// One round's result sheets, as the organisers published them. Each has a row for each data set,
/// called like "pubtraces_team012_data01_IDP.csv"; the judge's own is team000's.
struct RoundSheets {
  double weight = 1;
  /// `pubtraces,utility`.
  File utility;
  /// A column for each team and sample attack, with the privacy that it left, or "-". A last column
  /// of minima and a last row of sums are passed over.
  File identity;
  File trace;
};

/// Sums over the rounds, by their weights.
struct Standing {
  /// A team, or a sample attack.
  std::string name;
  bool is_team = true;
  /// What the team's two data sets kept; higher is better.
  double identity_privacy = 0;
  double trace_privacy = 0;
  /// The privacy that its attacks left to the others; lower is better.
  double identity_left = 0;
  double trace_left = 0;
  /// Such as "1st" and "best trace attack".
  std::vector<std::string> awards;

  double total() const { return identity_privacy + trace_privacy; }
};

/// The teams, best first, and then the sample attacks. Throws Refusal.
std::vector<Standing> rank(std::span<const RoundSheets> rounds);

}  // namespace ashtrace::contest::pws2019
