#include "ashtrace/risk/link/standing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "ashtrace/risk/link/compare.hpp"

namespace ashtrace::linking {
namespace {

constexpr std::size_t kLeadSigns = 4;
constexpr std::size_t kSigns = kLeadSigns + 8;
using Signs = std::array<float, kSigns>;
constexpr Signs kPriorWeights{-1, 0.7F};

float dot(std::span<const float> weights, const float* features) {
  return std::transform_reduce(weights.begin(), weights.end(), features, 0.0F);
}

Signs signs_of(const Standing& standing, float scale) {
  const float lead = standing.lead / scale;
  Signs signs{1, std::min(lead, 12.0F), std::log1p(lead), std::log1p(standing.wide_lead / scale)};
  std::ranges::copy(standing.fits, signs.begin() + kLeadSigns);
  return signs;
}

/// Weights for the first `width` signs.
std::vector<float> fit_signs(std::span<const Standing> with_host,
                             std::span<const Standing> without_host, std::size_t width) {
  Choices choices{width};
  const std::vector<float> nothing(width);
  for (std::size_t list = 0; list < with_host.size(); ++list) {
    choices.add_option({signs_of(with_host[list], 1).data(), width});
    choices.add_option(nothing);
    choices.close_list();
    choices.add_option(nothing);
    choices.add_option({signs_of(without_host[list], 1).data(), width});
    choices.close_list();
  }
  return fit_choices(choices, std::span(kPriorWeights).first(width), 2);
}

/// Drawn towards `prior`, so that a few lists do no harm.
float mean_second_lead(std::span<const Standing> standings, float prior) {
  double count = 10;
  double sum = count * prior;
  for (const Standing& standing : standings) {
    count += standing.has_third ? 1 : 0;
    sum += standing.second_lead;
  }
  return sum / count;
}

}  // namespace

std::vector<float> score_options(std::span<const float> options, std::span<const float> weights) {
  std::vector<float> scores;
  for (std::size_t first = 0; first < options.size(); first += kFeatures) {
    scores.push_back(dot(weights, &options[first]));
  }
  return scores;
}

Standing::Standing(std::span<const float> options, std::span<const float> scores) {
  if (scores.empty()) {
    return;
  }
  std::vector<float> ranked(scores.begin(), scores.end());
  std::ranges::sort(ranked, std::greater());
  float total = 0;
  for (const float score : ranked) {
    total += std::exp(std::max(score - ranked[0], -50.0F));
  }
  log_total = ranked[0] + std::log(total);
  const auto lead_over = [&](std::size_t rank) {
    return ranked[0] - (rank < ranked.size() ? ranked[rank] : std::min(0.0F, ranked.back()));
  };
  lead = lead_over(1);
  wide_lead = lead_over(7);
  has_third = ranked.size() > 2;
  second_lead = has_third ? ranked[1] - ranked[2] : 0;
  const float* best = &options[(std::ranges::max_element(scores) - scores.begin()) * kFeatures];
  float* out = fits.data();
  for (const float* measures : {best, best + kMeasures}) {
    for (std::size_t scale = 0; scale < kScales; scale += 2) {
      *out++ = measures[kByHaunts + scale] / measures[kExplainedWeight];
    }
  }
}

StandingModel::StandingModel(const Choices& lists, std::span<const float> weights,
                             std::size_t guests) {
  std::vector<Standing> with_host;
  std::vector<Standing> without_host;
  double right = 0;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    const std::span options(lists.features.data() + lists.starts[list] * kFeatures,
                            lists.features.data() + lists.starts[list + 1] * kFeatures);
    const std::vector<float> scores = score_options(options, weights);
    with_host.emplace_back(options, scores);
    without_host.emplace_back(options.subspan(kFeatures), std::span(scores).subspan(1));
    right += std::ranges::count_if(scores, [&](float s) { return s >= scores[0]; }) == 1 ? 1 : 0;
  }
  weights_ = {fit_signs(with_host, without_host, kLeadSigns),
              fit_signs(with_host, without_host, kSigns)};
  second_lead_ = mean_second_lead(with_host, 1);
  // Whole if four in five are right, and next to none if half are.
  trust_ = std::pow(std::min(1.0, right / (guests + 5) / 0.8), 8);
}

float StandingModel::log_odds(const Standing& standing, float scale) const {
  // How well the best fits is the sharper sign, but misleads if the release's days are of another
  // kind than the reference's. So the odds with and without it are averaged.
  const Signs signs = signs_of(standing, scale);
  const auto [low, high] =
      std::minmax({dot(weights_[0], signs.data()), dot(weights_[1], signs.data())});
  return high + std::log((1 + std::exp(low - high)) / 2);
}

float StandingModel::scale_of(std::span<const Standing> standings, double absent) const {
  // Where the best is wrong too, the second's lead is one rank further down the wrong hosts. In an
  // exponential tail, that gap is half as long (Rényi, 1953). A little less is allowed for, as too
  // large a scale hides links.
  return mean_second_lead(standings, second_lead_) / second_lead_ * (1 + 0.9 * absent);
}

}  // namespace ashtrace::linking
