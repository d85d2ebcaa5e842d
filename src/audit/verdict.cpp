#include "ashtrace/audit/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/text.hpp"
#include "ashtrace/report/wording.hpp"

namespace ashtrace::release_check {
namespace {

std::string question_for(Limit limit, const Evidence& evidence) {
  switch (limit) {
    case Limit::kSmallestGroup:
      return is_table(evidence.kind) ? "How small is the smallest count that is shown?"
                                     : "How small is the smallest group that looks alike?";
    case Limit::kSubtraction:
      return "How many hidden or small counts can be worked out from the others?";
    case Limit::kUnicity:
      return evidence.has_ids ? "How many people can be singled out?"
                              : "How many trips can be singled out?";
    case Limit::kLinking:
      return "How many can be matched to a known person?";
    case Limit::kRecovery:
      return "How much of people's movements can be rebuilt from the counts?";
    case Limit::kMembership:
      return "Can one tell whether a person is in the data? A coin scores 0.5, certainty 1.";
    case Limit::kEpsilon:
      return "How much can one person's data sway the release (ε)? Less is safer.";
    case Limit::kDelta:
      return "What is the chance that this guarantee does not hold (δ)?";
    case Limit::kTotalEpsilon:
      return "What is ε for all releases from this source together?";
  }
  return "";
}

bool is_share(Limit limit) {
  return limit == Limit::kUnicity || limit == Limit::kLinking || limit == Limit::kRecovery;
}

std::string number_text(Limit limit, double value) {
  if (limit == Limit::kSmallestGroup || limit == Limit::kSubtraction) {
    return with_commas(std::llround(value));
  }
  return is_share(limit) ? formatted("{:g}%", 100 * value) : formatted("{:g}", value);
}

std::string result_text(Limit limit, const Interval& value) {
  const auto text = [&](double number) {
    return is_share(limit)               ? percent(number)
           : limit == Limit::kMembership ? formatted("{:.3f}", number)
                                         : number_text(limit, number);
  };
  return text(value.high) == text(value.estimate)
             ? text(value.estimate)
             : formatted("{}, perhaps {}", text(value.estimate), text(value.high));
}

Line judge_limit(Limit limit, double bound, const Evidence& evidence) {
  const bool is_least = limit == Limit::kSmallestGroup;
  const auto found = evidence.figures.find(limit);
  Line line{.name = std::string(name_of(limit)),
            .question = question_for(limit, evidence),
            .limit_text = bound == 0 ? "none allowed"
                                     : formatted("at {} {}", is_least ? "least" : "most",
                                                 number_text(limit, bound)),
            .result_text = "not known",
            .limit = bound,
            .figure = found != evidence.figures.end()
                          ? found->second
                          : Figure::not_made(
                                formatted("This can't be measured on {}.", name_of(evidence.kind)),
                                "Put the limit under [limits.KIND] for the kinds that it is for.")};
  if (const auto& value = line.figure.value) {
    const bool is_met = is_least ? value->low >= bound : value->high <= bound;
    line.status = !is_met                    ? Status::kBroken
                  : line.figure.is_best_case ? Status::kNotChecked
                                             : Status::kMet;
    line.result_text = result_text(limit, *value);
  } else if (line.figure.is_moot) {
    line.status = Status::kMet;
    line.result_text = "none";
  }
  return line;
}

std::string columns_text(std::vector<std::string> names, bool can_name) {
  constexpr std::size_t kMostNames = 5;
  constexpr std::size_t kLongestName = 30;
  const std::size_t count = names.size();
  std::erase_if(names, [](const std::string& name) { return name.size() > kLongestName; });
  names.resize(can_name ? std::min(names.size(), kMostNames) : 0);
  if (names.size() < count) {
    names.push_back(names.empty() ? counted(count, "column", "columns")
                                  : formatted("{} more", count - names.size()));
  }
  return join_words(names, "and");
}

/// A column that nothing here looks at can single out every row, whatever the figures say.
Line judge_columns(const Evidence& evidence, const Policy& policy) {
  std::vector<std::string> open = evidence.columns_not_assessed;
  std::erase_if(open, [&](const auto& name) { return is_among(name, policy.accepted_columns); });
  const std::size_t count = evidence.columns_not_assessed.size();
  Line line{"columns", Status::kMet, "Are there columns that were not assessed?", "none allowed",
            count == 0 ? "none" : with_commas(count)};
  if (!open.empty()) {
    line.status = Status::kNotChecked;
    line.figure.note = formatted("Not assessed, and could single people out: {}.",
                                 columns_text(open, evidence.can_name_columns));
    line.figure.detail = "Drop them, or list them as columns = [...] under [accept].";
  } else if (count > 0) {
    line.status = Status::kAccepted;
    line.figure.note =
        formatted("The policy accepts {}. No result here allows for what they reveal.",
                  columns_text(evidence.columns_not_assessed, evidence.can_name_columns));
  }
  return line;
}

Line judge_rows(const Evidence& evidence, const Policy& policy) {
  const bool is_accepted = policy.accepts_rows_left_out;
  return {"rows",
          is_accepted ? Status::kAccepted : Status::kNotChecked,
          "Are there rows that were not assessed?",
          "none allowed",
          with_commas(evidence.rows_left_out),
          {},
          {{},
           "They lack a usable ID, time or place, but ship with the rest.",
           is_accepted ? "" : "Drop them, or set rows_left_out = true under [accept]."}};
}

Line judge_remarks(const Policy& policy) {
  const bool is_accepted = policy.accepts_remarks;
  return {"remarks",
          is_accepted ? Status::kAccepted : Status::kNotChecked,
          "Does a title or remark give a total that uncovers hidden counts?",
          "not allowed",
          "perhaps",
          {},
          {{},
           "One has a number that could not be set against the table.",
           is_accepted ? ""
                       : "Drop it or make it a row; or if it counts nobody, set remarks = true "
                         "under [accept]."}};
}

Line judge_plain_ids(const Evidence& evidence, const Policy& policy) {
  const auto is_open = [&](const auto& one) {
    return !is_among(one.first, policy.accepted_identifiers);
  };
  const bool is_accepted = std::ranges::none_of(evidence.plain_ids, is_open);
  const auto& [column, what] = is_accepted ? *evidence.plain_ids.begin()
                                           : *std::ranges::find_if(evidence.plain_ids, is_open);
  return {
      "identifiers",
      is_accepted ? Status::kAccepted : Status::kBroken,
      "Does a column name people or their devices outright?",
      "not allowed",
      "yes",
      {},
      {{},
       formatted("There are {} in {}.{}", what, columns_text({column}, evidence.can_name_columns),
                 is_accepted ? " The policy says that they are no person's." : ""),
       is_accepted ? ""
                   : formatted("Drop them; or if they are no person's, set identifiers = "
                               "[\"{}\"] under [accept].",
                               column)}};
}

Line judge_order(const Evidence& evidence, const Policy& policy) {
  const bool is_sure = evidence.order_leak == OrderLeak::kRiders;
  return {
      "order",
      policy.accepts_row_order ? Status::kAccepted
      : is_sure                ? Status::kBroken
                               : Status::kNotChecked,
      "Does the order of the rows give back what was taken out of them?",
      "not allowed",
      is_sure ? "yes" : "perhaps",
      {},
      {{},
       is_sure ? "Many trips start where the row before ended, which joins each rider's trips."
       : evidence.order_leak == OrderLeak::kCounts
           ? "The rows are ranked by their counts, which may tell how large the hidden ones are."
           : "The rows of one slot may still be in the order of their true times.",
       policy.accepts_row_order
           ? ""
           : formatted("Sort the rows by {}; or if they were shuffled, set row_order = true under "
                       "[accept].",
                       is_table(evidence.kind) ? "their labels" : "all their columns")}};
}

Line judge_ids(const Evidence& evidence, const Policy& policy) {
  Line line{"ids", Status::kMet, "Are the IDs hashes that anybody could undo?", "not allowed",
            "no sign"};
  if (!evidence.hashed_ids) {
    return line;
  }
  const auto& [algorithm, undone] = *evidence.hashed_ids;
  line.status = Status::kBroken;
  if (undone > 0) {
    line.result_text = "yes";
    line.figure.note = formatted("They are {} hashes with no key: guessing undid {}.", algorithm,
                                 with_commas(undone));
    line.figure.detail = "ashtrace protect traces makes keyed pseudonyms.";
    return line;
  }
  line.result_text = "perhaps";
  line.figure.note = formatted("They look like {} hashes, which need a secret key.", algorithm);
  if (policy.accepts_hashed_ids) {
    line.status = Status::kAccepted;
    line.figure.note += " The policy says that they have one.";
  } else {
    line.figure.detail = "If they have one, set hashed_ids = true under [accept].";
  }
  return line;
}

std::vector<std::string> list_not_tested(const Evidence& evidence, const Limits& limits) {
  const ReleaseKind kind = evidence.kind;
  std::vector<std::string> unbounded;
  const auto unless_limited = [&](Limit limit, bool applies, const char* words) {
    if (applies && !limits.contains(limit)) {
      unbounded.emplace_back(words);
    }
  };
  unless_limited(Limit::kSmallestGroup, !evidence.is_private, "the size of groups");
  unless_limited(Limit::kSubtraction, is_table(kind) && !evidence.is_private,
                 "working out hidden counts");
  unless_limited(Limit::kUnicity, evidence.has_ids, "singling people out");
  unless_limited(Limit::kLinking, evidence.has_ids, "matching to known people");
  unless_limited(Limit::kRecovery, kind == ReleaseKind::kCounts, "rebuilding movements");
  unless_limited(Limit::kMembership, is_table(kind), "telling who is in the data");
  unless_limited(Limit::kEpsilon, evidence.is_private, "the strength of the guarantee (ε)");

  std::vector<std::string> list;
  if (!unbounded.empty()) {
    list.push_back(formatted("The policy sets no limit on {}.", join_words(unbounded, "or")));
  }
  if (evidence.protects_trips) {
    list.emplace_back(
        "What a person with many trips loses: the guarantee covers one trip, which is weaker.");
  } else if (!evidence.is_private && !evidence.has_ids && kind != ReleaseKind::kCounts) {
    list.emplace_back("Whether the trips of one group were all made by the same person.");
  }
  if (!is_table(kind)) {
    list.emplace_back(
        evidence.has_ids
            ? "Whether a person is in the data, and whether the IDs are used elsewhere."
            : "Whether a person is in the data.");
  }
  if (!evidence.is_private) {
    list.emplace_back("What the words of titles and remarks reveal.");
    list.emplace_back("What a whole group has in common, such as a visit to a sensitive place.");
  }
  list.push_back(evidence.other_tables == 0
                     ? "What this file reveals together with other releases, or with public totals."
                     : formatted("What it reveals together with releases beyond the {} given.",
                                 counted(evidence.other_tables, "table", "tables")));
  if (!evidence.is_private) {
    list.emplace_back("Attacks that are stronger, or better informed, than those run here.");
  }
  return list;
}

}  // namespace

bool Verdict::passes() const { return std::ranges::none_of(lines, &Line::fails); }

Verdict judge(const Evidence& evidence, const Limits& limits, const Policy& policy) {
  Verdict verdict{.not_tested = list_not_tested(evidence, limits)};
  for (const auto& [limit, bound] : limits) {
    verdict.lines.push_back(judge_limit(limit, bound, evidence));
  }
  verdict.lines.push_back(judge_columns(evidence, policy));
  if (evidence.rows_left_out > 0) {
    verdict.lines.push_back(judge_rows(evidence, policy));
  }
  if (evidence.has_unread_remarks) {
    verdict.lines.push_back(judge_remarks(policy));
  }
  if (!evidence.plain_ids.empty()) {
    verdict.lines.push_back(judge_plain_ids(evidence, policy));
  }
  if (evidence.order_leak != OrderLeak::kNoSign) {
    verdict.lines.push_back(judge_order(evidence, policy));
  }
  if (evidence.has_ids) {
    verdict.lines.push_back(judge_ids(evidence, policy));
  }
  return verdict;
}

}  // namespace ashtrace::release_check
