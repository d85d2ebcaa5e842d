#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/io/detail/cells.hpp"
#include "ashtrace/model/clock.hpp"
#include "ashtrace/model/places.hpp"

namespace ashtrace::detail {

/// A stretch of time in which no place opens, closes or moves. They are numbered in order.
using Era = std::uint32_t;

/// The era of a row with no time, in which every place is open.
inline constexpr Era kAnyEra = ~Era{0};

/// Whether a file of places has a column `from` or `to`.
bool is_dated(const Header& header);

/// A file of places with the columns `from` and `to`. A tower is a name in it. Each position of a
/// tower is a place: the first has the tower's name, and a later one is "NAME@2024-05-01".
class PlaceHistory {
 public:
  /// Empty if the file has neither column. Throws InputError.
  static std::optional<PlaceHistory> read(const std::string& path,
                                          const std::optional<std::string>& encoding,
                                          const std::optional<std::string>& zone = {},
                                          const std::optional<std::string>& time_format = {});

  const Places& places() const { return places_; }

  /// `offset` is the one that the time was written with, if any.
  Era era_of(Seconds instant, Seconds offset) const;

  bool is_open(PlaceId place, Era era) const;

  /// Empty if no tower has this name.
  std::optional<std::uint32_t> find_tower(std::string_view name) const;

  /// kUnseen if the tower is closed.
  PlaceId place_of(std::uint32_t tower, Era era) const;

 private:
  /// The eras [first, end).
  struct Term {
    Era first;
    Era end;
    PlaceId place;
  };

  Places places_;
  /// Where each era but the first begins.
  std::vector<Seconds> changes_;
  bool are_changes_local_ = false;
  /// For each tower, those at its first position first.
  std::vector<std::vector<Term>> terms_;
  std::vector<std::uint32_t> tower_at_;
  boost::unordered_flat_map<std::string, std::uint32_t> tower_of_name_;
};

}  // namespace ashtrace::detail
