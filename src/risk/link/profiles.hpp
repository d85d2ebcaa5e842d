#pragma once

#include <array>
#include <vector>

#include "ashtrace/risk/link/terrain.hpp"

namespace ashtrace::linking {

/// A site that a person goes to.
struct Haunt {
  SiteId site;
  /// Its damped number of stops.
  float weight;
  /// Its part of all the person's weight, if stops count by how telling their time of day is.
  float telling_share;
  /// How many times it counts when lift is spread: 0 if other haunts stand in for it.
  float stands_for = 1;
};

/// A site that a person goes to at one time of day.
struct Habit {
  std::uint32_t slot;
  /// Among the person's haunts.
  std::uint32_t haunt;
  float weight;
  /// Of the person's stops in the slot.
  float share;
  /// As Stop::expected.
  float expected;
  /// As Haunt::stands_for, among the habits of the slot.
  float stands_for = 1;
};

/// How a person's stops fall by hour, by length of step and by amount: the edges of
/// the three histograms, which are laid end to end.
inline constexpr std::array<std::size_t, 4> kTraitEdges{0, 24, 32, 32 + kAmountClasses};

struct Manner {
  /// The roots of the shares, so that a dot product is the Bhattacharyya coefficient.
  std::array<float, kTraitEdges.back()> traits{};
  float haunt_weight = 0;
  /// The logarithm of the number of stops, less its mean over everyone.
  float activity = 0;
};

/// What is compared of each person.
struct Profiles {
  /// In site order.
  Groups<Haunt> haunts;
  /// In order of slot and site.
  Groups<Habit> habits;
  std::vector<Manner> manners;

  std::size_t size() const { return manners.size(); }
};

/// `telling` says for each time of day how much a stop then counts towards a haunt.
Profiles make_profiles(const Histories& histories, const Terrain& terrain, const Timing& timing,
                       std::span<const float> telling);

}  // namespace ashtrace::linking
