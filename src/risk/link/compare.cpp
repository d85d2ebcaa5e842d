#include "ashtrace/risk/link/compare.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ashtrace/risk/link/compare.cpp"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ashtrace::linking::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A lane is a scale. Nothing is fused or summed across lanes, so every processor gives one result.
using Tag = hn::CappedTag<float, kScales>;
using Vector = hn::Vec<Tag>;
using Source = Comparer::Source;
using Scratch = Comparer::Scratch;

/// The natural logarithm to within 0.001, from the exponent and a cubic in the mantissa.
HWY_INLINE Vector rough_log(Vector value) {
  const Tag tag;
  const hn::RebindToSigned<Tag> whole;
  const auto bits = hn::BitCast(whole, value);
  const Vector exponent =
      hn::ConvertTo(tag, hn::Sub(hn::ShiftRight<23>(bits), hn::Set(whole, 127)));
  const Vector rest = hn::Sub(
      hn::BitCast(tag, hn::Or(hn::And(bits, hn::Set(whole, 0x7fffff)), hn::Set(whole, 0x3f800000))),
      hn::Set(tag, 1));
  Vector sum = hn::Add(hn::Mul(rest, hn::Set(tag, 0.11009F)), hn::Set(tag, -0.40318F));
  sum = hn::Add(hn::Mul(rest, sum), hn::Set(tag, 0.98624F));
  return hn::Add(hn::Mul(rest, sum), hn::Mul(exponent, hn::Set(tag, 0.693147F)));
}

/// Adds weight × log((1 + lift) / 2) at each scale: the evidence if half of all stops are personal.
HWY_INLINE void add_evidence(const ByScale& lifts, float weight, float* sums) {
  const Tag tag;
  for (std::size_t lane = 0; lane < kScales; lane += hn::Lanes(tag)) {
    const Vector odds =
        hn::Mul(hn::Add(hn::LoadU(tag, &lifts[lane]), hn::Set(tag, 1)), hn::Set(tag, 0.5F));
    const Vector evidence = hn::Mul(rough_log(odds), hn::Set(tag, weight));
    hn::StoreU(hn::Add(hn::LoadU(tag, sums + lane), evidence), tag, sums + lane);
  }
}

/// Terrain::lift summed over the sources, by their strengths and by their plain weights.
HWY_INLINE void spread(const std::vector<Source>& sources, Terrain::Site to, const Terrain& terrain,
                       ByScale& lifts, ByScale& plain_lifts) {
  const Tag tag;
  for (std::size_t lane = 0; lane < kScales; lane += hn::Lanes(tag)) {
    const Vector narrowness = hn::LoadU(tag, &terrain.inverse_square_scale[lane]);
    Vector sum = hn::Zero(tag);
    Vector plain_sum = hn::Zero(tag);
    for (const Source& source : sources) {
      const float dx = source.at.x - to.x;
      const float dy = source.at.y - to.y;
      const Vector root =
          hn::Add(hn::Mul(hn::Set(tag, dx * dx + dy * dy), narrowness), hn::Set(tag, 1));
      const Vector lift = hn::Div(hn::LoadU(tag, &source.strength[lane]), hn::Mul(root, root));
      sum = hn::Add(sum, lift);
      plain_sum = hn::Add(plain_sum, hn::Mul(lift, hn::Set(tag, source.to_plain)));
    }
    hn::StoreU(sum, tag, &lifts[lane]);
    hn::StoreU(plain_sum, tag, &plain_lifts[lane]);
  }
}

/// Replaces the first scale, a whole vector at a time: a load stalls on a narrower store.
HWY_INLINE void set_exact(ByScale& lifts, float lift) {
  const Tag tag;
  hn::StoreU(hn::IfThenElse(hn::FirstN(tag, 1), hn::Set(tag, lift), hn::LoadU(tag, lifts.data())),
             tag, lifts.data());
}

