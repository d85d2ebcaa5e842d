#include "ashtrace/risk/link/coincidence.hpp"

#include <algorithm>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/random.hpp"

namespace ashtrace::linking {
namespace {

/// Of each pseudonym's stops, those that its previous stop least foretold are enough.
constexpr std::size_t kMostProbes = 48;
constexpr std::size_t kMostTerms = 16;
/// Stops are less independent than the mixture assumes.
constexpr float kTempering = 0.5F;

/// The stops from `time` on. The search has no branch, as no processor could guess them.
std::span<const Stop> since(std::span<const Stop> stops, Seconds time) {
  std::size_t first = 0;
  for (std::size_t size = stops.size(); size > 1; size -= size / 2) {
    first += static_cast<std::size_t>(stops[first + size / 2 - 1].time < time) * (size / 2);
  }
  return stops.subspan(first + (!stops.empty() && stops[first].time < time ? 1 : 0));
}

/// The number of stops in each stretch of `width` seconds. Very long spans wrap around.
class Traffic {
 public:
  Traffic(const Histories& histories, std::uint32_t width) : width_(width) {
    const auto [first, last] = std::ranges::minmax(histories.items, {}, &Stop::time);
    first_ = first.time / width;
    counts_.resize(std::min(last.time / width - first_, kMostBuckets - 1) + 1);
    for (const Stop& stop : histories.items) {
      ++counts_[bucket(stop.time)];
    }
  }

  std::uint32_t at(std::uint32_t time) const {
    return bucket(time) < counts_.size() ? counts_[bucket(time)] : 0;
  }

 private:
  static constexpr std::uint32_t kMostBuckets = 1 << 24;

  std::size_t bucket(std::uint32_t time) const { return (time / width_ - first_) % kMostBuckets; }

  std::uint32_t width_;
  std::uint32_t first_;
  std::vector<std::uint32_t> counts_;
};

void add_scaled(const ByScale& lifts, float weight, ByScale& sums) {
  for (std::size_t scale = 0; scale < kScales; ++scale) {
    sums[scale] += lifts[scale] * weight;
  }
}

Term term_of(const Stop& stop, std::uint32_t width) {
  return Term(mix(~std::uint64_t{stop.time / width}, stop.site), 0.25F);
}

}  // namespace

Coincidences::Coincidences(const BothHistories& both, const Terrain& terrain)
    : reference_(both.reference),
      terrain_(terrain),
      widths_{static_cast<std::uint32_t>(both.timing.step),
              static_cast<std::uint32_t>(std::max(both.timing.slot, 2 * both.timing.step))},
      span_(usual_span(both.reference)),
      shares_(even_shares<2 * kScales + 1>()) {
  const Span ours = usual_span(both.released);
  exist_ = !reference_.items.empty() && ours.first <= span_.last && span_.first <= ours.last;
  if (!exist_) {
    return;
  }
  shares_.fill(0.5F / (2 * kScales));
  shares_.back() = 0.5F;
  const std::array traffic{Traffic(reference_, widths_[0]), Traffic(reference_, widths_[1])};
  probes_ = parallel_groups<Probe>(both.released.size(), [&](std::size_t pseudonym, auto& probes) {
    const float people = reference_.size();
    for (const Stop& stop : both.released[pseudonym]) {
      if (const std::uint32_t in_slot = traffic[1].at(stop.time); in_slot > 0) {
        probes.push_back(
            {stop, {people / std::max(traffic[0].at(stop.time), 1U), people / in_slot}});
      }
    }
    std::ranges::stable_sort(probes, {}, [](const Probe& probe) { return probe.stop.expected; });
    probes.resize(std::min(probes.size(), kMostProbes));
  });
}

void Coincidences::add_released_terms(PersonId pseudonym, std::vector<Term>& terms) const {
  const auto probes = probes_[pseudonym];
  for (const Probe& probe : probes.first(std::min(probes.size(), kMostTerms))) {
    terms.push_back(term_of(probe.stop, widths_[1]));
  }
}

void Coincidences::add_reference_terms(PersonId person, std::vector<Term>& terms) const {
  const auto stops = reference_[person];
  for (std::size_t i = 0; i < stops.size(); ++i) {
    // The released terms are arrivals, so the rest of a stay needn't be listed.
    if (i == 0 || stops[i].site != stops[i - 1].site ||
        stops[i].time - stops[i - 1].time > widths_[1]) {
      terms.push_back(term_of(stops[i], widths_[1]));
    }
  }
}

template <typename Visit>
void Coincidences::for_each_sample(PersonId pseudonym, PersonId person, const Visit& visit) const {
  for (const auto& [stop, rarity] : probes_[pseudonym]) {
    Sample sample{{}, 1.0F / stop.among};
    const Seconds start = stop.time / widths_[1] * widths_[1];
    ByScale in_step{};
    ByScale in_slot{};
    for (const Stop& theirs : since(reference_[person], start)) {
      if (theirs.time >= start + widths_[1]) {
        break;
      }
      if (terrain_.is_located || theirs.site == stop.site) {
        const ByScale lifts = terrain_.lift(theirs.site, stop.site);
        add_scaled(lifts, rarity[1], in_slot);
        if (theirs.time == stop.time) {
          add_scaled(lifts, rarity[0], in_step);
        }
      }
    }
    std::ranges::copy(in_slot, std::ranges::copy(in_step, sample.likelihoods.begin()).out);
    sample.likelihoods.back() = stop.expected;
    visit(sample);
  }
}

void Coincidences::fit(std::span<const Pair> pairs) {
  std::vector<Sample> samples;
  for (const auto [pseudonym, person] : pairs) {
    for_each_sample(pseudonym, person, [&](const Sample& sample) { samples.push_back(sample); });
  }
  shares_ = fit_mixture<2 * kScales + 1>(samples, shares_, 5);
}

float Coincidences::evidence(PersonId pseudonym, PersonId person) const {
  float evidence = 0;
  for_each_sample(pseudonym, person, [&](const Sample& sample) {
    const float likelihood =
        std::transform_reduce(shares_.begin(), shares_.end(), sample.likelihoods.begin(), 0.0F);
    evidence += sample.weight * std::log(likelihood / sample.likelihoods.back());
  });
  return kTempering * evidence;
}

}  // namespace ashtrace::linking
