#pragma once

#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/model/records.hpp"

namespace ashtrace::linking {

/// A place as both data sets can know it.
using SiteId = std::uint32_t;

struct SiteMap {
  /// Unnamed, in metres on a flat map; unlocated where no position is known.
  Places sites;
  /// For each place of each data set, the sites that it may be: none if it is hidden.
  Groups<SiteId> of_released;
  Groups<SiteId> of_reference;
  std::uint64_t set_rows = 0;
  std::uint64_t hidden_rows = 0;
  /// Many places of one name are not at one position. Either the names were dealt out anew, or the
  /// positions were.
  bool are_names_in_doubt = false;
};

/// What decides where the two disagree.
enum class PlaceKey { kPosition, kName };

/// Brings the places of both to one list, at the resolution of the coarser. Throws InputError if
/// they have nothing in common.
SiteMap align_places(const Records& released, const Records& reference, PlaceKey key);

}  // namespace ashtrace::linking
