#include "ashtrace/risk/link/assignment.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/solve/matching.hpp"

namespace ashtrace::linking {
namespace {

constexpr int kRounds = 24;
constexpr double kMostMatched = 0.98;
constexpr double kMostEvidence = 150;
/// Candidates this far behind a pseudonym's best take no part.
constexpr double kHopeless = 25;

/// How long all but a twentieth of the people last.
Seconds long_life(const Histories& histories) {
  std::vector<Seconds> lengths;
  lengths.reserve(histories.size());
  for (std::size_t person = 0; person < histories.size(); ++person) {
    lengths.push_back(std::max<Seconds>(span_of(histories[person]).length(), 0));
  }
  const auto high = lengths.begin() + lengths.size() * 19 / 20;
  std::ranges::nth_element(lengths, high);
  return *high;
}

/// Numbers the periods: a new one begins with each span that `is_new` after the earlier ones.
template <typename IsNew>
Periods number_periods(const std::vector<Span>& spans, const std::vector<PersonId>& order,
                       const IsNew& is_new) {
  Periods periods{std::vector<std::uint32_t>(spans.size()), 0};
  for (const PersonId pseudonym : order) {
    periods.count += is_new(spans[pseudonym], periods.count == 0) ? 1 : 0;
    periods.of_pseudonym[pseudonym] = periods.count - 1;
  }
  periods.count = std::max<std::size_t>(periods.count, 1);
  return periods;
}

/// A sum from which any one term can be taken out again without the rounding of a large one.
class LeaveOneOut {
 public:
  void add(double term) {
    rest_ += std::min(term, largest_);
    largest_ = std::max(term, largest_);
  }
  double total() const { return largest_ + rest_; }
  double without(double term) const { return term >= largest_ ? rest_ : total() - term; }

 private:
  double largest_ = 0;
  double rest_ = 0;
};

/// The candidates of one period that have a hope.
struct Claims {
  struct Claim {
    /// Among the candidates' items.
    std::size_t index;
    /// The person, among those whom this period claims.
    std::uint32_t column;
    double ratio;
    /// What the pseudonym last told the person.
    double message = 0;
  };

  std::vector<PersonId> pseudonyms;
  Groups<Claim> claims;
  std::vector<LeaveOneOut> columns;

