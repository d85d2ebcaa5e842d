#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "ashtrace/model/records.hpp"

namespace ashtrace {

inline constexpr PersonId kNobody = std::numeric_limits<PersonId>::max();

/// How many pseudonyms a person may have.
enum class Pseudonyms {
  /// Several if the release's pseudonyms keep to calendar periods, else one.
  kAuto,
  kOne,
  /// Any number, but one at a time.
  kSeveral,
};

/// "auto", "one" or "several". Throws UsageError.
Pseudonyms parse_pseudonyms(std::string_view text);

struct LinkOptions {
  Pseudonyms pseudonyms = Pseudonyms::kAuto;
  /// The share of pseudonyms whose person is in the reference. Estimated if not given.
  std::optional<double> overlap;
  std::uint64_t seed = 0;

  /// Throws UsageError.
  void check() const;
};

struct Link {
  /// One of the reference's people, or kNobody if none is left who fits.
  PersonId person = kNobody;
  /// The chance that it is the right one.
  double confidence = 0;
};

/// What the attack worked out about the two data sets.
struct LinkFindings {
  /// Groups of pseudonyms within which a person has at most one.
  std::size_t periods = 1;
  /// The share of pseudonyms whose person seems to be in the reference.
  double share_in_reference = 1;
  /// Whether the two cover some of the same time, so that they can be compared slot by slot.
  bool same_time = false;
  /// The mean distance by which released points seem to have been moved, and the share that seem
  /// to have been replaced at random.
  double noise_m = 0;
  double replaced = 0;
  /// Released rows that give a set of places, and that give none.
  std::uint64_t set_rows = 0;
  std::uint64_t hidden_rows = 0;
};

struct Linking {
  /// For each of the release's people.
  std::vector<Link> links;
  LinkFindings findings;
  /// For each of the release's people, everyone whom they may well be.
  Groups<Link> candidates;

  /// The sum of the confidences.
  double expected_right() const;
};

/// Matches the pseudonyms of `released` to the people of `reference`. Each has its own places,
/// which are compared by name and by position. A released place called "12 13 44" is any of those
/// three, and one called "*" is hidden. IDs are no evidence: they only seed the breaking of ties.
/// Throws InputError if the places of the two can't be compared.
Linking link(const Records& released, const Records& reference, const LinkOptions& options = {});

}  // namespace ashtrace
