#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/model/clock.hpp"
#include "ashtrace/risk/unicity.hpp"

namespace ashtrace::release_check {

enum class ReleaseKind { kTraces, kTrips, kCounts, kFlows };

/// "traces", "trips", "counts" or "flows". Throws UsageError.
ReleaseKind parse_release_kind(std::string_view text);
std::string_view name_of(ReleaseKind kind);

constexpr bool is_table(ReleaseKind kind) {
  return kind == ReleaseKind::kCounts || kind == ReleaseKind::kFlows;
}

/// What a policy can bound. The first has a least value, and the others a most.
enum class Limit {
  kSmallestGroup,
  kSubtraction,
  kUnicity,
  kLinking,
  kRecovery,
  kMembership,
  kEpsilon,
  kDelta,
  kTotalEpsilon,
};

/// As a policy spells it: "smallest_group".
std::string_view name_of(Limit limit);

using Limits = std::map<Limit, double>;

struct Policy {
  std::string path;
  /// Either may be empty.
  std::string title;
  std::string audience;
  /// The midnight of the day by which the check is to be made again.
  Seconds review_by = 0;
  Limits limits;
  /// These add to `limits`, or take their place.
  std::map<ReleaseKind, Limits> limits_by_kind;

  /// What the adversary knows, for unicity.
  int points = 4;
  Vagueness within;

  /// What the policy's owner has looked at, and lets pass.
  std::vector<std::string> accepted_columns;
  /// Columns whose addresses or numbers are no person's.
  std::vector<std::string> accepted_identifiers;
  /// Words that stand for a hidden count.
  std::vector<std::string> accepted_marks;
  bool accepts_rows_left_out = false;
  bool accepts_remarks = false;
  bool accepts_row_order = false;
  bool accepts_hashed_ids = false;
  bool accepts_trip_unit = false;

  /// Throws InputError if there is none.
  Limits limits_for(ReleaseKind kind) const;
};

/// Whether a policy's list has the name, in any case.
bool is_among(std::string_view name, const std::vector<std::string>& accepted);

/// Throws InputError for a key that isn't known, a limit that nothing could break, or no limit.
Policy read_policy(const std::string& path, Seconds now);

}  // namespace ashtrace::release_check
