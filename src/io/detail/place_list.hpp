#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ashtrace/geo/grid.hpp"
#include "ashtrace/io/detail/table.hpp"
#include "ashtrace/model/places.hpp"

namespace ashtrace::detail {

/// The role of the column that names the places in a file of them.
Role listed_name_role();

Table open_place_list(const std::string& path, const std::optional<std::string>& encoding);

/// Without spaces around it, or the ".0" that data frames add to a whole number.
std::string without_decimals(std::string_view name);

/// Reads a file of places. If it has several columns that could name them, such as a sensor's
/// number and its description, the one that holds the most of `wanted` is taken. A file with
/// dates gives the places of its PlaceHistory.
Places read_place_list(const std::string& path, const std::optional<std::string>& encoding,
                       const std::vector<std::string>& wanted,
                       const std::optional<std::string>& zone = {},
                       const std::optional<std::string>& time_format = {});

/// Takes the spaces off around names, which joins the places that differed by nothing else, at the
/// first position that they have.
PlaceMap trim_names(const Places& places);

/// For each of `places`, the same one in `list`, or kUnseen: by name if both have names, else by
/// position. A name also fits with spaces around it, with the ".0" that data frames add, or in
/// another case if only one listed name does.
std::vector<PlaceId> match_places(const Places& places, const Places& list);

/// A sentence on the names that `matches` lacks, pointing to any that differ from one in the list
/// only by leading zeros or punctuation. Empty if it lacks none.
std::string describe_unmatched(const Places& places, const std::vector<PlaceId>& matches,
                               const Places& list, const std::string& list_path);

}  // namespace ashtrace::detail
