#include "ashtrace/protect/account.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace {
namespace {

constexpr std::array<std::string_view, 6> kSpanNames{"lifetime", "year", "quarter",
                                                     "month",    "week", "day"};

/// The first day of the period that holds `day`.
std::chrono::sys_days period_start(std::chrono::sys_days day, CapSpan span) {
  if (span == CapSpan::kLifetime) {
    return {};
  }
  if (span == CapSpan::kDay || span == CapSpan::kWeek) {
    return span == CapSpan::kDay ? day : day - (std::chrono::weekday(day) - std::chrono::Monday);
  }
  const std::chrono::year_month_day date(day);
  const unsigned months = span == CapSpan::kYear ? 12 : span == CapSpan::kQuarter ? 3 : 1;
  return date.year() / ((static_cast<unsigned>(date.month()) - 1) / months * months + 1) / 1;
}

std::vector<std::string> periods_of(const Charge& charge, CapSpan span) {
  std::vector<std::string> periods;
  std::optional<std::chrono::sys_days> last;
  for (Seconds time = floor_to(charge.from, kDay); time < charge.to; time += kDay) {
    const auto start = period_start(std::chrono::sys_days(std::chrono::days(time / kDay)), span);
    if (start != last) {
      last = start;
      periods.push_back(format_local_time(start.time_since_epoch().count() * kDay).substr(0, 10));
    }
  }
  return periods;
}

Budget plus(const Budget& left, const Budget& right) {
  return {left.epsilon + right.epsilon, left.delta + right.delta};
}

bool is_over(const Budget& spent, const Cap& cap) {
  // Three times 0.1 must fit a cap of 0.3, though in binary it is a hair more.
  constexpr double kRounding = 1 + 1e-12;
  return spent.epsilon > cap.epsilon * kRounding ||
         (cap.delta && spent.delta > *cap.delta * kRounding);
}

}  // namespace

CapSpan parse_cap_span(std::string_view text) {
  for (std::size_t span = 0; span < kSpanNames.size(); ++span) {
    if (kSpanNames[span] == text) {
      return static_cast<CapSpan>(span);
    }
  }
  refuse_choice("--per", text, {kSpanNames.begin(), kSpanNames.end()});
}

std::string cap_span_name(CapSpan span) {
  return std::string(kSpanNames[static_cast<std::size_t>(span)]);
}

PrivacyUnit parse_privacy_unit(std::string_view text) {
  if (text != "person" && text != "trip") {
    refuse_choice("--unit", text, {"person", "trip"});
  }
  return text == "trip" ? PrivacyUnit::kTrip : PrivacyUnit::kPerson;
}

std::string privacy_unit_name(PrivacyUnit unit) {
  return unit == PrivacyUnit::kTrip ? "trip" : "person";
}

void Cap::check() const {
  check_range("--cap", epsilon, 0, 1e9);
  check_range("--cap-delta", delta.value_or(0), 0, 1);
}

void Charge::cover(const Clock& clock) {
  // Where the clocks go back, the first and last instants are not the earliest and latest times.
  for (Seconds instant = first_instant; instant <= last_instant;) {
    const Clock::Period even = clock.period_at(instant);
    from = std::min(from, instant + even.offset);
    to = std::max(to, std::min(even.end, last_instant + 1) + even.offset);
    instant = even.end;
  }
}

std::size_t Account::releases(PrivacyUnit unit) const {
  return std::ranges::count(charges, unit, &Charge::unit);
}

Budget Account::total(PrivacyUnit unit) const {
  Budget sum;
  for (const Charge& charge : charges) {
    sum = charge.unit == unit ? plus(sum, charge.budget) : sum;
  }
  return sum;
}

std::map<std::string, Budget> Account::totals_by(CapSpan span, PrivacyUnit unit) const {
  std::map<std::string, Budget> totals;
  for (const Charge& charge : charges) {
    if (charge.unit == unit) {
      for (const std::string& period : periods_of(charge, span)) {
        totals[period] = plus(totals[period], charge.budget);
      }
    }
  }
  return totals;
}

Charge Account::on_own_calendar(Charge charge) const {
  const auto first =
      std::ranges::find_if(charges, [](const Charge& each) { return each.zone.has_value(); });
  if (first != charges.end() && charge.zone && first->zone != charge.zone) {
    charge.cover(Clock::of_zone(*first->zone));
  }
  return charge;
}

std::optional<std::string> Account::objection_to(const Charge& charge) const {
  for (const auto& [span, cap] : caps) {
    if (cap.unit != charge.unit) {
      return formatted(
          "its cap is for each {}, and this release's budget is for each {}; the one says nothing "
          "of the other",
          privacy_unit_name(cap.unit), privacy_unit_name(charge.unit));
    }
    std::map<std::string, Budget> totals = totals_by(span, cap.unit);
    for (const std::string& period : periods_of(charge, span)) {
      if (is_over(plus(totals[period], charge.budget), cap)) {
        return formatted("{} more would pass its cap of {}{}, of which {} is spent",
                         describe(charge.budget), describe(cap),
                         span == CapSpan::kLifetime
                             ? ""
                             : formatted(" for the {} from {}", cap_span_name(span), period),
                         describe(totals[period]));
      }
    }
  }
  return std::nullopt;
}

std::string describe(const Budget& budget) { return describe(Cap{budget.epsilon, budget.delta}); }

std::string describe(const Cap& cap) {
  return formatted("ε = {:.10g}", cap.epsilon) +
         (cap.delta ? formatted(", δ = {:.10g}", *cap.delta) : "");
}

}  // namespace ashtrace
