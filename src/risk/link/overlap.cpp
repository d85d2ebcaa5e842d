#include "ashtrace/risk/link/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "ashtrace/base/parallel_groups.hpp"

namespace ashtrace::linking {
namespace {

/// Where traces say little, the likelihood of the share is nearly flat and a small flaw would tip
/// it low. So this many pseudonyms for each real one are imagined to have their person.
constexpr double kImagined = 0.03;
constexpr double kImaginedInClaims = 0.1;

/// Each pseudonym's best two candidates and any close behind, best first.
Groups<Candidate> keep_likely(const Groups<Candidate>& candidates) {
  constexpr float kFarBehind = 7;
  return parallel_groups<Candidate>(candidates.size(), [&](std::size_t pseudonym, auto& list) {
    list.assign(candidates[pseudonym].begin(), candidates[pseudonym].end());
    std::ranges::stable_sort(list, std::greater(), &Candidate::evidence);
    while (list.size() > 2 && list.back().evidence < list.front().evidence - kFarBehind) {
      list.pop_back();
    }
  });
}

/// Pairs of pseudonyms of one period that have the same person at one rank.
struct Clashes {
  double count = 0;
  double variance = 1;

  Clashes(const Groups<Candidate>& ranked, const Periods& periods, std::size_t rank) {
    std::vector<std::uint64_t> claims;
    for (std::size_t pseudonym = 0; pseudonym < ranked.size(); ++pseudonym) {
      if (ranked[pseudonym].size() > 1) {
        claims.push_back(std::uint64_t{periods.of_pseudonym[pseudonym]} << 32 |
                         ranked[pseudonym][rank].person);
      }
    }
    std::ranges::sort(claims);
    for (auto first = claims.begin(); first != claims.end();) {
      const auto end = std::upper_bound(first, claims.end(), *first);
      const double size = end - first;
      count += size * (size - 1) / 2;
      variance += size * (size - 1) * (size - 1) / 2;
      first = end;
    }
  }
};

/// A low estimate of how many first choices are right, from their clashes alone. Two right ones
/// never clash; a right and a wrong one do by chance; two wrong ones do as second choices do.
double count_right_by_clashes(const Groups<Candidate>& ranked, const Periods& periods,
                              std::size_t people) {
  std::vector<double> earlier(periods.count);
  double by_chance = 0;
  for (std::size_t pseudonym = 0; pseudonym < ranked.size(); ++pseudonym) {
    if (ranked[pseudonym].size() > 1) {
      by_chance += earlier[periods.of_pseudonym[pseudonym]]++ / people;
    }
  }
  const Clashes firsts(ranked, periods, 0);
  const double seen = firsts.count + std::sqrt(firsts.variance);
  const double if_wrong = std::max(Clashes(ranked, periods, 1).count, by_chance);
  for (int percent = 100; percent > 0; --percent) {
    const double right = percent / 100.0;
    if ((1 - right) * ((1 - right) * if_wrong + 2 * right * by_chance) >= seen) {
      return right * std::accumulate(earlier.begin(), earlier.end(), 0.0);
    }
  }
  return 0;
}

}  // namespace

double estimate_share(const Groups<Candidate>& candidates) {
  std::vector<double> ratios(candidates.size());
  for (std::size_t pseudonym = 0; pseudonym < candidates.size(); ++pseudonym) {
    ratios[pseudonym] = std::exp(std::min<double>(total_evidence(candidates[pseudonym]), 30));
  }
  // The root of the log-likelihood's slope.
  const double prior_weight = 1 + kImagined * ratios.size();
  double low = 0;
  double high = 1;
  while (high - low > 1e-4) {
    const double share = (low + high) / 2;
    double slope = prior_weight / share;
    for (const double ratio : ratios) {
      slope += (ratio - 1) / (share * ratio + 1 - share);
    }
    (slope > 0 ? low : high) = share;
  }
  return high;
}

double raise_share(const Groups<Candidate>& candidates, const Periods& periods, std::size_t people,
                   double share, double most) {
  if (share >= most) {
    return most;
  }
  const Groups<Candidate> ranked = keep_likely(candidates);
  const double least_right = count_right_by_clashes(ranked, periods, people);
  const auto is_too_low = [&](double tried) {
    const std::vector<float> chances = weigh_claims(ranked, periods, people, tried);
    const double matched = std::accumulate(chances.begin(), chances.end(), 0.0) / ranked.size();
    double right = 0;
    for (std::size_t pseudonym = 0; pseudonym < ranked.size(); ++pseudonym) {
      right += ranked[pseudonym].empty() ? 0 : chances[ranked.starts[pseudonym]];
    }
    return right < least_right || (matched + kImaginedInClaims) / (1 + kImaginedInClaims) > tried;
  };
  double high = most;
  while (high - share > 0.03) {
    const double middle = (share + high) / 2;
    (is_too_low(middle) ? share : high) = middle;
  }
  return high == most ? most : share;
}

}  // namespace ashtrace::linking