HWY_INLINE void add_source(std::vector<Source>& sources, const Terrain& terrain, SiteId site,
                           float share, float plain_share) {
  Source& source = sources.emplace_back();
  source.at = terrain.sites[site];
  source.to_plain = plain_share / share;
  const Tag tag;
  for (std::size_t lane = 0; lane < kScales; lane += hn::Lanes(tag)) {
    hn::StoreU(hn::Mul(hn::LoadU(tag, &terrain.rarity[site][lane]), hn::Set(tag, share)), tag,
               &source.strength[lane]);
  }
}

HWY_INLINE void lift_haunts(const Terrain& terrain, Someone guest, Someone host, Scratch& scratch,
                            Comparer::Measures& measures) {
  const auto ours = guest.profiles.haunts[guest.person];
  const auto theirs = host.profiles.haunts[host.person];
  const Manner& manner = host.profiles.manners[host.person];
  const float to_share = 1 / manner.haunt_weight;
  scratch.sources.clear();
  for (std::size_t j = 0; terrain.is_located && j < theirs.size(); ++j) {
    if (const Haunt& haunt = theirs[j]; haunt.stands_for > 0) {
      add_source(scratch.sources, terrain, haunt.site, haunt.telling_share * haunt.stands_for,
                 haunt.weight * to_share * haunt.stands_for);
    }
  }
  scratch.by_haunts.resize(ours.size());
  for (std::size_t i = 0, j = 0; i < ours.size(); ++i) {
    const SiteId site = ours[i].site;
    while (j + 1 < theirs.size() && theirs[j].site < site) {
      ++j;
    }
    const float rarity = theirs[j].site == site ? terrain.rarity[site][0] : 0;
    ByScale plain;
    spread(scratch.sources, terrain.sites[site], terrain, scratch.by_haunts[i], plain);
    set_exact(scratch.by_haunts[i], theirs[j].telling_share * rarity);
    set_exact(plain, theirs[j].weight * to_share * rarity);
    add_evidence(plain, ours[i].weight, &measures[kByHaunts]);
  }
}

/// At a time of day when the host was never seen, their haunts stand in for their habits.
HWY_INLINE void lift_habits(const Terrain& terrain, Someone guest, Someone host, Scratch& scratch,
                            Comparer::Measures& measures) {
  const auto our_haunts = guest.profiles.haunts[guest.person];
  const auto their_haunts = host.profiles.haunts[host.person];
  const auto ours = guest.profiles.habits[guest.person];
  const auto theirs = host.profiles.habits[host.person];
  scratch.by_habits.resize(ours.size());
  for (std::size_t i = 0, j = 0; i < ours.size();) {
    const std::uint32_t slot = ours[i].slot;
    while (j < theirs.size() && theirs[j].slot < slot) {
      ++j;
    }
    scratch.sources.clear();
    std::size_t end = j;
    for (; end < theirs.size() && theirs[end].slot == slot; ++end) {
      if (terrain.is_located && theirs[end].stands_for > 0) {
        add_source(scratch.sources, terrain, their_haunts[theirs[end].haunt].site,
                   theirs[end].share * theirs[end].stands_for, 0);
      }
    }
    const bool was_seen = end > j;
    for (; i < ours.size() && ours[i].slot == slot; ++i) {
      if (!was_seen) {
        scratch.by_habits[i] = scratch.by_haunts[ours[i].haunt];
        continue;
      }
      const SiteId site = our_haunts[ours[i].haunt].site;
      while (j < end && their_haunts[theirs[j].haunt].site < site) {
        ++j;
      }
      ByScale unused;
      spread(scratch.sources, terrain.sites[site], terrain, scratch.by_habits[i], unused);
      const bool is_shared = j < end && their_haunts[theirs[j].haunt].site == site;
      set_exact(scratch.by_habits[i], is_shared ? theirs[j].share * terrain.rarity[site][0] : 0);
      add_evidence(scratch.by_habits[i], ours[i].weight, &measures[kByHabits]);
    }
  }
}

