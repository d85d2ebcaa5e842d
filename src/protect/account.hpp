#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/model/clock.hpp"
#include "ashtrace/protect/budget.hpp"

namespace ashtrace {

/// What a cap applies to: all releases, or those whose data reaches into one calendar period.
enum class CapSpan { kLifetime, kYear, kQuarter, kMonth, kWeek, kDay };

/// "lifetime", "year", "quarter", "month", "week" or "day". Throws UsageError.
CapSpan parse_cap_span(std::string_view text);
std::string cap_span_name(CapSpan span);

/// What a guarantee is for. A trip is the weaker unit, and the two never add up: a person may have
/// any number of trips.
enum class PrivacyUnit { kPerson, kTrip };

/// "person" or "trip". Throws UsageError.
PrivacyUnit parse_privacy_unit(std::string_view text);
std::string privacy_unit_name(PrivacyUnit unit);

struct Cap {
  double epsilon = 0;
  std::optional<double> delta;
  /// It refuses every release in the other unit, whose cost it can't tell.
  PrivacyUnit unit = PrivacyUnit::kPerson;

  /// Throws UsageError.
  void check() const;
};

/// One release.
struct Charge {
  Budget budget;
  /// The local times [from, to) of its data.
  Seconds from = 0;
  Seconds to = 0;
  PrivacyUnit unit = PrivacyUnit::kPerson;
  /// Where those times are local, for Clock::of_zone. Early ledgers don't say.
  std::optional<std::string> zone;
  /// The same times as instants. A ledger doesn't keep them.
  Seconds first_instant = 0;
  Seconds last_instant = 0;

  /// Stretches `from` and `to` over the local times that its instants have on `clock`.
  void cover(const Clock& clock);
};

/// The releases and caps of one source of data. Budgets add up, ε with ε and δ with δ, which holds
/// however each release was chosen.
struct Account {
  std::vector<Charge> charges;
  std::map<CapSpan, Cap> caps;

  std::size_t releases(PrivacyUnit unit) const;
  Budget total(PrivacyUnit unit = PrivacyUnit::kPerson) const;

  /// By each period's first day, as "2024-04-01". A release counts in full in every period that it
  /// reaches into.
  std::map<std::string, Budget> totals_by(CapSpan span,
                                          PrivacyUnit unit = PrivacyUnit::kPerson) const;

  /// The charge as it is to be recorded. It also covers its times in the zone of the source's first
  /// release, so that no change of zone puts one moment in two periods.
  Charge on_own_calendar(Charge charge) const;

  /// Why the charge would pass a cap, in words; nothing if it wouldn't.
  std::optional<std::string> objection_to(const Charge& charge) const;
};

/// "ε = 1, δ = 1e-06".
std::string describe(const Budget& budget);
std::string describe(const Cap& cap);

}  // namespace ashtrace
