#include "ashtrace/audit/policy.hpp"

#include <algorithm>
#include <array>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/time_text.hpp"
#include "ashtrace/io/toml_file.hpp"

namespace ashtrace::release_check {
namespace {

constexpr std::array<std::string_view, 4> kKindNames{"traces", "trips", "counts", "flows"};

struct LimitRule {
  std::string_view name;
  bool is_whole;
  double least;
  /// The limit must be less.
  double end;
  std::string_view rule;
};

constexpr std::string_view kShare = "must be a share from 0 to under 1, such as 0.05 for 5%";

/// In the order of Limit.
constexpr std::array<LimitRule, 9> kRules{{
    {"smallest_group", true, 2, 1e9, "must be 2 or more"},
    {"subtraction", true, 0, 1e9, "must be 0 or more"},
    {"unicity", false, 0, 1, kShare},
    {"linking", false, 0, 1, kShare},
    {"recovery", false, 0, 1, kShare},
    {"membership", false, 0.5, 1, "must be an AUC from 0.5, a coin's, to under 1"},
    {"epsilon", false, 1e-9, 1e9, "must be more than 0"},
    {"delta", false, 0, 1, "must be from 0 to under 1, such as 1e-6"},
    {"total_epsilon", false, 1e-9, 1e9, "must be more than 0"},
}};

Limits read_limits(const TomlTable& table, bool may_have_kinds) {
  std::vector<std::string_view> known;
  std::ranges::transform(kRules, std::back_inserter(known), &LimitRule::name);
  if (may_have_kinds) {
    known.insert(known.end(), kKindNames.begin(), kKindNames.end());
  }
  table.allow_only(known);
  Limits limits;
  for (std::size_t i = 0; i < kRules.size(); ++i) {
    const LimitRule& rule = kRules[i];
    if (!table.has(rule.name)) {
      continue;
    }
    const double value =
        rule.is_whole ? static_cast<double>(*table.whole(rule.name)) : *table.number(rule.name);
    if (value < rule.least || value >= rule.end) {
      table.refuse(rule.name, rule.rule);
    }
    limits[static_cast<Limit>(i)] = value;
  }
  return limits;
}

/// The annex has one page.
std::string read_line(const TomlTable& table, std::string_view key) {
  constexpr std::size_t kMostBytes = 200;
  const std::string text = table.text(key).value_or("");
  if (text.size() > kMostBytes) {
    table.refuse(key, formatted("must be no longer than {} bytes", kMostBytes));
  }
  return std::string(trim(text));
}

Seconds read_review(const TomlTable& file, Seconds today) {
  if (const auto text = file.text("review_by")) {
    const auto date = detail::parse_patterned_time(*text, "%Y-%m-%d");
    if (file.has("review_days")) {
      file.refuse("review_by", "and `review_days` can't both be given");
    }
    if (!date || date->local < today) {
      file.refuse("review_by", date ? "has passed; review the policy, and set a new date"
                                    : "must be a date such as 2030-01-31");
    }
    return date->local;
  }
  const std::int64_t days = file.whole("review_days").value_or(365);
  if (days < 1 || days > 3660) {
    file.refuse("review_days", "must be from 1 to 3660");
  }
  return today + days * kDay;
}

void read_adversary(const TomlTable& table, Policy& policy) {
  table.allow_only({"points", "within"});
  const std::int64_t points = table.whole("points").value_or(policy.points);
  if (points < 1 || points > 100) {
    table.refuse("points", "must be from 1 to 100");
  }
  policy.points = static_cast<int>(points);
  if (const auto within = table.text("within")) {
    try {
      policy.within = Vagueness::parse(*within);
      UnicityOptions{.knowledge = {.within = policy.within}}.check();
    } catch (const UsageError&) {
      table.refuse("within", "must look like \"300m,20min\", or either part alone");
    }
  }
}

}  // namespace

ReleaseKind parse_release_kind(std::string_view text) {
  const auto* const name = std::ranges::find(kKindNames, text);
  if (name == kKindNames.end()) {
    refuse_choice("--kind", text, {kKindNames.begin(), kKindNames.end()});
  }
  return static_cast<ReleaseKind>(name - kKindNames.begin());
}

std::string_view name_of(ReleaseKind kind) { return kKindNames[static_cast<std::size_t>(kind)]; }

std::string_view name_of(Limit limit) { return kRules[static_cast<std::size_t>(limit)].name; }

Limits Policy::limits_for(ReleaseKind kind) const {
  Limits all = limits_by_kind.contains(kind) ? limits_by_kind.at(kind) : Limits();
  for (const auto& [limit, bound] : limits) {
    double& kept = all.try_emplace(limit, bound).first->second;
    kept = limit == Limit::kSmallestGroup ? std::max(kept, bound) : std::min(kept, bound);
  }
  if (all.empty()) {
    throw InputError(formatted("{} sets no limit for {}; add one under [limits] or [limits.{}]",
                               path, name_of(kind), name_of(kind)));
  }
  return all;
}

bool is_among(std::string_view name, const std::vector<std::string>& accepted) {
  return std::ranges::count(accepted, lower_case(name), lower_case) > 0;
}

Policy read_policy(const std::string& path, Seconds now) {
  const TomlTable file = TomlTable::read(path);
  file.allow_only(
      {"title", "audience", "review_by", "review_days", "limits", "adversary", "accept"});
  Policy policy{path, read_line(file, "title"), read_line(file, "audience"),
                read_review(file, floor_to(now, kDay))};
  const std::optional<TomlTable> limits = file.table("limits");
  if (!limits || limits->keys().empty()) {
    throw InputError(formatted(
        "{} sets no limit; it needs [limits], with a line such as smallest_group = 5", path));
  }
  policy.limits = read_limits(*limits, true);
  for (const std::string_view kind : kKindNames) {
    if (const auto table = limits->table(kind)) {
      policy.limits_by_kind[parse_release_kind(kind)] = read_limits(*table, false);
    }
  }
  if (const auto adversary = file.table("adversary")) {
    read_adversary(*adversary, policy);
  }
  if (const auto accept = file.table("accept")) {
    accept->allow_only({"columns", "identifiers", "marks", "remarks", "rows_left_out", "row_order",
                        "hashed_ids", "trip_unit"});
    policy.accepted_columns = accept->texts("columns");
    policy.accepted_identifiers = accept->texts("identifiers");
    policy.accepted_marks = accept->texts("marks");
    policy.accepts_remarks = accept->flag("remarks").value_or(false);
    policy.accepts_row_order = accept->flag("row_order").value_or(false);
    policy.accepts_rows_left_out = accept->flag("rows_left_out").value_or(false);
    policy.accepts_hashed_ids = accept->flag("hashed_ids").value_or(false);
    policy.accepts_trip_unit = accept->flag("trip_unit").value_or(false);
  }
  return policy;
}

}  // namespace ashtrace::release_check