/// The log-likelihood ratio of the guest's habits under the mixture of all causes.
HWY_INLINE void mix_causes(std::span<const Habit> habits, std::span<const Causes> causes,
                           const Scratch& scratch, Comparer::Measures& measures) {
  const Tag tag;
  ByScale total{};
  ByScale personal_total{};
  for (std::size_t first = 0; first < habits.size(); first += kScales) {
    ByScale odds{};
    ByScale weights{};
    ByScale personal_shares{};
    for (std::size_t i = first; i < std::min(habits.size(), first + kScales); ++i) {
      const Causes& shares = causes[habits[i].slot];
      ByScale p;
      for (std::size_t lane = 0; lane < kScales; lane += hn::Lanes(tag)) {
        const Vector haunts = hn::Mul(hn::LoadU(tag, &shares[lane]),
                                      hn::LoadU(tag, &scratch.by_haunts[habits[i].haunt][lane]));
        const Vector times = hn::Mul(hn::LoadU(tag, &shares[kScales + lane]),
                                     hn::LoadU(tag, &scratch.by_habits[i][lane]));
        hn::StoreU(hn::Add(haunts, times), tag, &p[lane]);
      }
      const float personal = ((p[0] + p[4]) + (p[1] + p[5])) + ((p[2] + p[6]) + (p[3] + p[7]));
      const float common = shares.back() * habits[i].expected;
      odds[i - first] = (common + personal) / (common + 1 - shares.back());
      personal_shares[i - first] = 1 - shares.back();
      weights[i - first] = habits[i].weight;
    }
    for (std::size_t lane = 0; lane < kScales; lane += hn::Lanes(tag)) {
      const Vector evidence =
          hn::Mul(rough_log(hn::LoadU(tag, &odds[lane])), hn::LoadU(tag, &weights[lane]));
      hn::StoreU(hn::Add(hn::LoadU(tag, &total[lane]), evidence), tag, &total[lane]);
      const Vector part = hn::Mul(evidence, hn::LoadU(tag, &personal_shares[lane]));
      hn::StoreU(hn::Add(hn::LoadU(tag, &personal_total[lane]), part), tag, &personal_total[lane]);
    }
  }
  measures[kByAllCauses] = std::accumulate(total.begin(), total.end(), 0.0F);
  measures[kByPersonalTimes] = std::accumulate(personal_total.begin(), personal_total.end(), 0.0F);
}

Comparer::Measures explain(const Terrain& terrain, std::span<const Causes> causes, Someone guest,
                           Someone host, Scratch& scratch) {
  Comparer::Measures measures{};
  lift_haunts(terrain, guest, host, scratch, measures);
  lift_habits(terrain, guest, host, scratch, measures);
  mix_causes(guest.profiles.habits[guest.person], causes, scratch, measures);
  measures[kExplainedWeight] = guest.profiles.manners[guest.person].haunt_weight;
  if (!terrain.is_located) {
    std::fill_n(&measures[kByHaunts + 1], kScales - 1, 0);
    std::fill_n(&measures[kByHabits + 1], kScales - 1, 0);
  }
  return measures;
}

}  // namespace ashtrace::linking::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ashtrace::linking {

HWY_EXPORT(explain);

Comparer::Measures Comparer::measure(Someone guest, Someone host) {
  return HWY_DYNAMIC_DISPATCH(explain)(terrain_, causes_, guest, host, scratch_);
}

Features Comparer::features(Someone guest, Someone host) {
  Features features;
  float* out = features.data();
  out = std::ranges::copy(measure(guest, host), out).out;
  out = std::ranges::copy(measure(host, guest), out).out;
  const Manner& ours = guest.profiles.manners[guest.person];
  const Manner& theirs = host.profiles.manners[host.person];
  const float support = std::sqrt(std::min(ours.haunt_weight, theirs.haunt_weight));
  for (std::size_t trait = 0; trait + 1 < kTraitEdges.size(); ++trait) {
    const float likeness = std::transform_reduce(ours.traits.begin() + kTraitEdges[trait],
                                                 ours.traits.begin() + kTraitEdges[trait + 1],
                                                 theirs.traits.begin() + kTraitEdges[trait], 0.0F);
    const float unlikeness = std::sqrt(std::max(0.0F, 1 - likeness - 1e-4F));
    *out++ = unlikeness;
    *out++ = unlikeness * support;
  }
  *out++ = std::abs(ours.activity - theirs.activity);
  *out++ = support;
  *out = theirs.activity;
  return features;
}

}  // namespace ashtrace::linking
#endif
