#include "ashtrace/risk/link/coincidence.hpp"

#include <algorithm>

#include "ashtrace/base/parallel_groups.hpp"
#include "ashtrace/base/random.hpp"

namespace ashtrace::linking {
namespace {

/// Of each guest's stops, those that its previous stop least foretold are enough.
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

/// How many people there are at a time, between their first stop and their last.
class Lives {
 public:
  Lives(const Histories& histories, Seconds margin) {
    for (std::size_t person = 0; person < histories.size(); ++person) {
      if (const Span span = span_of(histories[person]); span.length() >= 0) {
        births_.push_back(span.first - margin);
        deaths_.push_back(span.last + margin);
      }
    }
    std::ranges::sort(births_);
    std::ranges::sort(deaths_);
  }

  std::size_t at(Seconds time) const {
    return (std::ranges::upper_bound(births_, time) - births_.begin()) -
           (std::ranges::lower_bound(deaths_, time) - deaths_.begin());
  }

 private:
  std::vector<Seconds> births_;
  std::vector<Seconds> deaths_;
};

/// Within `span`, for each of those who have any there.
double mean_stops(const Histories& histories, Span span) {
  double stops = 0;
  double people = 0;
  for (std::size_t person = 0; person < histories.size(); ++person) {
    const auto own = since(histories[person], span.first);
    const auto within = own.first(own.size() - since(own, Seconds{span.last} + 1).size());
    people += within.empty() ? 0 : 1;
    for (const Stop& stop : within) {
      stops += 1.0 / stop.among;
    }
  }
  return stops / std::max(people, 1.0);
}

bool has_amounts(const Histories& histories) {
  return std::ranges::any_of(histories.items, [](const Stop& stop) { return stop.amount_tag > 0; });
}

std::vector<float> rarity_of_amounts(const Histories& histories) {
  std::array<std::size_t, 256> counts{};
  for (const Stop& stop : histories.items) {
    ++counts[stop.amount_tag];
  }
  std::vector<float> rarity(counts.size());
  std::ranges::transform(counts, rarity.begin(), [&](std::size_t count) {
    return histories.items.size() / std::max<double>(count, 1);
  });
  return rarity;
}

}  // namespace

Coincidences::Coincidences(const BothHistories& both, const Terrain& terrain)
    : terrain_(terrain),
      widths_{static_cast<std::uint32_t>(both.timing.step),
              static_cast<std::uint32_t>(std::max(both.timing.slot, 2 * both.timing.step))},
      hosts_(&both.reference),
      shares_(even_shares<2 * kScales + 1>()) {
  const Span ours = usual_span(both.released);
  const Span theirs = usual_span(both.reference);
  const Span common{std::max(ours.first, theirs.first), std::min(ours.last, theirs.last)};
  exist_ = common.length() >= 0;
  if (!exist_) {
    return;
  }
  shares_.fill(0.5F / (2 * kScales));
  shares_.back() = 0.5F;
  const double released = mean_stops(both.released, common);
  const double known = mean_stops(both.reference, common);
  are_hosts_released_ = released > 2 * known;
  are_guests_sparse_ = std::max(released, known) > 2 * std::min(released, known);
  hosts_ = are_hosts_released_ ? &both.released : &both.reference;
  list_probes(are_hosts_released_ ? both.reference : both.released);
  if (has_amounts(both.released) && has_amounts(both.reference)) {
    amount_rarity_ = rarity_of_amounts(*hosts_);
  }
}

void Coincidences::list_probes(const Histories& guests) {
  const std::array traffic{Traffic(*hosts_, widths_[0]), Traffic(*hosts_, widths_[1])};
  const Lives lives(*hosts_, widths_[1]);
  probes_ = parallel_groups<Probe>(guests.size(), [&](std::size_t guest, auto& probes) {
    for (const Stop& stop : guests[guest]) {
      if (traffic[1].at(stop.time) > 0) {
        probes.push_back({stop, {}});
      }
    }
    std::ranges::stable_sort(probes, {}, [](const Probe& probe) { return probe.stop.expected; });
    probes.resize(std::min(probes.size(), kMostProbes));
    for (auto& [stop, rarity] : probes) {
      const float people = are_hosts_released_ ? lives.at(stop.time) : hosts_->size();
      rarity = {people / std::max(traffic[0].at(stop.time), 1U), people / traffic[1].at(stop.time)};
    }
  });
}

void Coincidences::add_released_terms(PersonId pseudonym, std::vector<Term>& terms) const {
  are_hosts_released_ ? add_host_terms(pseudonym, terms) : add_guest_terms(pseudonym, terms);
}

void Coincidences::add_reference_terms(PersonId person, std::vector<Term>& terms) const {
  are_hosts_released_ ? add_guest_terms(person, terms) : add_host_terms(person, terms);
}

void Coincidences::add_terms(const Stop& stop, float weight, std::vector<Term>& terms) const {
  const std::uint64_t point = mix(~std::uint64_t{stop.time / widths_[1]}, stop.site);
  terms.emplace_back(point, weight);
  if (!amount_rarity_.empty()) {
    terms.emplace_back(mix(point, stop.amount_tag), weight);
  }
}

void Coincidences::add_guest_terms(PersonId guest, std::vector<Term>& terms) const {
  const auto probes = probes_[guest].first(std::min(probes_[guest].size(), kMostTerms));
  for (const Probe& probe : probes) {
    // A few sightings are all that there is to go by, and say little of habits.
    add_terms(probe.stop, are_guests_sparse_ ? 16.0F / probes.size() : 0.25F, terms);
  }
}

void Coincidences::add_host_terms(PersonId host, std::vector<Term>& terms) const {
  const auto stops = (*hosts_)[host];
  for (std::size_t i = 0; i < stops.size(); ++i) {
    // Where the guests' terms are arrivals, the rest of a stay needn't be listed.
    if (i == 0 || stops[i].site != stops[i - 1].site || !amount_rarity_.empty() ||
        (are_guests_sparse_ ? stops[i].time / widths_[1] != stops[i - 1].time / widths_[1]
                            : stops[i].time - stops[i - 1].time > widths_[1])) {
      add_terms(stops[i], 0.25F, terms);
    }
  }
}

template <typename Visit>
void Coincidences::for_each_sample(PersonId pseudonym, PersonId person, const Visit& visit) const {
  const auto host = (*hosts_)[are_hosts_released_ ? pseudonym : person];
  const Span life = span_of(host);
  for (const auto& [stop, rarity] : probes_[are_hosts_released_ ? person : pseudonym]) {
    // Outside a pseudonym's life, its person may have another.
    if (are_hosts_released_ && (Seconds{stop.time} + widths_[1] < life.first ||
                                stop.time > Seconds{life.last} + widths_[1])) {
      continue;
    }
    Sample sample{{}, 1.0F / stop.among};
    const Seconds start = stop.time / widths_[1] * widths_[1];
    ByScale in_step{};
    ByScale in_slot{};
    float by_amount = 0;
    for (const Stop& theirs : since(host, start)) {
      if (theirs.time >= start + widths_[1]) {
        break;
      }
      if (terrain_.is_located || theirs.site == stop.site) {
        const ByScale lifts = terrain_.lift(theirs.site, stop.site);
        add_scaled(lifts, rarity[1], in_slot);
        if (theirs.time == stop.time) {
          add_scaled(lifts, rarity[0], in_step);
          by_amount += theirs.amount_tag == stop.amount_tag ? lifts[0] * rarity[0] : 0;
        }
      }
    }
    if (!amount_rarity_.empty()) {
      in_step.back() = by_amount * amount_rarity_[stop.amount_tag];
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