  /// One exchange of messages.
  void exchange(double prior_odds, std::vector<float>& chances) {
    std::vector<LeaveOneOut> next(columns.size());
    std::vector<double> odds;
    for (std::size_t row = 0; row < claims.size(); ++row) {
      LeaveOneOut sum;
      odds.clear();
      for (const Claim& claim : claims[row]) {
        const double rivals = columns[claim.column].without(claim.message);
        sum.add(odds.emplace_back(prior_odds * claim.ratio / (1 + rivals)));
      }
      for (std::size_t i = 0; Claim& claim : claims[row]) {
        chances[claim.index] = odds[i] / (1 + sum.total());
        claim.message = prior_odds * claim.ratio / (1 + sum.without(odds[i++]));
        next[claim.column].add(claim.message);
      }
    }
    columns = std::move(next);
  }
};

std::vector<Claims> list_claims(const Groups<Candidate>& candidates, const Periods& periods) {
  std::vector<Claims> all(periods.count);
  for (PersonId pseudonym = 0; pseudonym < candidates.size(); ++pseudonym) {
    all[periods.of_pseudonym[pseudonym]].pseudonyms.push_back(pseudonym);
  }
  std::vector<std::uint32_t> column_of;
  for (Claims& period : all) {
    std::vector<PersonId> claimed;
    for (const PersonId pseudonym : period.pseudonyms) {
      const auto own = candidates[pseudonym];
      const double best =
          own.empty() ? 0 : std::ranges::max(own, {}, &Candidate::evidence).evidence;
      for (const Candidate& candidate : own) {
        if (candidate.evidence < best - kHopeless) {
          continue;
        }
        column_of.resize(std::max<std::size_t>(column_of.size(), candidate.person + 1), kNobody);
        if (column_of[candidate.person] == kNobody) {
          column_of[candidate.person] = claimed.size();
          claimed.push_back(candidate.person);
        }
        const double evidence =
            candidate.evidence - best + std::clamp(best, -kMostEvidence, kMostEvidence);
        period.claims.items.emplace_back(&candidate - candidates.items.data(),
                                         column_of[candidate.person], std::exp(evidence));
      }
      period.claims.close_group();
    }
    period.columns.resize(claimed.size());
    for (const PersonId person : claimed) {
      column_of[person] = kNobody;
    }
  }
  return all;
}

}  // namespace

float total_evidence(std::span<const Candidate> candidates) {
  if (candidates.empty()) {
    return -HUGE_VALF;
  }
  const float best = std::ranges::max(candidates, {}, &Candidate::evidence).evidence;
  float total = 0;
  for (const Candidate& candidate : candidates) {
    total += std::exp(std::max(candidate.evidence - best, -50.0F));
  }
  return best + std::log(total);
}

Periods find_periods(const BothHistories& both, Pseudonyms pseudonyms) {
  const Histories& released = both.released;
  const Seconds life = long_life(released);
  Periods one{std::vector<std::uint32_t>(released.size())};
  if (pseudonyms == Pseudonyms::kOne ||
      (pseudonyms == Pseudonyms::kAuto && life >= 0.9 * usual_span(released).length())) {
    return one;
  }
  std::vector<Span> spans;
  std::vector<PersonId> order;
  for (PersonId pseudonym = 0; pseudonym < released.size(); ++pseudonym) {
    if (spans.emplace_back(span_of(released[pseudonym])).length() >= 0) {
      order.push_back(pseudonym);
    }
  }

  // Rotation for everyone at once leaves moments that no pseudonym spans.
  std::ranges::stable_sort(order, {}, [&](PersonId p) { return spans[p].first; });
  std::uint32_t end = 0;
  Periods periods = number_periods(spans, order, [&](Span span, bool is_first) {
    const bool is_new = is_first || span.first > end;
    end = std::max(end, span.last);
    return is_new;
  });
  std::vector<std::size_t> sizes(periods.count);
  for (const std::uint32_t period : periods.of_pseudonym) {
    ++sizes[period];
  }
  if (std::ranges::max(sizes) > 0.8 * released.size()) {
    if (pseudonyms == Pseudonyms::kAuto &&
        life > std::min(long_life(both.reference), usual_span(released).length()) / 2) {
      return one;
    }
    // Otherwise, all that is sure is that pseudonyms in use at one moment are different people.
    std::ranges::stable_sort(order, {}, [&](PersonId p) { return spans[p].last; });
    periods = number_periods(spans, order, [&](Span span, bool is_first) {
      const bool is_new = is_first || span.first > end;
      end = is_new ? span.last : end;
      return is_new;
    });
  }
  const Seconds unit = life > 8 * kHour ? kDay : kHour;
  periods.length = periods.count > 1 ? floor_to(life, unit) + unit : 0;
  return periods;
}

std::vector<float> weigh_claims(const Groups<Candidate>& candidates, const Periods& periods,
                                std::size_t people, double share) {
  std::vector<Claims> all = list_claims(candidates, periods);
  std::vector<float> chances(candidates.items.size());
  parallel_tasks(all.size(), [&](std::size_t period) {
    const double pseudonyms = all[period].pseudonyms.size();
    const double matched =
        std::min({share * pseudonyms, kMostMatched * pseudonyms, kMostMatched * people});
    // Each claim is also a claim that its person isn't among those whom the release leaves out.
    const double prior_odds = matched / (pseudonyms - matched) / (1 - matched / people);
    for (int round = 0; round < kRounds; ++round) {
      all[period].exchange(prior_odds, chances);
    }
  });
  return chances;
}

std::vector<PersonId> assign(const Groups<Candidate>& candidates, std::span<const float> chances,
                             const Periods& periods) {
  std::vector<PersonId> links(candidates.size(), kNobody);
  const std::vector<Claims> all = list_claims(candidates, periods);
  parallel_tasks(all.size(), [&](std::size_t period) {
    const auto& claims = all[period].claims;
    Groups<Gain> gains;
    for (std::size_t row = 0; row < claims.size(); ++row) {
      float best = 0;
      for (const auto& claim : claims[row]) {
        best = std::max(best, chances[claim.index]);
      }
      for (const auto& claim : claims[row]) {
        if (const float chance = chances[claim.index]; chance >= best / 100) {
          gains.items.emplace_back(claim.column, 1 + static_cast<std::int32_t>(chance * 0x1p24F));
        }
      }
      gains.close_group();
    }
    const auto matching = best_matching(gains, all[period].columns.size());
    for (std::size_t row = 0; row < claims.size(); ++row) {
      for (const auto& claim : claims[row]) {
        if (claim.column == matching[row]) {
          links[all[period].pseudonyms[row]] = candidates.items[claim.index].person;
        }
      }
    }
  });
  return links;
}

}  // namespace ashtrace::linking
